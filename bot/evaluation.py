"""Mark answers against an owner's own questions."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from rag.answers import Answer

UNANSWERABLE = "unanswerable"
_TOKEN = re.compile(r"\d+(?:,\d{2,3})*(?:\.\d+)?|[^\W\d_]+|%")


class Case(BaseModel):
    id: str | int | None = None
    question: str
    today: date | None = None
    kind: str = "other"
    expect: list[str | list[str]] = []
    """The answer must state each of these; an inner list holds spellings of one value."""
    forbid: list[str] = []
    sources: list[str] = []
    evidence: list[str] = []


@dataclass(frozen=True)
class Mark:
    case: Case
    answer: Answer
    fault: str | None
    graded: bool
    """False for a case that says nothing of its answer."""
    retrieved: bool | None


@dataclass(frozen=True)
class Summary:
    questions: int
    accuracy: float | None
    precision: float | None
    recall: float | None
    p50_seconds: float
    p95_seconds: float


def mark(case: Case, answer: Answer) -> Mark:
    graded = bool(case.expect or case.forbid) or case.kind == UNANSWERABLE
    passages = [p.text for p in answer.context if not case.sources or p.document in case.sources]
    retrieved = all(any(holds(text, span) for text in passages) for span in case.evidence) if case.evidence else None
    return Mark(case, answer, _fault(case, answer) if graded else None, graded, retrieved)


def _fault(case: Case, answer: Answer) -> str | None:
    wanted = "not_found" if case.kind == UNANSWERABLE else "answered"
    if answer.status != wanted:
        return f"is {answer.status}, not {wanted}"
    shown = "\n".join([answer.text, *(" | ".join(row) for row in answer.table or [])])
    expected = [[value] if isinstance(value, str) else value for value in case.expect]
    cited = {citation.document for citation in answer.citations}
    faults = [
        *(f"lacks “{ways[0]}”" for ways in expected if ways and not any(holds(shown, way) for way in ways)),
        *(f"states “{value}”" for value in case.forbid if holds(answer.text, value)),
        *(f"does not cite {source}" for source in case.sources if source not in cited),
    ]
    return ", ".join(faults) or None


def holds(text: str, value: str) -> bool:
    """Whole words and figures, in order, whatever their case, punctuation and digit grouping."""
    return _tokens(value) in _tokens(text)


def _tokens(text: str) -> str:
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    figures = (token.rstrip("0").rstrip(".") if "." in token else token for token in tokens)
    return f" {' '.join(figures).replace(',', '')} "


def summarise(marks: Sequence[Mark]) -> Summary:
    def share(flags: list[bool]) -> float | None:
        return round(fmean(flags), 3) if flags else None

    graded = [mark for mark in marks if mark.graded]
    seconds = sorted(round(mark.answer.seconds, 3) for mark in marks)
    return Summary(
        questions=len(marks),
        accuracy=share([not mark.fault for mark in graded]),
        precision=share([not mark.fault for mark in graded if mark.answer.status == "answered"]),
        recall=share([mark.retrieved for mark in marks if mark.retrieved is not None]),
        p50_seconds=seconds[len(seconds) // 2],
        p95_seconds=seconds[len(seconds) * 95 // 100],
    )
