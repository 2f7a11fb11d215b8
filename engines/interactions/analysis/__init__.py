"""Searching for a run of the model that explains a multi-trace."""
