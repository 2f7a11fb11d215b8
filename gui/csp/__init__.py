"""The Track panel, for CSP."""
