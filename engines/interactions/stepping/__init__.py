"""Walking through a model one event at a time: along a trace, or by choice."""
