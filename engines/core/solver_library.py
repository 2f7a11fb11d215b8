"""Where the z3 solver's own library is."""

from __future__ import annotations

import builtins
from importlib.util import find_spec
from pathlib import Path


def z3_library_folder() -> Path | None:
    """Found without importing z3. None if it is not installed."""
    package = find_spec("z3")
    return Path(package.origin).parent / "lib" if package and package.origin else None


def use_packaged_z3() -> None:
    """By default z3 tries the current folder first, and that may hold anyone's homework."""
    if folder := z3_library_folder():
        vars(builtins)["Z3_LIB_DIRS"] = [str(folder)]
