"""The values that names stand for at one place of the program."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from engines.core import InputError, NotSupported, did_you_mean
from engines.lustre.lowering.builder import Typed
from engines.lustre.syntax import tree
from engines.lustre.syntax.unsupported import FEATURE_OF_WORD


class Scope:
    """A constant is bound to a function that works it out, so it may be declared later."""

    def __init__(self, outer: Scope | None = None) -> None:
        self.bindings: dict[str, Typed | Callable[[], Typed]] = {}
        self.modes: dict[tuple[str, ...], Typed] = outer.modes if outer else {}
        self.outer = outer
        self._in_progress: set[str] = set()

    def look_up(self, name: tree.Name) -> Typed:
        scope: Scope | None = self
        while scope:
            if (bound := scope.bindings.get(name.text)) is not None:
                return bound if isinstance(bound, Typed) else scope._work_out(name, bound)
            scope = scope.outer
        if name.text in FEATURE_OF_WORD:
            raise NotSupported.feature(name.span, FEATURE_OF_WORD[name.text])
        hint = did_you_mean(name.text, [*self._names(), "true", "false"])
        raise InputError.at(name.span, f"'{name.text}' is not declared{hint}")

    def _work_out(self, name: tree.Name, work: Callable[[], Typed]) -> Typed:
        if name.text in self._in_progress:
            raise InputError.at(name.span, f"'{name.text}' is defined in terms of itself")
        self._in_progress.add(name.text)
        try:
            value = self.bindings[name.text] = work()
        finally:
            self._in_progress.remove(name.text)
        return value

    def _names(self) -> Iterator[str]:
        yield from self.bindings
        if self.outer:
            yield from self.outer._names()
