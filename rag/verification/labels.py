"""How well a cell's labels fit a question or a statement.

This does not use the planner's matching, so that one mistake cannot both choose a cell and approve it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from rag.tables.english import CUES, NOW, Cue
from rag.tables.labels import Label
from rag.tables.terms import LETTERS, Term, read_terms, split_code
from rag.text.values import Code, DateSpan, Interval, Number, unit_named
from rag.text.words import stem
from rag.verification.wording import meanings

SYNONYM, UNANCHORED = 0.6, 0.7
"""What a match is worth by another word for the same thing, and by a number with no word for what it counts."""
DESCRIBING = 0.8
"""What a value is worth in a cell that describes its row and does not name it."""
NEARNESS = 0.01
"""The most that a band gains for starting near the number that it holds."""
SHORTEST_CLIPPING = 3
JUST_OVER = Decimal("0.001")

_RULED_OUT = re.compile(r"(?i)\b(?:not|excluding|except|other than|rather than) (?:an? |the )?[a-z]+\b(?![ -]?\d)")
_READER, _PRONOUNS = stem("employee"), frozenset(("i", "my", "you", "your"))


class Cues:
    """The words and values by which a text picks out cells."""

    def __init__(self, text: str) -> None:
        text = _RULED_OUT.sub(" ", text)
        terms = read_terms(text)
        self.values = [term for term in terms if term.value is not None]
        self.dates = [term.value for term in self.values if isinstance(term.value, DateSpan)]
        self.words = [term for term in terms if term.value is None and (term.weight or term.key in _PRONOUNS)]
        self._synonyms = meanings(text)
        self.now = bool(NOW.search(text))
        self.highest, self.lowest = (bool(CUES[cue].search(text)) for cue in (Cue.HIGHEST, Cue.LOWEST))
        self._keys = {term.key for term in self.words}

    def suggests(self, key: str) -> bool:
        """Whether the text has another word for this one, or the word that it is short for."""
        if key == _READER and not self._keys.isdisjoint(_PRONOUNS):
            return True
        if key in self._keys:
            return False
        return key in self._synonyms or (len(key) >= SHORTEST_CLIPPING and any(w.startswith(key) for w in self._keys))


@dataclass(frozen=True)
class Fit:
    exact: float = 0.0
    """The weight of the values and words that are matched as they are."""
    loose: float = 0.0
    unmatched: float = 0.0
    """The weight of the other words in the labels that are matched: "Lieutenant" for "colonel"."""

    @property
    def score(self) -> float:
        return round(self.exact + self.loose, 6)


def fit(labels: Sequence[Label], cues: Cues, anchors: frozenset[str]) -> Fit:
    """Each of the text's words and values counts once. `anchors` are the words that the table's numbers count."""
    words, values = [term.key for term in cues.words], [0.0] * len(cues.values)
    exact = loose = unmatched = 0.0
    for label in labels:
        found = [_value_weight(cue, label, anchors) for cue in cues.values]
        values = list(map(max, values, found))
        own = _word_fit(label, cues, words)
        # The remark beside a date, as in "1 May 2024, pay review", picks its row out only when said in full.
        if not (label.effective and (own.unmatched or own.loose)):
            exact, loose = exact + own.exact, loose + own.loose
        unmatched += own.unmatched if own.score or any(found) else 0
    return Fit(exact + sum(values), loose, unmatched)


def _value_weight(cue: Term, label: Label, anchors: frozenset[str]) -> float:
    terms = (term for term in label.terms if term.value is not None)
    weight = max((term.weight * _matches(cue, term, label, anchors) for term in terms), default=0)
    return weight if label.names else weight * DESCRIBING


def _word_fit(label: Label, cues: Cues, words: list[str]) -> Fit:
    """Takes the words that it matches out of `words`."""
    joined = {index for form, indexes in label.short_forms.items() if form in words for index in indexes}
    exact = loose = unmatched = 0.0
    for index, term in enumerate(label.terms):
        if term.value is not None:
            exact += term.weight * _has_letter(term, cues)
        elif term.weight and term.key in words:
            exact += term.weight
            words.remove(term.key)
        elif index in joined:
            exact += term.weight
        elif len(term.key) > 1 and cues.suggests(term.key):
            loose += term.weight * SYNONYM
        elif len(term.key) > 1:
            unmatched += term.weight
    return Fit(exact, loose, unmatched)


def _has_letter(term: Term, cues: Cues) -> bool:
    band = term.value
    letters = [word.text for word in cues.words if len(word.text) == 1 and word.text.isupper() and word.anchor]
    return term.key == LETTERS and isinstance(band, Interval) and any(band.contains(Decimal(ord(x))) for x in letters)


def _matches(cue: Term, term: Term, label: Label, anchors: frozenset[str]) -> float:
    said, value = cue.value, term.value
    if isinstance(said, DateSpan) and isinstance(value, DateSpan):
        shared = sum(bool(getattr(said, part) and getattr(value, part)) for part in ("year", "month", "day"))
        return shared / 2 if said.overlaps(value) else 0
    if term.kind == "number" == cue.kind:
        if not _may_count(cue, term, label, anchors):
            return 0
        return _holds(term, cue) * (1 if _counts_the_same(cue, term, label) else UNANCHORED)
    return _holds(term, cue) if term.kind.startswith("code") and term.kind == cue.kind else float(said == value)


def _counts_the_same(cue: Term, term: Term, label: Label) -> bool:
    return bool(cue.anchor) and (cue.anchor == term.anchor or cue.anchor in label.heading_words)


def _may_count(cue: Term, term: Term, label: Label, anchors: frozenset[str]) -> bool:
    said, value = cue.value, term.value
    if not isinstance(said, Number | Interval) or not isinstance(value, Number | Interval):
        return False
    if _counts_the_same(cue, term, label):
        return True
    if said.currency:
        return bool(value.currency)
    counts_another = value.unit or term.anchor or any(map(unit_named, label.heading_words))
    return cue.anchor not in anchors and not (said.unit and counts_another)


def _holds(term: Term, cue: Term) -> float:
    """Of the bands that hold a number, such as "over 6" and "over 8" for 9, the one that starts nearest is meant."""
    point, band = _point(cue), term.value
    if isinstance(band, Code) and isinstance(cue.value, Code):
        return float(band == cue.value)
    if point is None or not isinstance(band, Interval):
        return float(point is not None and point.quantize(JUST_OVER * 10) == _point(term))
    edge = band.low if band.low is not None else band.high
    return 1 + NEARNESS / float(1 + abs(point - (edge or 0))) if band.contains(point) else 0


def _point(term: Term) -> Decimal | None:
    match term.value:
        case Number(total=total):
            return total if total.adjusted() < 15 else None
        case Code(key=key):
            return split_code(key)[1]
        case Interval(low=Decimal() as low, low_open=is_open):
            return low + JUST_OVER * is_open
        case Interval(high=Decimal() as high, high_open=is_open):
            return high - JUST_OVER * is_open
    return None


def conflicts(labels: Sequence[Label], cues: Cues, anchors: frozenset[str]) -> bool:
    """Whether the text names a grade, step or year, and the labels have only others: "step 9" against "Step 8"."""
    agrees: dict[str, bool] = {}
    for label in labels:
        for term in label.terms:
            for cue in cues.values if term.value is not None else ():
                if axis := _shared_axis(cue, term, label):
                    applies = (
                        (label.effective and cues.now)
                        or _in_force(label, cue)
                        or bool(_matches(cue, term, label, anchors))
                    )
                    agrees[axis] = agrees.get(axis, False) or bool(applies)
    return not all(agrees.values())


def _shared_axis(cue: Term, term: Term, label: Label) -> str:
    if cue.kind != term.kind or not label.names:
        return ""
    if term.kind == "number":
        return cue.anchor if _counts_the_same(cue, term, label) and label.origin in ("row", "column") else ""
    return "" if term.kind == "season" else term.kind


def _in_force(label: Label, cue: Term) -> bool:
    """A date in a row or a heading rules out only other years; an effective date, only earlier days."""
    if not isinstance(cue.value, DateSpan):
        return False
    if label.effective:
        return label.effective.first <= cue.value.last
    return any(span.year == cue.value.year for span in label.dates)
