"""From the text of signatures, interactions and configurations to a checked Model."""
