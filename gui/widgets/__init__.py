"""Widgets that the three panels share."""
