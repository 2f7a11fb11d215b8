"""Traces: events, the logs that hold them compactly, and their text."""
