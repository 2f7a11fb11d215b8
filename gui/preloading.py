"""Importing a slow library beside the window's thread, shortly before it is needed."""

from __future__ import annotations

import threading
from functools import cache
from importlib import import_module


@cache
def preload(module: str) -> threading.Thread:
    """Only for a module that makes no QObject on import. The thread lives until it is loaded."""
    thread = threading.Thread(target=import_module, args=(module,), name=f"import {module}")
    thread.start()
    return thread
