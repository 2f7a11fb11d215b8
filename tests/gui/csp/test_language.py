"""The editor's lists of words, which cannot import the engine, against the engine's own."""

from engines import csp
from gui.csp.language import LANGUAGE


def test_the_editor_colours_the_words_that_the_engine_knows():
    syntax = LANGUAGE.syntaxes[".csp"]
    assert syntax.keywords == csp.KEYWORDS - {"_"}
    assert syntax.builtins - set(csp.BUILTIN_NAMES) == set()
