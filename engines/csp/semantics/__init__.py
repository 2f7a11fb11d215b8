"""The operational semantics that random runs, stepping and checking share."""
