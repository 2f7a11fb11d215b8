"""Builds the Windows installer on Linux, then installs, tests and uninstalls it under wine.

Needs wine, nsis, MinGW's gcc, micromamba and a display, such as `xvfb-run` gives.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from for_windows import make_installer
from freezing import freeze, fresh_folder, run
from product import BUILD, DIST, PACKAGING

_WORK = BUILD / "wine"
_PYTHON = _WORK / "python"
# pip judges platform markers by the machine it runs on, so these must be named.
_WINDOWS_ONLY = ["pefile", "pywin32-ctypes", "colorama"]
_BUNDLED_WITH_PYTHON = ("bzip2", "libffi", "libzlib", "libexpat")


class Prefix:
    """A fresh Windows installation."""

    def __init__(self, name: str, *search_path: Path) -> None:
        self.folder = fresh_folder(_WORK / name)
        self._environment = os.environ | {
            "WINEPREFIX": str(self.folder),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
            "WINEPATH": ";".join(f"Z:{folder}" for folder in search_path),
        }

    def run(self, *words: str | Path) -> str:
        # Python cannot start under wine unless its output goes to a pipe.
        done = subprocess.run(
            ["wine", *words],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            sys.exit(f"{done.stdout}\nwine {words[0]} failed with status {done.returncode}")
        return done.stdout

    def server(self, option: str) -> None:
        subprocess.run(["wineserver", option], env=self._environment)


@contextmanager
def booted(prefix: Prefix) -> Iterator[Prefix]:
    try:
        prefix.run("wineboot", "--init")
        yield prefix
    finally:
        prefix.server("--kill")


def build() -> list[Path]:
    _install_windows_python()
    with booted(Prefix("building", _PYTHON, _PYTHON / "Library" / "bin")) as prefix:
        frozen = freeze(
            "windows",
            _conda_licences(),
            lambda words: print(prefix.run(_PYTHON / "python.exe", *words)),
        )
    # Debian's wine64 alone cannot start a 32-bit installer.
    installer = make_installer(frozen / "triptych", "amd64-unicode")
    try_out(installer)
    return [installer]


def try_out(installer: Path) -> None:
    with booted(Prefix("testing")) as prefix:
        drive = prefix.folder / "drive_c"
        _complete_wine(prefix)
        for options in (["/S"], ["/S", "/ALLUSERS"]):
            prefix.run(installer, *options)
            [program] = drive.rglob("triptych.exe")
            users_file = program.with_name("homework.csp")
            users_file.touch()
            prefix.run(installer, *options)  # An upgrade in place.
            [_link] = drive.rglob("Triptych.lnk")
            screenshot = f"Z:{DIST / 'self-test-wine.png'}"
            print(prefix.run(program, "--self-test", "--screenshot", screenshot))
            print(prefix.run(program.with_name("triptych-cli.exe"), "--version"))
            prefix.run(program.with_name("uninstall.exe"), "/S")
            prefix.server("--wait")
            left = [*program.parent.rglob("*"), *drive.rglob("Triptych.lnk")]
            registry = "".join(file.read_text("utf-8") for file in prefix.folder.glob("*.reg"))
            if left != [users_file] or "Triptych." in registry or "\\Triptych]" in registry:
                sys.exit(f"The uninstaller did not remove exactly what was installed: {left}")
            shutil.rmtree(program.parent)
            print(f"{' '.join(options)}: installed, upgraded, tested and uninstalled")


def _complete_wine(prefix: Prefix) -> None:
    source = PACKAGING / "windows" / "wine_ui_settings.c"
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", prefix.folder / "drive_c" / "ui.dll", source)
    classes = r"HKLM\Software\Microsoft\WindowsRuntime\ActivatableClassId"
    key = rf"{classes}\Windows.UI.ViewManagement.UISettings"
    prefix.run("reg", "add", key, "/v", "DllPath", "/d", r"C:\ui.dll", "/f")


def _install_windows_python() -> None:
    if not (_PYTHON / "python.exe").exists():
        platform = ["--platform", "win-64", "--override-channels", "-c", "conda-forge"]
        run("micromamba", "create", "-qy", "-p", _PYTHON, *platform, "python=3.11")
        shutil.rmtree(_PYTHON / "lib", ignore_errors=True)  # Wine would take it for Lib.
    run(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"),
        *("--platform", "win_amd64", "--python-version", "3.11", "--no-compile"),
        *("--target", str(fresh_folder(_PYTHON / "Lib" / "site-packages"))),
        *("-r", str(PACKAGING / "requirements-build.txt"), *_WINDOWS_ONLY),
    )


def _conda_licences() -> dict[str, Path]:
    records = [json.loads(file.read_bytes()) for file in _PYTHON.glob("conda-meta/*.json")]
    return {
        f"{record['name']} {file.stem}": file
        for record in records
        if record["name"] in _BUNDLED_WITH_PYTHON
        for file in Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
        if file.is_file() and file.suffix.lower() in ("", ".txt")
    }
