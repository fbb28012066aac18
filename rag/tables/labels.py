"""The texts that give cells their meaning: captions, headers and the names of rows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from rag.tables.english import CUES, EFFECTIVE, Cue
from rag.tables.terms import Term, join_date_range, read_terms, short_forms
from rag.text.values import DateSpan, Interval, Number, unit_named
from rag.text.words import WORD, stems

Origin = Literal["title", "heading", "caption", "context", "prose", "section", "row", "column"]
Kind = Literal["number", "date", "band", "phone", "email", "link", "text"]

LONGEST_LABEL = 400

_FROM = re.compile(r"(?:from|starting|beginning) (?!.*\bto\b).{4,24}$", re.IGNORECASE)
_THRESHOLD = re.compile(r"\b(?:beginning|starting|from|upon|completed?|minimum|at least)\b", re.IGNORECASE)


@dataclass(eq=False)
class Label:
    text: str
    origin: Origin
    axis: int = 0
    """A row label's column, or a column label's depth."""
    heading: str = ""
    """What its axis is called: "Grade" for the label "7"."""
    names: bool = True
    """False for a cell that only describes its row, as a phone number does."""
    day_first: bool | None = None
    threshold: bool = False
    """Whether a number here means "at least", as it does in a row of headers that starts with "under 2"."""
    places: list[int] = field(default_factory=list)
    """The rows or columns that it stands over."""

    @cached_property
    def terms(self) -> list[Term]:
        terms = join_date_range(self.text, read_terms(self.text[:LONGEST_LABEL], day_first=self.day_first, asides=True))
        for term in terms if self.origin in ("row", "column") and self.names else ():
            if isinstance(term.value, Number) and (self.threshold or _THRESHOLD.search(f"{self.heading} {self.text}")):
                term.value = Interval(term.value.total, unit=term.value.unit)
            if isinstance(term.value, Interval) and not (term.value.unit or term.value.currency or term.key):
                units = filter(None, map(unit_named, [term.anchor, *WORD.findall(self.heading)]))
                term.value = replace(term.value, unit=next(units, ""))
        return terms

    @cached_property
    def short_forms(self) -> dict[str, tuple[int, ...]]:
        return short_forms(self.terms)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def plain(self) -> bool:
        """Whether it is only words, with no value, letter or acronym among them."""
        return not any(term.value or term.text.removesuffix("s").isupper() or len(term.key) == 1 for term in self.terms)

    @cached_property
    def heading_words(self) -> frozenset[str]:
        return frozenset(stems(self.heading))

    @cached_property
    def dates(self) -> list[DateSpan]:
        return [term.value for term in self.terms if isinstance(term.value, DateSpan)]

    @cached_property
    def effective(self) -> DateSpan | None:
        """The date from which its cells apply, until a later one replaces it."""
        if not self.dates or not self.dates[0].year:
            return None
        onwards = _FROM.match(self.text) and len(self.dates) == 1 and not any(term.until for term in self.terms)
        return self.dates[0] if onwards or EFFECTIVE.search(f"{self.heading} {self.text}") else None

    @cached_property
    def undated(self) -> str:
        """What it says, whenever that is for."""
        if self.effective and self.origin in ("row", "column", "section"):
            return ""
        words = (term for term in self.terms if not isinstance(term.value, DateSpan) and term.weight >= 1)
        return " ".join(term.text.casefold() for term in words)

    @cached_property
    def kinds(self) -> frozenset[str]:
        seasons = ["season" for span in self.dates if span.month or span.quarter]
        return frozenset([*(term.kind for term in self.terms if term.weight >= 1), *seasons]) - {""}


@dataclass(eq=False)
class Column:
    index: int
    labels: list[Label]
    kind: Kind
    day_first: bool | None
    names: bool = False
    """Whether its cells are, or are part of, their rows' names."""
    until: int | None = None
    """For a column of lower bounds or first days, the column that has the other end."""
    cells: dict[str, Label] = field(default_factory=dict)
    """Its cells as row labels, by text. Empty for a column of amounts."""

    @cached_property
    def name(self) -> str:
        return " ".join(label.text for label in self.labels).replace("_", " ")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(term.key for label in self.labels for term in label.terms if term.weight and not term.aside)

    @cached_property
    def derived(self) -> frozenset[Cue]:
        """How it is worked out from other columns, if it is, as "% change" is."""
        name = " ".join(label.text for label in self.labels if "except" not in label.text)
        return frozenset(cue for cue in (Cue.CHANGE, Cue.PERCENT) if self.kind == "number" and CUES[cue].search(name))
