"""The Traces panel, for interaction models."""
