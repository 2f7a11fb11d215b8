"""The simulating half of the panel: inputs that the user edits, and the run they give."""
