"""Mark answers against an owner's own questions."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from rag.answers import Answer, Verdict

UNANSWERABLE = "unanswerable"
MOST_PASSAGES, MOST_CHARACTERS = 3, 2_400
"""What a person can be expected to read. Without a limit, pasting a whole document would count as help."""
_TOKEN = re.compile(r"\d+(?:,\d{2,3})*(?:\.\d+)?|[^\W\d_]+|%")


class Case(BaseModel):
    id: str | int | None = None
    question: str
    today: date | None = None
    earlier: list[str] = []
    kind: str = "other"
    verdict: Verdict | None = None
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
    helped: bool
    """Whether it is right, or else shows all the evidence for the person to read."""

    @property
    def wrong(self) -> bool:
        return self.graded and self.answer.status == "answered" and not self.helped


@dataclass(frozen=True)
class Summary:
    questions: int
    accuracy: float | None
    precision: float | None
    recall: float | None
    helped: float | None
    wrong: float | None
    p50_seconds: float
    p95_seconds: float


def mark(case: Case, answer: Answer) -> Mark:
    graded = bool(case.expect or case.forbid or case.verdict) or case.kind == UNANSWERABLE
    passages = [p.text for p in answer.context if not case.sources or p.document in case.sources]
    retrieved = all(any(holds(text, span) for text in passages) for span in case.evidence) if case.evidence else None
    fault = _fault(case, answer) if graded else None
    helped = graded and ((not fault and len(answer.text) <= MOST_CHARACTERS) or _shows_evidence(case, answer))
    return Mark(case, answer, fault, graded, retrieved, helped)


def _contradicts(case: Case, answer: Answer) -> bool:
    return {case.verdict, answer.verdict} == {"yes", "no"}


def _shows_evidence(case: Case, answer: Answer) -> bool:
    if answer.status != "answered":
        shown = [(passage.document, passage.quote) for passage in answer.related[:MOST_PASSAGES]]
    elif answer.working or _contradicts(case, answer):
        return False  # A wrong sum or verdict misleads, whatever is quoted beside it.
    else:
        cited = [citation.document for citation in answer.citations]
        shown = [(next((name for name in cited if name in case.sources), ""), answer.text)]
    read, room = [], MOST_CHARACTERS
    for document, text in shown:
        if not case.sources or document in case.sources:
            read.append(text[: max(room, 0)])
        room -= len(text)
    return bool(case.evidence) and all(any(holds(text, span) for text in read) for span in case.evidence)


def _fault(case: Case, answer: Answer) -> str | None:
    wanted = "not_found" if case.kind == UNANSWERABLE else "answered"
    if answer.status != wanted:
        return f"is {answer.status}, not {wanted}"
    if _contradicts(case, answer) or (case.verdict != answer.verdict and case.verdict and not case.expect):
        return f"its verdict is {answer.verdict or 'missing'}, not {case.verdict}"
    shown = "\n".join([answer.text, *(" | ".join(row) for row in answer.table or [])])
    expected = [[value] if isinstance(value, str) else value for value in case.expect]
    if case.verdict in ("yes", "no") and case.verdict == answer.verdict:
        expected = []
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
        helped=share([mark.helped for mark in graded]),
        wrong=share([mark.wrong for mark in graded]),
        p50_seconds=seconds[len(seconds) // 2],
        p95_seconds=seconds[len(seconds) * 95 // 100],
    )
