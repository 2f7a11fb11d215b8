"""Where the files that ship with the application are, installed or in a checkout."""

from pathlib import Path

_FOLDER = Path(__file__).resolve().parent

ICONS = _FOLDER / "icons"
THEMES = _FOLDER / "themes"
LICENCES = _FOLDER / "licences"
TEMPLATES = _FOLDER / "templates"
EXAMPLES = _FOLDER.parent / "examples"
MANUAL = _FOLDER.parent / "docs"
