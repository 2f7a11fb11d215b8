"""Importing a slow library beside the window's thread, shortly before it is needed."""

from __future__ import annotations

import sys
import threading
from importlib import import_module


def preload(module: str) -> None:
    """Only for a module that makes no QObject while it is imported."""
    if module not in sys.modules:
        threading.Thread(target=import_module, args=(module,), name=f"import {module}").start()
