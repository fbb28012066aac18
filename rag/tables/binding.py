"""Which terms of a question each label of a table explains."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from rag.retrieval.words import stem, stems
from rag.tables.english import PERSON, Cue
from rag.tables.labels import Column, Kind, Label
from rag.tables.matching import EXACT, LIKELY, WEAK, aims_at, match_value
from rag.tables.query import Query
from rag.tables.sheets import Fact, Sheet
from rag.tables.terms import Term
from rag.tables.values import Interval

PARTIAL = 0.5
"""The credit for a word in a label of which nothing else is said. A label said in full earns 1."""
ALIAS = 0.6
"""How much of a label is said by saying what it has in brackets."""
PHRASE_BONUS = 0.08
DESCRIBING_SHARE, SECTION_SHARE = 0.9, 0.78
"""A cell that only describes its row, or a sub-heading above it, counts for less than its name."""
ECHO_SHARE = 0.6
"""For a word said twice, the saying that is further from the rest of the label."""
ALIKE_CREDIT = 0.05
OWN_MONTH = 0.97
OTHER_DATE = 0.05
"""A rate is for the first of a question's dates by which it had come, and hardly for a later one."""
HEADING_CREDIT, SCOPE_CREDIT, NEARBY_CREDIT, KIND_CREDIT = 0.6, 0.5, 0.3, 0.7
CAPTION_BONUS = 0.15
"""For a caption said in full."""
LONG_LABEL_TERMS = 25

_KIND_WORDS: dict[Kind, str] = {
    "phone": "phone telephone call ring contact reach line",
    "email": "email mail contact reach",
    "link": "website link url",
    "date": "when date day",
}

Credit = dict[int, float]
"""How well each of a question's terms is explained, by its index."""


@dataclass(eq=False)
class Match:
    label: Label
    hits: Credit
    """How well each term is matched by the label's own terms."""
    complete: float
    """How much of the label the question says."""
    credit: Credit = field(default_factory=dict)


def merge(credits: Iterable[Credit]) -> Credit:
    merged: Credit = {}
    for credit in credits:
        for index, share in credit.items():
            if share > merged.get(index, 0.0):
                merged[index] = share
    return merged


class Binding:
    """One question against one sheet."""

    def __init__(self, query: Query, sheet: Sheet, nearby: frozenset[str]) -> None:
        self.query, self.sheet = query, sheet
        dated = any(query.terms[index].kind in ("year", "season") for index in query.values)
        labels = [*sheet.column_labels, *sheet.row_labels_with(query.words, dated), *sheet.scope]
        self._passed = self._passed_bands(labels)
        self.matches = {label: match for label in labels if (match := self._match(label))}
        self.scope = merge([self._nearby(nearby), *(self._scope_credit(label) for label in sheet.scope)])
        """What every cell of the sheet explains."""
        self.columns = [
            merge([self._kind_credit(column), *(match.credit for match in self.of(column.labels))])
            for column in sheet.columns
        ]
        self._strays: dict[Label, bool] = {}

    def of(self, labels: Iterable[Label]) -> list[Match]:
        return [self.matches[label] for label in labels if label in self.matches]

    def hits(self, label: Label) -> Credit:
        return self.matches[label].hits if label in self.matches else {}

    def own(self, fact: Fact) -> Credit:
        """What a cell's row and column explain."""
        row = [match.credit for match in self.beside(self.of(self.sheet.labels_of(fact.row)), fact.column)]
        return merge([*row, self.columns[fact.column], self.ends(fact.row).get(fact.column, {})])

    def beside(self, matches: Iterable[Match], column: int) -> list[Match]:
        """Of a row's matches, those that place its cell in a column. A cell does not name itself, but by its month."""
        kept = []
        for match in matches:
            if column in (match.label.axis, self.sheet.columns[match.label.axis].until):
                if dated := self._own_month(match):
                    kept.append(Match(match.label, dated, 1.0, dated))
            elif match.complete >= 1 or match.label.effective or self._adds_to(match, self.columns[column]):
                kept.append(match)
        return kept

    @staticmethod
    def _adds_to(match: Match, column: Credit) -> bool:
        """A word that the column explains does not also pick a row, unless it is better said of the row's name."""
        if match.label.names:
            return any(share > column.get(index, 0.0) - ALIKE_CREDIT for index, share in match.credit.items())
        return not match.hits.keys() <= column.keys()

    def _own_month(self, match: Match) -> Credit:
        """ "Pay dates in March" are those that fall in March; those "for March" may be its pay period's."""
        if (
            self.sheet.columns[match.label.axis].kind != "date"
            or match.label.names
            or self.sheet.columns[match.label.axis].until
        ):
            return {}
        share = OWN_MONTH if self.query.says("in|during|this|next") else LIKELY
        terms = ((index, self.query.terms[index]) for index in match.hits)
        return {index: share for index, term in terms if term.value and term.whole and not term.whole.day}

    def ends(self, row: int) -> dict[int, Credit]:
        """By column: "top step" and "starting salary" name the ends of a row of numbered steps."""
        cues = self.query.cues
        if not self.sheet.steps or (Cue.LOWEST not in cues and Cue.HIGHEST not in cues):
            return {}
        facts = (Fact(self.sheet, row, column.index) for column in self.sheet.steps)
        ranked = sorted((number.total, fact.column) for fact in facts if (number := fact.number))
        places = {Cue.LOWEST: ranked[:1], Cue.HIGHEST: ranked[-1:]}
        return {column: dict.fromkeys(cues[cue], LIKELY) for cue in places if cue in cues for _, column in places[cue]}

    def strays(self, fact: Fact) -> list[Label]:
        """Its labels that are not the ones that the question names on their axes."""
        at_an_end = fact.column in self.ends(fact.row)
        labels = [label for label in self.placing(fact) if not (at_an_end and label.origin == "column")]
        return [
            label for label in labels if self._is_stray(label) and not (label.effective and Cue.NEXT in self.query.cues)
        ]

    def _is_stray(self, label: Label) -> bool:
        """Whether the question names a place on the label's axis, and it is not this one."""
        if label not in self._strays:
            hits = self.hits(label)
            aimed = [index for index in self.query.values if aims_at(self.query.terms[index], label)]
            asked = [index for index in aimed if index in self.query.asked]
            self._strays[label] = bool(asked) and not any(index in hits for index in aimed)
        return self._strays[label]

    def placing(self, fact: Fact) -> list[Label]:
        """A cell's labels, and those of its table that say something that they do not."""
        labels = fact.labels
        kinds = {kind for label in labels for kind in label.kinds} - {"number"}
        for label in self.sheet.scope:
            telling = label.kinds - kinds - {"season"}
            if telling and label.origin != "prose":
                labels.append(label)
                kinds |= label.kinds - {"number"}
        return labels

    def _passed_bands(self, labels: Sequence[Label]) -> set[tuple[Label, int]]:
        """Nine years is over 2, over 6 and over 8; only the tightest band on an axis is meant."""
        ladders: dict[tuple[str, int, int], list[tuple[tuple[bool, bool, Decimal], Label]]] = defaultdict(list)
        for label in labels if any(self.query.terms[index].kind == "number" for index in self.query.values) else ():
            for term in label.terms:
                for index in self.query.values if isinstance(band := term.value, Interval) else ():
                    if quality := self._match_value(index, term, label):
                        assert isinstance(band, Interval)
                        closed = band.high is not None
                        bound = (
                            Decimal(0) if closed and band.low is not None else band.low or -(band.high or Decimal(0))
                        )
                        ladders[label.origin, label.axis, index].append(((quality == EXACT, closed, bound), label))
        passed = set()
        units = {(origin, axis, self.query.terms[index].anchor) for origin, axis, index in ladders}
        for (origin, axis, index), ladder in ladders.items():
            best = max(rank for rank, _ in ladder)
            # Beside "6 years", "3 months" is not a length of service.
            if self.query.terms[index].anchor == "month" and (origin, axis, "year") in units:
                passed |= {(label, index) for _, label in ladder}
            passed |= {(label, index) for rank, label in ladder if rank < best}
        return passed

    def _match_value(self, index: int, term: Term, label: Label) -> float:
        return match_value(self.query.terms[index], term, label, self.sheet, self.query.today)

    def _match(self, label: Label) -> Match | None:
        if label.plain and not self.query.may_mean(label.words, label.short_forms):
            return None
        found = [self._hits(term, label) for term in label.terms]
        self._add_short_forms(label, found)
        if label.effective and sum(bool(hits) for term, hits in zip(label.terms, found, strict=True) if term.key) < 2:
            # One stray word must not bring back a rate that has been replaced.
            scoped = label.origin not in ("row", "column")
            found = [hits if term.value or scoped else {} for term, hits in zip(label.terms, found, strict=True)]
        if not (hits := merge(found)):
            return None
        said = sum(term.weight * _saying(term, hit) for term, hit in zip(label.terms, found, strict=True) if hit)
        # A date that the question leaves out is not a qualifier that it failed to say.
        whole = sum(term.weight for term, hit in zip(label.terms, found, strict=True) if hit or term.kind != "year")
        match = Match(label, hits, said / (whole or 1.0))
        asides = [hit for term, hit in zip(label.terms, found, strict=True) if term.aside and term.weight]
        if asides and all(asides):
            match.complete = max(match.complete, ALIAS)
        share = PARTIAL + (1 - PARTIAL) * match.complete
        phrased = _in_phrases(found)
        echoes = _echoes(found, phrased)
        standing = SECTION_SHARE if label.origin == "section" else 1.0 if label.names else DESCRIBING_SHARE
        standing *= min(1.0, LONG_LABEL_TERMS / len(label.terms)) ** 0.3
        for index, quality in hits.items():
            term = self.query.terms[index]
            if term.whole and (label.effective or label.origin == "section"):
                match.credit[index] = quality
            else:
                bonus = PHRASE_BONUS * (index in phrased) * (1 - match.complete)
                match.credit[index] = quality * (share + bonus) * standing * (ECHO_SHARE if index in echoes else 1.0)
            if term.value and term.anchor in label.heading_words and self.query.terms[index - 1].key == term.anchor:
                match.credit[index - 1] = match.credit[index]
        if label.origin == "row" and match.complete >= PARTIAL:
            heading = merge(self.query.meaning(word) for word in self.sheet.columns[label.axis].words)
            match.credit = merge([match.credit, {index: HEADING_CREDIT * share for index, share in heading.items()}])
        return match

    def _hits(self, term: Term, label: Label) -> Credit:
        if term.value:
            return self._value_hits(term, label)
        if len(term.key) == 1:
            return {
                index: EXACT for index in self.query.letters if self.query.terms[index].key == term.key and term.weight
            }
        hits = self.query.meaning(term.key) if term.weight else {}
        if hits and label.origin == "row" and self.sheet.columns[label.axis] in self.sheet.people:
            return {index: quality for index, quality in hits.items() if quality == EXACT}  # Mr Price is not a fee
        return hits

    def _value_hits(self, term: Term, label: Label) -> Credit:
        hits = {
            index: quality
            for index in (*self.query.values, *self.query.letters)
            if (label, index) not in self._passed and (quality := self._match_value(index, term, label))
        }
        ends = {index: whole.last for index in hits if (whole := self.query.terms[index].whole) and whole.year}
        if ends and label.effective:
            return hits | {index: OTHER_DATE for index, end in ends.items() if end > min(ends.values())}
        # "As of" dates the whole table, not a row that happens to hold that date.
        return {} if ends and not label.names and self.query.as_of else hits

    def _add_short_forms(self, label: Label, found: list[Credit]) -> None:
        for index, word in self.query.abbreviations:
            for place in label.short_forms.get(word, ()):
                found[place] = merge([found[place], {index: LIKELY}])
        for place, term in enumerate(label.terms):
            word = term.text.removesuffix("s")
            run = self.query.short_forms.get(word.lower() if word.isupper() else term.key, ())
            if run and (len(run) == 2 or word.isupper()):
                found[place] = merge([found[place], dict.fromkeys(run, LIKELY)])

    def _scope_credit(self, label: Label) -> Credit:
        credit: Credit = {}
        for index, quality in self.hits(label).items():
            term = self.query.terms[index]
            placed = term.value or (term.whole and label.effective)
            if placed and label.origin != "prose" and not any(aims_at(term, own) for own in self.sheet.axis_labels):
                credit[index] = quality
            elif term.value:
                credit[index] = quality * NEARBY_CREDIT
            else:
                said = self.matches[label].complete if label is self.sheet.heading else 0.0
                credit[index] = quality * (SCOPE_CREDIT + CAPTION_BONUS * said**2)
        return credit

    def _nearby(self, words: frozenset[str]) -> Credit:
        """Words of the prose around the table, and the names of the axis that its rows are on."""
        axis = {word for column in self.sheet.columns if column.names for word in column.words}
        return {
            index: NEARBY_CREDIT
            for index, term in enumerate(self.query.terms)
            if term.weight and (term.key in words or term.key in axis)
        }

    def _kind_credit(self, column: Column) -> Credit:
        """A column answers to what it holds, whatever its header says."""
        words = dict.fromkeys(stems(_KIND_WORDS.get(column.kind, "")), KIND_CREDIT)
        if column.kind == "phone":
            words = {} if re.search(r"(?i)\bfax", column.name) else words | {stem("number"): EXACT}
        if column.kind == "text" and PERSON.search(column.name):
            words |= dict.fromkeys(stems("who whose name everyone everybody"), KIND_CREDIT)
        elif column.kind == "text" and column.names:
            words["who"] = WEAK
        return {index: words[term.key] for index, term in enumerate(self.query.terms) if term.key in words}


def _saying(term: Term, hits: Credit) -> float:
    return 1.0 if term.value else max(hits.values())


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
