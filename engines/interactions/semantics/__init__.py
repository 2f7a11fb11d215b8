"""The one set of step rules that analysis, stepping and generation share."""
