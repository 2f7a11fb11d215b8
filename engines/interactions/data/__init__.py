"""Values, unknowns, and what an action does to the variables."""
