"""The About box."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from engines import __version__
from gui import dialogs


def show_about(parent: QWidget) -> None:
    dialogs.show_problem(parent, f"Triptych {__version__}")
