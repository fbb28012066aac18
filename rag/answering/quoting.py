"""Grow the best clause into a quotation that is whole: with its lead-in, its list and its conditions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from rag.answering.candidates import Candidate, Reading
from rag.answering.draft import EXCLUDES, Draft
from rag.retrieval.clauses import context_of, items_under, leads_in
from rag.retrieval.kinds import shapes_in

SHORT_ANSWER, LONG_ANSWER = 600, 1450
"""In characters; the second is for a list."""
RIVALS = 3
RIVAL_MARGIN = 0.16
"""A clause that scores this near the best is quoted too, where there is room."""
OTHER_DOCUMENT_MARGIN = 0.1
SINGLED_OUT = 0.06
"""An item that covers this much more of the question than the other items answers without them."""
_QUALIFIES = re.compile(
    r"(?i)(?:however|but|except|unless|otherwise|note|this|these|such|it|only|in addition|after|thereafter)\b"
)

Labeller = Callable[[str], str]
"""From a version's id to its name and date."""


def quote(readings: Sequence[Reading], room: int, label: Labeller) -> Draft:
    """Each part's best clause, made whole; then, as far as there is room, its close rivals and its neighbours."""
    draft = Draft(room)
    versions = {reading.best.passage.version_id for reading in readings}
    compares = len(versions) > 1 and len({frozenset(term.key for term in each.ask.terms) for each in readings}) == 1
    labels = {version: label(version) for version in versions} if compares else {}
    for reading in readings:
        draft.add(reading.best, [reading.best.position], force=True, labels=labels)
    for reading in readings:
        draft.room = max(room, LONG_ANSWER) if _wants_list(reading) else room
        _complete(draft, reading)
    draft.room = room
    open_ended = [reading for reading in readings if reading.ask.kind != "contact"]
    for reading in open_ended:
        _add_rivals(draft, reading, label)
    for reading in open_ended:
        _add_neighbours(draft, reading.best)
    return draft


def _wants_list(reading: Reading) -> bool:
    kind = reading.ask.kind
    return kind == "list" or (kind in ("process", "general", "definition") and bool(_items(reading.best)))


def _leads(candidate: Candidate) -> list[int]:
    lead = candidate.clause.lead
    return [lead] if lead is not None and leads_in(candidate.clauses[lead]) else []


def _items(candidate: Candidate) -> list[int]:
    return items_under(candidate.clauses, candidate.position) if leads_in(candidate.clause) else []


def _complete(draft: Draft, reading: Reading) -> None:
    ask, best = reading.ask, reading.best
    clauses, position = best.clauses, best.position
    context = context_of(clauses, position)
    if not context and position and ask.kind == "contact" and ask.coverage(best.clause.text) < SINGLED_OUT:
        context = [position - 1]
    for other in reversed(context):
        # An item without a lead-in that negates it would say the opposite.
        draft.add(best, [other], force=other == best.clause.lead and bool(EXCLUDES.search(clauses[other].text)))
    _add_items(draft, reading, _items(best))
    if (lead := best.clause.lead) is not None and (_leads(best) or ask.kind == "list") and not _items(best):
        _add_items(draft, reading, items_under(clauses, lead))
    if ask.kind == "contact" and not ask.shapes & shapes_in(best.clause.text):
        details = [item for item in items_under(clauses, position) if ask.shapes & shapes_in(clauses[item].text)]
        draft.add(best, details, force=True)
    if ask.shapes and not best.signals.wanted:
        nearby = (each for each in reading.ranked if each.signals.wanted and each.clauses == clauses)
        if valued := next(nearby, None):
            draft.add(best, [*context_of(clauses, valued.position), valued.position])
    following = clauses[position + 1 : position + 2]
    if following and _QUALIFIES.match(following[0].text) and ask.kind != "contact":
        draft.add(best, [position + 1])


def _add_items(draft: Draft, reading: Reading, items: list[int]) -> None:
    """The item that the question singles out, or else all of them, or else the best that fit."""
    ask, best = reading.ask, reading.best
    if not items:
        return
    lead = best.clauses[items[0]].lead or 0
    coverage = {item: ask.coverage(best.clauses[item].text, best.clauses[lead].text) for item in items}
    first, *others = sorted(items, key=lambda item: -coverage[item])
    if ask.kind == "factual" and others and coverage[first] >= coverage[others[0]] + SINGLED_OUT:
        draft.add(best, [first, *items_under(best.clauses, first)])
    elif not draft.add(best, items):
        # Every item without its details is a better list than a few items with theirs.
        draft.add(best, [item for item in items if best.clauses[item].marker and best.clauses[item].lead == lead])
        for item in (first, *others):
            draft.add(best, [item])


def _add_rivals(draft: Draft, reading: Reading, label: Labeller) -> None:
    best = reading.best
    for rival in reading.ranked[1 : 1 + RIVALS]:
        versions = {best.passage.version_id, rival.passage.version_id}
        margin = RIVAL_MARGIN if len(versions) == 1 else OTHER_DOCUMENT_MARGIN
        is_sibling = (
            rival.clauses == best.clauses and _leads(rival) and _leads(rival) in (_leads(best), [best.position])
        )
        is_lead = rival.clauses == best.clauses and rival.position in _leads(best)
        quoted = {quotation.core.passage.version_id for quotation in draft.quotations}
        if rival.score < best.score - margin or rival.signals.wanted < best.signals.wanted or is_sibling or is_lead:
            continue
        if len(versions) == 1 or len(quoted | versions) <= 2:
            labels = {version: label(version) for version in versions} if len(versions) > 1 else {}
            draft.add(
                rival, [*context_of(rival.clauses, rival.position), rival.position, *_items(rival)], labels=labels
            )


def _add_neighbours(draft: Draft, best: Candidate) -> None:
    """The rest of its paragraph, nearest first."""
    clauses = best.clauses
    for step in (1, -1):
        position = best.position + step
        while 0 <= position < len(clauses) and clauses[position].line == best.clause.line:
            items = items_under(clauses, position) if leads_in(clauses[position]) else []
            if not draft.add(best, [position, *items]):
                break
            position += step
