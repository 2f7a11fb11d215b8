"""`triptych [FILE...]`. Child processes import this module too, so Qt is imported late."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from engines import __version__


def main(argv: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(prog="triptych", description="Opens the Triptych window.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="files to open")
    parser.add_argument("--version", action="version", version=f"Triptych {__version__}")
    parser.add_argument(
        "--self-test",
        action="store_true",
        help="run an example of each language, and exit with status 0 if all is well",
    )
    parser.add_argument("--screenshot", type=Path, metavar="FILE.png", help="with --self-test")
    arguments = parser.parse_args(argv)
    if arguments.screenshot and not arguments.self_test:
        parser.error("--screenshot needs --self-test")

    from gui.runtime import Application

    application = Application(sys.argv[:1])
    if not arguments.self_test:
        application.open_window(arguments.files)
        return application.exec()

    from tempfile import TemporaryDirectory

    from gui.self_test import self_test

    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["TRIPTYCH_HOME"] = home  # The user's tabs and settings stay as they are.
        return self_test(application.open_window([]), arguments.screenshot)
