"""Runs PyInstaller on triptych.spec, after making the icon files that it needs."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from product import BUILD, ICON_FILES, NATIVE_LICENCES, PACKAGING, PROJECT

ICON_SOURCE = PROJECT / "resources" / "icons" / "triptych.svg"

_ICON_SIDE = 1024


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def fresh_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def freeze(
    platform: str,
    licences: dict[str, Path] | None = None,
    python: Callable[[Sequence[str]], None] = lambda words: run(sys.executable, *words),
) -> Path:
    """The folder that PyInstaller filled. `python` runs the target platform's interpreter."""
    _render_icons()
    fresh_folder(NATIVE_LICENCES)
    for name, file in (licences or {}).items():
        shutil.copyfile(file, NATIVE_LICENCES / f"{name}.txt")
    folder = BUILD / platform
    paths = ["--workpath", str(folder / "work"), "--distpath", str(folder / "frozen")]
    python(
        ["-m", "PyInstaller", "--noconfirm", "--clean", *paths, str(PACKAGING / "triptych.spec")]
    )
    return folder / "frozen"


def _render_icons() -> None:
    from PIL import Image
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(_ICON_SIDE, _ICON_SIDE, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON_SOURCE)).render(painter)
    png = fresh_folder(ICON_FILES) / "triptych.png"
    image.save(str(png))
    for ending in (".ico", ".icns"):
        Image.open(png).save(png.with_suffix(ending))
