"""Lustre: read a program, simulate it and prove its properties.

model = load(read_source("counter.lus"))
report = prove(model, ProofOptions(Engine.AUTO), Budget(seconds=10))
"""

from typing import TYPE_CHECKING

from engines.core import lazy_names

if TYPE_CHECKING:
    from engines.lustre.certifying.certificate import certificate_text
    from engines.lustre.lowering import Model, load
    from engines.lustre.proving.prover import prove
    from engines.lustre.proving.results import (
        CheckKind,
        Counterexample,
        DepthCleared,
        Effort,
        Engine,
        FinalCheck,
        Invariant,
        OpenQuestion,
        Proof,
        ProofEvent,
        ProofOptions,
        ProofReport,
        PropertyDecided,
        PropertyResult,
        Stage,
        StageKind,
        StageReached,
        Verdict,
    )

__getattr__ = lazy_names(
    __name__,
    {
        "certifying.certificate": ["certificate_text"],
        "lowering": ["Model", "load"],
        "proving.prover": ["prove"],
        "proving.results": [
            "CheckKind",
            "Counterexample",
            "DepthCleared",
            "Effort",
            "Engine",
            "FinalCheck",
            "Invariant",
            "OpenQuestion",
            "Proof",
            "ProofEvent",
            "ProofOptions",
            "ProofReport",
            "PropertyDecided",
            "PropertyResult",
            "Stage",
            "StageKind",
            "StageReached",
            "Verdict",
        ],
    },
)

__all__ = [
    "CheckKind",
    "Counterexample",
    "DepthCleared",
    "Effort",
    "Engine",
    "FinalCheck",
    "Invariant",
    "Model",
    "OpenQuestion",
    "Proof",
    "ProofEvent",
    "ProofOptions",
    "ProofReport",
    "PropertyDecided",
    "PropertyResult",
    "Stage",
    "StageKind",
    "StageReached",
    "Verdict",
    "certificate_text",
    "load",
    "prove",
]
