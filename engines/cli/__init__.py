"""The `triptych-cli` command: `main` runs it, and each command has a module of its name."""
