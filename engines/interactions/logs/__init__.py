"""Real logs: a mapping turns their lines into events."""
