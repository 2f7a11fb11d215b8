"""The languages that the window knows, found by a file's ending."""

from __future__ import annotations

from gui.csp.language import LANGUAGE as CSP
from gui.interactions.language import LANGUAGE as INTERACTIONS
from gui.language import Language
from gui.lustre.language import LANGUAGE as LUSTRE

LANGUAGES = (CSP, INTERACTIONS, LUSTRE)


def language_of(suffix: str) -> Language | None:
    return next((language for language in LANGUAGES if suffix in language.syntaxes), None)


def usual_suffix(language: Language) -> str:
    return next(iter(language.syntaxes))
