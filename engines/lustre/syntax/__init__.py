"""From Lustre text to a syntax tree."""

from engines.lustre.syntax.parser import parse

__all__ = ["parse"]
