"""The parts of `batch`: running one command per file, and the table of results."""
