"""The four pages of the Traces panel, each with a result of its own."""
