"""From a syntax tree to terms in which every name points at its declaration."""
