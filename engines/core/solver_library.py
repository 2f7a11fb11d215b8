"""Where z3's Python module looks for the solver itself."""

from __future__ import annotations

import builtins
from importlib.util import find_spec
from pathlib import Path


def use_packaged_z3() -> None:
    """By default z3 tries the current folder first, and that may hold anyone's homework."""
    package = find_spec("z3")
    if package and package.origin:
        vars(builtins)["Z3_LIB_DIRS"] = [str(Path(package.origin).parent / "lib")]
