"""Grow the best clause into a quotation that is whole: with its lead-in, its list and its conditions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rag.answering.candidates import Candidate
from rag.answers import Passage
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import Clause, items_under, leads_in

SHORT_ANSWER, LONG_ANSWER = 600, 1450
"""In characters; the second is for a list."""
RIVAL_MARGIN = 0.08
"""A clause that scores this near the best is quoted too, where there is room."""
OMISSION = "…"
_DEPENDS = re.compile(r"(?i)(?:this|that|these|those|such|it|they|however|otherwise|if so|in (?:this|that|such))\b")
_QUALIFIES = re.compile(r"(?i)(?:however|but|except|unless|otherwise|note|this|these|such|if|only|in addition|after)\b")


@dataclass(frozen=True)
class Quotation:
    passage: Passage
    text: str
    core: str
    """The clause that answers."""


def quote(ask: Ask, ranked: Sequence[Candidate], room: int = SHORT_ANSWER) -> list[Quotation]:
    """The best clause made whole, then its close rivals and its neighbours as far as there is room."""
    best = ranked[0]
    draft = _Draft(room)
    if _lists(best) and (ask.kind in ("list", "process") or (not ask.shapes and leads_in(best.clause))):
        draft.room = max(room, LONG_ANSWER)
    draft.add(best, [best.position], force=True)
    _complete(draft, best, ranked)
    draft.room = room
    if ask.kind == "contact":
        return draft.quotations()
    for rival in ranked[1:3]:
        near = rival.score >= best.score - RIVAL_MARGIN and rival.wanted >= best.wanted
        if near and draft.add(rival, [*_leads(rival), rival.position, *_items(rival)]):
            continue
    _add_neighbours(draft, best, ranked)
    return draft.quotations()


def _lists(candidate: Candidate) -> bool:
    return candidate.clause.lead is not None or bool(items_under(candidate.clauses, candidate.position))


def _leads(candidate: Candidate) -> list[int]:
    lead = candidate.clause.lead
    return [lead] if lead is not None and leads_in(candidate.clauses[lead]) else []


def _items(candidate: Candidate) -> list[int]:
    return items_under(candidate.clauses, candidate.position) if leads_in(candidate.clause) else []


def _complete(draft: _Draft, best: Candidate, ranked: Sequence[Candidate]) -> None:
    clauses, position = best.clauses, best.position
    draft.add(best, _leads(best))
    if position and _DEPENDS.match(best.clause.text):
        draft.add(best, [position - 1])
    if not draft.add(best, _items(best)):
        for item in _by_score(best, _items(best), ranked):
            draft.add(best, [item])
    for lead in _leads(best):
        draft.add(best, items_under(clauses, lead))
    if position + 1 < len(clauses) and _QUALIFIES.match(clauses[position + 1].text):
        draft.add(best, [position + 1])


def _add_neighbours(draft: _Draft, best: Candidate, ranked: Sequence[Candidate]) -> None:
    """The rest of its paragraph, nearest first."""
    clauses = best.clauses
    for step in (1, -1):
        position = best.position + step
        while 0 <= position < len(clauses) and clauses[position].line == best.clause.line:
            items = items_under(clauses, position) if leads_in(clauses[position]) else []
            if not draft.add(best, [position, *items]):
                break
            position += step


def _by_score(best: Candidate, positions: Iterable[int], ranked: Sequence[Candidate]) -> list[int]:
    scores = {other.clause.text: other.score for other in ranked}
    return sorted(positions, key=lambda position: -scores.get(best.clauses[position].text, 0.0))


class _Draft:
    """The clauses chosen so far, by passage."""

    def __init__(self, room: int) -> None:
        self.room = room
        self._chosen: list[tuple[Candidate, frozenset[int]]] = []

    def add(self, candidate: Candidate, positions: Iterable[int], *, force: bool = False) -> bool:
        """Add all of them or, if they do not fit, none."""
        chosen = list(self._chosen)
        slot = next((n for n, (other, _) in enumerate(chosen) if other.clauses == candidate.clauses), len(chosen))
        elsewhere = {other.clauses[p].text for n, (other, held) in enumerate(chosen) if n != slot for p in held}
        new = frozenset(position for position in positions if candidate.clauses[position].text not in elsewhere)
        if slot < len(chosen):
            chosen[slot] = (chosen[slot][0], chosen[slot][1] | new)
        elif candidate.position in new:
            chosen.append((candidate, new))
        if not force and len(joined(_quotations(chosen))) > self.room:
            return False
        self._chosen = chosen
        return True

    def quotations(self) -> list[Quotation]:
        return _quotations(self._chosen)


def _quotations(chosen: Iterable[tuple[Candidate, frozenset[int]]]) -> list[Quotation]:
    return [Quotation(each.passage, _written(each.clauses, sorted(held)), each.clause.text) for each, held in chosen]


def _written(clauses: Sequence[Clause], positions: Sequence[int]) -> str:
    text = ""
    for previous, position in zip((None, *positions), positions, strict=False):
        clause = clauses[position]
        if previous is not None:
            text += f" {OMISSION}" if position > previous + 1 else ""
            text += " " if clauses[previous].line == clause.line else "\n"
        alone = clauses[positions[0]].line == clauses[positions[-1]].line
        text += f"{clause.marker} {clause.text}" if clause.marker and not alone else clause.text
    return text


def joined(quotations: Sequence[Quotation]) -> str:
    return "\n\n".join(quotation.text for quotation in quotations)
