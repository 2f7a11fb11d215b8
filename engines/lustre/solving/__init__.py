"""z3 behind a small interface, and the threads that share the machine's cores."""
