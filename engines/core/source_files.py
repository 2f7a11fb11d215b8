"""The one place where a user's file becomes a Source."""

from __future__ import annotations

import os

from engines.core.diagnostics import InputError
from engines.core.source import MAX_MODEL_BYTES, Source, Span


def read_source(
    path: str | os.PathLike[str],
    limit: int = MAX_MODEL_BYTES,
    named_at: Span | None = None,
) -> Source:
    """Read UTF-8 text. Other bytes become U+FFFD, which is harmless in a comment.

    `named_at` is where another file includes this one; errors point there.
    """
    name = os.fspath(path)

    def refuse(reason: str) -> InputError:
        return InputError.at(named_at or name, f"cannot read {name}: {reason}")

    try:
        with open(name, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(limit + 1)
    except OSError as problem:
        raise refuse(problem.strerror or str(problem)) from problem
    except ValueError as problem:
        raise refuse("this is not a file name") from problem
    if len(text) > limit:
        raise refuse(f"it is larger than the limit of {limit // 2**20} MB")
    if "\0" in text:
        raise refuse("it is binary or UTF-16; save it as UTF-8 text")
    return Source(name, text)
