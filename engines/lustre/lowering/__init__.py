"""From a syntax tree to flat transition systems: types are checked and calls inlined."""

from engines.lustre.lowering.loading import Model, Outline, load, load_node, outline

__all__ = ["Model", "Outline", "load", "load_node", "outline"]
