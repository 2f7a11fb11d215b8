"""Analysing a model and a trace that are given as text."""

from engines.core import Source
from engines.interactions import AnalysisOptions, Kind, Search, analyse, load_model, load_trace

SIGNATURE = "@lifeline{a;b;c} @message{m;n;p}"


def model_of(text, signature=SIGNATURE):
    """A text that declares its own lifelines is a whole model."""
    if "@lifeline" in text:
        return load_model(Source("model.hsf", text))
    return load_model(Source("model.hif", text), Source("signature.hsf", signature))


def trace_of(model, text):
    return load_trace(Source("trace.htf", text), model.signature)


def analysis_of(model, trace, kind=None, search="fast", **options):
    model = model_of(model) if isinstance(model, str) else model
    chosen = AnalysisOptions(kind and Kind(kind), Search(search), **options)
    return analyse(model, trace_of(model, trace), chosen)


def verdict_of(model, trace, kind=None, **options):
    """The verdict, on which both searches must agree."""
    fast = analysis_of(model, trace, kind, "fast", **options).verdict
    assert analysis_of(model, trace, kind, "plain", **options).verdict == fast
    return fast
