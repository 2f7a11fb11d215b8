"""Deciding properties: the portfolio, what its methods share, and the results."""
