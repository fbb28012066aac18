"""The clauses chosen for an answer, and how they are written out."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rag.answering.candidates import Candidate
from rag.retrieval.clauses import Clause

EXCLUDES = re.compile(r"(?i)\b(?:not\b|non-|cannot|never|prohibit|exclu|ineligib|unallow|unaccept|forbid|don.t)")
OMISSION = "…"
LONGEST_CLAUSE = 1400
"""Text with no full stops is cut here."""


@dataclass(frozen=True)
class Quotation:
    """Clauses of one passage."""

    core: Candidate
    positions: frozenset[int]
    label: str = ""
    """Its document and date, where it stands beside another document's word on the same thing."""

    @property
    def text(self) -> str:
        written = _written(self.core.clauses, sorted(self.positions))
        heading = self.core.passage.chunk.path[-1:]
        # Under "Not covered", a bare item says the opposite of what it seems to.
        if heading and EXCLUDES.search(heading[0]) and not EXCLUDES.search(written):
            written = f"{heading[0].rstrip(':')}:\n{written}"
        return f"{self.label}: {written}" if self.label else written

    @property
    def said(self) -> set[str]:
        return {self.core.clauses[position].text for position in self.positions}


class Draft:
    def __init__(self, room: int) -> None:
        self.room = room
        self.quotations: list[Quotation] = []

    @property
    def text(self) -> str:
        return _joined(self.quotations)

    def add(
        self, candidate: Candidate, positions: Iterable[int], *, force: bool = False, labels: Mapping[str, str] = {}
    ) -> bool:
        """Add all of them or, if they do not fit, none. `labels` are by version."""
        quotations = list(self.quotations)
        same = next((each for each in quotations if each.core.clauses == candidate.clauses), None)
        said = {text for each in quotations if each is not same for text in each.said}
        new = frozenset(position for position in positions if candidate.clauses[position].text not in said)
        if same:
            quotations[quotations.index(same)] = replace(same, positions=same.positions | new)
        elif candidate.position in new:
            quotations.append(Quotation(candidate, new))
        else:
            return False
        quotations = [replace(each, label=labels.get(each.core.passage.version_id, each.label)) for each in quotations]
        fits = force or len(_joined(quotations)) <= self.room
        if fits:
            self.quotations = quotations
        return fits


def _joined(quotations: Sequence[Quotation]) -> str:
    return "\n\n".join(quotation.text for quotation in quotations)


def _written(clauses: Sequence[Clause], positions: Sequence[int]) -> str:
    alone = clauses[positions[0]].line == clauses[positions[-1]].line
    text = ""
    for previous, position in zip((None, *positions), positions, strict=False):
        clause = clauses[position]
        if previous is not None:
            text += f" {OMISSION}" if position > previous + 1 else ""
            text += " " if clauses[previous].line == clause.line else "\n"
        words = clause.text
        if len(words) > LONGEST_CLAUSE:
            words = textwrap.shorten(words, LONGEST_CLAUSE, placeholder=f" {OMISSION}")
        text += f"{clause.marker} {words}" if clause.marker and not alone else words
    return text
