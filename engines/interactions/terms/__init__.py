"""The terms that a model is rewritten into as events happen."""
