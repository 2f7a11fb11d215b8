"""`triptych [FILE...]`. Child processes import this module too, so Qt is imported late."""

from __future__ import annotations

import argparse
import multiprocessing
import sys
from collections.abc import Sequence
from pathlib import Path

from engines import __version__


def main(argv: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(prog="triptych", description="Opens the Triptych window.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="files to open")
    parser.add_argument("--version", action="version", version=f"Triptych {__version__}")
    arguments = parser.parse_args(argv)

    from gui.runtime import Application

    application = Application(sys.argv[:1])
    application.open_window(arguments.files)
    return application.exec()
