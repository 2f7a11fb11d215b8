"""From a method's claim to a proof: cut it down, re-check it, and explain it."""

from engines.lustre.certifying.conclusion import conclude

__all__ = ["conclude"]
