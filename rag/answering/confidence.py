"""The signals from which a quotation's chance of being right is fitted."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from rag.answering.excerpts import Excerpt
from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.question.wants import VALUES
from rag.retrieval.candidates import Judged
from rag.text.values import Number
from rag.text.words import stems, subject_stems
from rag.weights import Signals

USUAL_LIKENESS, USUAL_MISS = 3.0, 2.0


def signals_of(ask: Ask, excerpts: Sequence[Excerpt], judged: Mapping[Evidence, Judged], small: float) -> Signals:
    """`small` nears 1 in a library of a few passages. There a quotation has no rivals, and must fit by itself."""
    quoted = [unit for excerpt in excerpts for unit in excerpt.units]
    top = max(mark.score for mark in judged.values())
    odds = {unit: math.exp(mark.score - top) for unit, mark in judged.items()}
    share = sum(odds.get(unit, 0.0) for unit in quoted) / sum(odds.values())
    best = judged[max(quoted, key=lambda unit: odds.get(unit, 0.0))]
    evidence = excerpts[0].units[0]
    text = " ".join(excerpt.text for excerpt in excerpts)
    said = set(
        stems(" ".join([evidence.content.document.title, evidence.content.version.name, evidence.section, text]))
    )
    asked = subject_stems(ask.text)
    supplied = ask.wants in VALUES and bool(ask.wanted(text))
    marks = [judged[unit] for unit in quoted if unit in judged]
    read = [mark.signals["rerank"] for mark in marks if "rerank" in mark.signals]
    misses = [min(word) for word in zip(*(mark.misses for mark in marks), strict=True)]
    fit = {
        "bias": 1.0,
        "share": math.log((share + 0.02) / (1.02 - share)),
        "likeness": best.signals.get("likeness", USUAL_LIKENESS) - USUAL_LIKENESS,
        "mean_miss": fmean(misses or [USUAL_MISS]) - USUAL_MISS,
        "unsaid": 3 * len(asked - said) / max(len(asked), 1),
    }
    return {
        **fit,
        **{f"small_{name}": small * value for name, value in fit.items()},
        "lacks_name": float(not ask.names <= said),
        "rerank": max(read, default=0.0),
        "read": float(bool(read)),
        "lacks_value": float(ask.wants in VALUES and not supplied),
        "value_elsewhere": float(supplied and not best.signals.get("wanted")),
        "list": float(ask.wants in ("list", "steps")),
        "own_figure": float(any(isinstance(found.value, Number) for found in ask.values)),
        "asked": math.log(len(asked) + 1),
    }
