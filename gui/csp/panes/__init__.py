"""The parts of the Track panel. Each shows what it is given and signals what the user wants."""
