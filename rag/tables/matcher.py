"""How much of a question one label explains."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from rag.tables.labels import Label
from rag.tables.matching import EXACT, LIKELY, match_value
from rag.tables.query import Query
from rag.tables.sheets import Sheet
from rag.tables.terms import Term
from rag.text.values import Interval

PARTIAL = 0.5
"""The credit for a word in a label of which nothing else is said. A label said in full earns 1."""
ALIAS = 0.6
"""How much of a label is said by saying what it has in brackets."""
COMPOUND = 0.75
"""And of a short label, by one word for two of its own, as "payday" is for "Staff Pay Day"."""
PHRASE_BONUS = 0.08
DESCRIBING_SHARE, SECTION_SHARE = 0.9, 0.78
"""A cell that only describes its row, or a sub-heading above it, counts for less than its name."""
ECHO_SHARE = 0.6
"""For a word said twice, the saying that is further from the rest of the label."""
OTHER_DATE = 0.05
"""A rate is for the first of a question's dates by which it had come, and hardly for a later one."""
AXIS_CREDIT = 0.6
"""For the name of the axis that a matched row label is on."""
LONG_LABEL_TERMS = 25

Credit = dict[int, float]
"""How well each of a question's terms is explained, by its index."""


@dataclass(eq=False)
class Match:
    label: Label
    hits: Credit
    """How well each term is matched by the label's own terms."""
    complete: float
    """How much of the label the question says."""
    credit: Credit


def merge(credits: Iterable[Credit]) -> Credit:
    merged: Credit = {}
    for credit in credits:
        for index, share in credit.items():
            if share > merged.get(index, 0.0):
                merged[index] = share
    return merged


class Matcher:
    def __init__(self, query: Query, sheet: Sheet, labels: Sequence[Label]) -> None:
        self.query, self.sheet = query, sheet
        numbered = any(query.terms[index].kind == "number" for index in query.values)
        self._passed = set(self._passed_bands(labels)) if numbered else set()

    def match(self, label: Label) -> Match | None:
        if label.plain and not self.query.may_mean(label.words, label.short_forms):
            return None
        found = [self._value_hits(term, label) if term.value else self._word_hits(term, label) for term in label.terms]
        self._add_short_forms(label, found)
        words = [place for place, term in enumerate(label.terms) if term.key and found[place]]
        if len(words) == 1 and label.effective and label.origin in ("row", "column"):
            found[words[0]] = {}  # One stray word must not bring back a rate that has been replaced.
        if not (hits := merge(found)):
            return None
        complete = _completeness(label.terms, found)
        return Match(label, hits, complete, self._credit(label, found, complete))

    def _credit(self, label: Label, found: Sequence[Credit], complete: float) -> Credit:
        phrased = _in_phrases(found)
        echoes = _echoes(found, phrased)
        standing = SECTION_SHARE if label.origin == "section" else 1.0 if label.names else DESCRIBING_SHARE
        standing *= min(1.0, LONG_LABEL_TERMS / len(label.terms)) ** 0.3
        credit: Credit = {}
        for index, quality in merge(found).items():
            term = self.query.terms[index]
            share = PARTIAL + (1 - PARTIAL) * complete + PHRASE_BONUS * (index in phrased) * (1 - complete)
            share *= standing * (ECHO_SHARE if index in echoes else 1.0)
            credit[index] = (
                quality if term.whole and (label.effective or label.origin == "section") else quality * share
            )
            if term.value and term.anchor in label.heading_words and self.query.terms[index - 1].key == term.anchor:
                credit[index - 1] = credit[index]
        if label.origin != "row" or complete < PARTIAL:
            return credit
        axis = merge(map(self.query.meaning, self.sheet.columns[label.axis].words))
        return merge([credit, {index: AXIS_CREDIT * quality for index, quality in axis.items()}])

    def _word_hits(self, term: Term, label: Label) -> Credit:
        if not term.weight:
            return {}
        if len(term.key) == 1:
            return {index: EXACT for index in self.query.letters if self.query.terms[index].key == term.key}
        hits = self.query.meaning(term.key)
        if hits and label.origin == "row" and self.sheet.columns[label.axis] in self.sheet.people:
            return {index: quality for index, quality in hits.items() if quality == EXACT}  # Mr Price is not a fee.
        return hits

    def _value_hits(self, term: Term, label: Label) -> Credit:
        hits = {
            index: quality
            for index in (*self.query.values, *self.query.letters)
            if (label, index) not in self._passed and (quality := self._quality(index, term, label))
        }
        ends = {index: whole.last for index in hits if (whole := self.query.terms[index].whole) and whole.year}
        if ends and label.effective:
            return hits | {index: OTHER_DATE for index, end in ends.items() if end > min(ends.values())}
        # "As of" dates the whole table, not a row that happens to hold that date.
        return {} if ends and not label.names and self.query.as_of else hits

    def _quality(self, index: int, term: Term, label: Label) -> float:
        return match_value(self.query.terms[index], term, label, self.sheet, self.query.today)

    def _add_short_forms(self, label: Label, found: list[Credit]) -> None:
        for index, word in self.query.abbreviations:
            for place in label.short_forms.get(word, ()):
                found[place] = merge([found[place], {index: LIKELY}])
        for place, term in enumerate(label.terms):
            word = term.text.removesuffix("s")
            run = self.query.short_forms.get(word.lower() if word.isupper() else term.key, ())
            if run and (len(run) == 2 or word.isupper()):
                found[place] = merge([found[place], dict.fromkeys(run, LIKELY)])

    def _passed_bands(self, labels: Sequence[Label]) -> Iterator[tuple[Label, int]]:
        """Nine years is over 2, over 6 and over 8; only the tightest band on an axis is meant."""
        ladders: dict[tuple[str, int, int], dict[Label, tuple[bool, bool, Decimal]]] = defaultdict(dict)
        bands = (
            (label, term, term.value) for label in labels for term in label.terms if isinstance(term.value, Interval)
        )
        for label, term, band in bands:
            for index in self.query.values:
                if quality := self._quality(index, term, label):
                    ladders[label.origin, label.axis, index][label] = (quality == EXACT, *_tightness(band))
        units = {(origin, axis, self.query.terms[index].anchor) for origin, axis, index in ladders}
        for (origin, axis, index), ladder in ladders.items():
            # Beside "6 years", "3 months" is not a length of service.
            aside = self.query.terms[index].anchor == "month" and (origin, axis, "year") in units
            tightest = max(ladder.values())
            yield from ((label, index) for label, rank in ladder.items() if aside or rank < tightest)


def _tightness(band: Interval) -> tuple[bool, Decimal]:
    if band.high is None:
        return False, band.low or Decimal(0)
    return True, -band.high if band.low is None else Decimal(0)


def _completeness(terms: Sequence[Term], found: Sequence[Credit]) -> float:
    pairs = list(zip(terms, found, strict=True))
    said = sum(term.weight * (1.0 if term.value else max(hits.values())) for term, hits in pairs if hits)
    # A year that the question leaves out is not a qualifier that it failed to say.
    whole = sum(term.weight for term, hits in pairs if hits or term.kind != "year")
    asides = [hits for term, hits in pairs if term.aside and term.weight]
    compound = any(min(one[at], two[at]) >= LIKELY for one, two in pairwise(found) for at in one.keys() & two.keys())
    return max(said / (whole or 1.0), ALIAS * bool(asides and all(asides)), COMPOUND * (compound and len(terms) <= 4))


def _in_phrases(found: Sequence[Credit]) -> set[int]:
    """The question's terms that follow one another as they do in the label."""
    phrased: set[int] = set()
    for one, two in pairwise(found):
        phrased |= {at for index in one if index + 1 in two for at in (index, index + 1)}
    return phrased


def _echoes(found: Sequence[Credit], phrased: set[int]) -> set[int]:
    """In "the 2022 award and the 2024 award", the label "2024 award" is not the first "award"."""
    exact = [[index for index, quality in hits.items() if quality == EXACT] for hits in found]
    settled = [indexes[0] for indexes in exact if len(indexes) == 1] or sorted(phrased)
    settled += [index for hits in found if len(hits) == 2 and abs(max(hits) - min(hits)) == 1 for index in hits]
    echoes: set[int] = set()
    for indexes in exact if settled else ():
        distances = {index: min(abs(index - other - 0.1) for other in settled) for index in indexes}
        echoes |= {index for index, distance in distances.items() if distance > min(distances.values()) + 1}
    return echoes
