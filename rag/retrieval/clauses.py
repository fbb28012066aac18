"""A passage as the sentences and list items that can be quoted, each knowing the line that leads into it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from rag.documents import Chunk

LONGEST_CONTACT_BLOCK = 350
MARKER = re.compile(r"\s*(?:[-*•●○◦▪■–☐□✓]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)])\s+")
_CLAUSE_NUMBER = re.compile(r"^(?:[A-Z]-?)?\d{1,2}(?:\.\d{1,2})+\.? ?(?=[A-Z][a-z ]|$)")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))\s+(?=[\"“(]?[A-Z])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|No|Rs|vs|Inc|Ltd|Co|Ext|Tel|approx|[A-Z])|\.[a-z]|^\W*[\d.]+)\.$"
)
_POINTS_BACK = re.compile(
    r"(?i)(?:th(?:is|at|ese|ose)(?! (?:policy|document|handbook|guide|agreement|article|clause|section|checklist))"
    r"|such|it(?! is (?:the|our|important|expected))|they|he|she|however|otherwise|thereafter|if so|if not|below"
    r"|in (?:this|that|such) (?:case|event)s?)\b"
)
_UNFINISHED = re.compile(r"(?i)(?::|\b(?:following|follows|below|include|includes|including|if|are|must))\W*$")


@dataclass(frozen=True)
class Clause:
    text: str
    line: int
    marker: str
    """The bullet or number before it, for the first sentence of a list item."""
    lead: int | None
    """The position of the clause that introduces its list."""


def sentences(line: str) -> list[str]:
    found: list[str] = []
    for piece in _SENTENCE_END.split(line.strip()):
        if found and _ABBREVIATION.search(found[-1]):
            found[-1] += f" {piece}"
        elif piece:
            found.append(piece)
    return found


@lru_cache(maxsize=2048)
def clauses_of(text: str) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    leads: list[tuple[int, int]] = []
    for number, line in enumerate(line for line in text.split("\n") if line.strip()):
        marker = MARKER.match(line)
        body = " ".join(line[marker.end() if marker else 0 :].split())
        body = _CLAUSE_NUMBER.sub("", body)
        depth = len(line) - len(line.lstrip()) + 1 if marker else 0
        # Lists that lost their bullets: short lines after a colon.
        if not marker and leads and clauses[leads[0][1]].text.endswith(":") and _is_bare_item(body):
            depth = 1
        while leads and leads[-1][0] >= depth:
            leads.pop()
        for position, sentence in enumerate(sentences(body)):
            shown = (marker[0].strip() if marker else "-") if depth and not position else ""
            clauses.append(Clause(sentence, number, shown, leads[-1][1] if leads else None))
        if body:
            leads.append((depth, len(clauses) - 1))
    return tuple(clauses)


def clauses_in(chunk: Chunk, text: str | None = None) -> tuple[Clause, ...]:
    """The lines of a contact block mean nothing apart, so it is one clause."""
    if chunk.type == "contact" and len(chunk.text) <= LONGEST_CONTACT_BLOCK:
        return (Clause(chunk.text, 0, "", None),)
    return clauses_of(chunk.text if text is None else text)


def _is_bare_item(line: str) -> bool:
    return len(line) < 120 and not line.endswith((".", ":"))


def leads_in(clause: Clause) -> bool:
    """Whether it says nothing until what follows is read."""
    return bool(_UNFINISHED.search(clause.text)) or not clause.text.endswith((".", "!", ".)", '."', ".”"))


def context_of(clauses: tuple[Clause, ...], position: int) -> list[int]:
    """The positions of the clauses without which this one cannot be understood."""
    clause = clauses[position]
    if clause.lead is not None and leads_in(clauses[clause.lead]):
        return [*context_of(clauses, clause.lead)[-1:], clause.lead]
    if position and _POINTS_BACK.match(clause.text) and not clauses[position - 1].text.endswith(":"):
        return (
            [position - 2, position - 1]
            if position > 1 and _POINTS_BACK.match(clauses[position - 1].text)
            else [position - 1]
        )
    return []


def items_under(clauses: tuple[Clause, ...], lead: int) -> list[int]:
    """The positions of all that a clause introduces, nested items too."""
    inside = {lead}
    for position in range(lead + 1, len(clauses)):
        if clauses[position].lead not in inside:
            break
        inside.add(position)
    return sorted(inside - {lead})
