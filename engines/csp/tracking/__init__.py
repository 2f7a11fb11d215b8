"""Runs of a process, recorded as a track that is laid out as it grows."""
