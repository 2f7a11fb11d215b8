"""Slices of a track, as nodes and as text."""
