"""Folders that tests and benchmarks read."""

import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("TRIPTYCH_CORPUS", PROJECT.parent / "shared" / "corpus"))
