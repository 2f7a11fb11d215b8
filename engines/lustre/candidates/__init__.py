"""Guessing invariants: random runs, and the templates that are sifted on them."""
