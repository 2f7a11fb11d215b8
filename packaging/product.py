"""What every installer says about Triptych, and where builds go."""

from __future__ import annotations

import runpy
from pathlib import Path
from typing import NamedTuple

PACKAGING = Path(__file__).resolve().parent
PROJECT = PACKAGING.parent
BUILD = PROJECT / "build"
DIST = PROJECT / "dist"
ICON_FILES = BUILD / "icons"
# A file for each native library of the build machine that the bundle takes along.
NATIVE_LICENCES = BUILD / "licences"

VERSION: str = runpy.run_path(str(PROJECT / "engines" / "__init__.py"))["__version__"]
SUMMARY = "Workbench for concurrent and reactive systems"
IDENTIFIER = "org.triptych.workbench"
NOTICES_NAME = "THIRD-PARTY-NOTICES.txt"


class FileType(NamedTuple):
    key: str
    description: str
    endings: tuple[str, ...]

    @property
    def mime_type(self) -> str:
        return f"text/x-{self.key}"


FILE_TYPES = (
    FileType("cspm", "CSP specification", ("csp", "cspm", "fdr2", "fdr")),
    FileType("interaction-model", "Interaction model", ("hsf", "hif", "hxsf", "hcf")),
    FileType("interaction-trace", "Interaction trace", ("htf", "hxtf")),
    FileType("lustre", "Lustre program", ("lus",)),
)
