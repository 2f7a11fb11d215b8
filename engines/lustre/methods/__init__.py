"""The proof methods.

A method is a function of an `Attempt` and a z3 `Context`, run as one task of the portfolio.
It reports a run with `attempt.refute` and a proof with `certifying.conclude`, which trust
nothing, so a fault in a method can lose a verdict but cannot make a wrong one.
"""
