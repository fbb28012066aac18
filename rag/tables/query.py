"""A question as the terms to bind and the operations that it cues."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property

from rapidfuzz.distance import OSA

from rag.answers import Question
from rag.retrieval.thesaurus import everyday
from rag.tables.english import CUES, HALF_YEAR, NOW, PHRASES, RELATIVE, Cue, alike
from rag.tables.index import keys
from rag.tables.terms import LIGHT_WEIGHT, VALUE_WEIGHT, Term, join_date_range, read_terms, short_forms
from rag.text.values import DateSpan, Interval, Number, unit_named
from rag.text.words import fold, stem, stems

ALIKE, LOOSE = 0.75, 0.6
"""How well a word is matched by a close synonym, and by a loose one or an abbreviation."""
SHORTEST_ABBREVIATION, SHORTEST_MISSPELLING = 4, 8
BACKGROUND_SHARE = 0.3
"""The weight of a word from another part of the message."""
DATE_WEIGHT = 0.8
"""Most tables have dates, so one says less than a word about which table is meant."""
FAINT_WEIGHT = 0.1
"""Of "I", which picks "Employee pays" over "Employer pays" and nothing more."""
LONGEST_QUESTION = 500
LONGEST_PHRASE = 3

_ASKING_WORDS = ("when", "who", "whose", stem("everyone"))
_EVENT = re.compile(r"\b(?:after|before|following) (?:the|my|this|next) (?:\w+ ){0,3}$", re.IGNORECASE)
_ONESELF = ("i", "we")


class Query:
    def __init__(self, question: Question) -> None:
        self.text, self.today = question.text[:LONGEST_QUESTION], question.today
        self._spans = {cue: [match.span() for match in pattern.finditer(self.text)] for cue, pattern in CUES.items()}
        # "After the May rise" names a date, and asks for no difference.
        self._spans[Cue.CHANGE] = [span for span in self._spans[Cue.CHANGE] if not _EVENT.search(self.text, 0, span[0])]
        self.terms = self._read()
        self.asked = range(len(self.terms))
        """The terms of the question itself; those of its background follow."""
        self.terms += self._background(question.background[:LONGEST_QUESTION])
        self.cues = {cue: indexes for cue in Cue if (indexes := self._terms_in(self._spans[cue]))}
        """The terms that spell each cue."""
        self.now = [index for index, term in enumerate(self.terms) if term.whole and not term.value]
        """Terms that mean today. A question with no date has one that weighs nothing."""
        self.values = [index for index, term in enumerate(self.terms) if term.value or term.whole]
        self.letters = [index for index, term in enumerate(self.terms) if len(term.text) == 1 and term.text.isalpha()]
        self.as_of = self.says("as of|as at")
        self.has_range = any(term.until for term in self.terms)
        self.short_forms = short_forms(self.terms)
        self._meanings = self._read_meanings()
        self._known: dict[str, dict[int, float]] = {}

    def _read(self) -> list[Term]:
        terms = list(self._with_relative_dates(read_terms(self.text)))
        if not self._spans[Cue.CHANGE]:
            terms = join_date_range(self.text, terms)
        terms = [part for term in terms for part in _split_date(term)]
        dates = len({term.whole for term in terms if term.whole})
        # In "current assets in 2024" the word is a label's; in "from 2020 to now" it is a date.
        now = list(NOW.finditer(self.text)) if dates == 0 or (dates == 1 and self._spans[Cue.CHANGE]) else []
        now = [match for match in now if dates or match[0].lower() != "since"]
        for before, term in zip([None, *terms], terms, strict=False):
            if term.key in _ASKING_WORDS or (term.key == stem("number") and not self.says("(?:the|total) number of")):
                term.weight = 2 * LIGHT_WEIGHT
            elif before and before.key == "all" and isinstance(term.value, Number):
                term.value, term.weight = None, 0.0  # "all 8 steps" names no step
            elif term.key == "total" and re.match(r" (?:number|amount|value) of", self.text[term.end :]):
                term.weight = 2 * LIGHT_WEIGHT
            elif term.key in _ONESELF:
                term.weight = FAINT_WEIGHT
            elif before and before.key in ("per", "a", "an", "each") and unit_named(term.text):
                term.weight = 1.0
            if any(match.start() <= term.start and term.end == match.end() for match in now):
                term.whole, term.weight = DateSpan.of(self.today), 1.0
        if not any(term.whole for term in terms) and not self._spans[Cue.HISTORY]:
            terms.append(Term("", len(self.text), len(self.text), weight=0.0, whole=DateSpan.of(self.today)))
        return terms

    def _with_relative_dates(self, terms: list[Term]) -> Iterator[Term]:
        # Beside a stated year, "the previous year" counts from that one, and a change takes it anyway.
        stated = any(term.kind == "year" for term in terms)
        relative = [match for match in RELATIVE.finditer(self.text) if not stated or match[1].lower() == "this"]
        for half in HALF_YEAR.finditer(self.text):
            year, start = int(half[2] or self.today.year), 1 if half[1].lower() in ("first", "1st") else 7
            months = Term(half[0], *half.span(), value=DateSpan(year, start), until=DateSpan(year, start + 5))
            terms = sorted(
                [months, *(term for term in terms if not half.start() <= term.start < half.end())],
                key=lambda term: term.start,
            )
        for term in terms:
            match = next((match for match in relative if match.start() <= term.start < match.end()), None)
            if not match:
                yield term
            elif term.start == match.start():
                span = _relative(match[1].lower(), match[2].lower(), self.today)
                yield Term(match[0], *match.span(), value=span, weight=VALUE_WEIGHT)

    def _background(self, text: str) -> list[Term]:
        """Its names and codes, where the question has none of their kind."""
        kinds = {(term.kind, term.anchor) for term in self.terms}
        end = len(self.text)
        return [
            replace(term, start=end, end=end, weight=term.weight * BACKGROUND_SHARE)
            for term in read_terms(text)
            if not isinstance(term.value, DateSpan) and (not term.value or (term.kind, term.anchor) not in kinds)
        ]

    def _terms_in(self, spans: list[tuple[int, int]]) -> list[int]:
        return [
            index
            for index in self.asked
            if not self.terms[index].value and any(start <= self.terms[index].start < end for start, end in spans)
        ]

    def _read_meanings(self) -> dict[str, dict[int, float]]:
        """For each stem that a label might use, the terms that it would match and how well."""
        meanings: dict[str, dict[int, float]] = defaultdict(dict)
        for length in range(1, LONGEST_PHRASE + 1):
            for index in range(len(self.terms) - length + 1):
                phrase = " ".join(term.key for term in self.terms[index : index + length])
                for other in everyday().get(phrase, ()):
                    for word in stems(other):
                        meanings[word].update(dict.fromkeys(range(index, index + length), LOOSE / len(stems(other))))
                for word in stems(PHRASES.get(phrase, "")):
                    meanings[word].update(dict.fromkeys(range(index, index + length), ALIKE))
        for index, term in enumerate(self.terms):
            if isinstance(term.value, Number | Interval) or not term.key:
                continue
            for word in alike().get(term.key, ()) if term.weight else ():
                meanings[word][index] = ALIKE
            meanings[term.key][index] = 1.0
        return dict(meanings)

    def meaning(self, word: str) -> dict[int, float]:
        """The terms that a label's stem matches, and how well."""
        if word not in self._known:
            clipped = {index: LOOSE for index, term in enumerate(self.terms) if term.weight and _resembles(term, word)}
            self._known[word] = clipped | self._meanings.get(word, {})
        return self._known[word]

    @cached_property
    def words(self) -> set[str]:
        """Every stem by which an index may hold a label that matches."""
        return {
            *self._meanings,
            *self.short_forms,
            *(key for term in self.terms if term.weight for key in keys(term.text)),
        }

    @cached_property
    def abbreviations(self) -> list[tuple[int, str]]:
        """Each term with the one-word spellings of the runs of words that it may stand for."""
        forms = []
        for index, term in enumerate(self.terms):
            if term.weight >= 1 and term.key:
                word = term.text.removesuffix("s")
                phrases = [other for other in everyday().get(term.key, ()) if other.count(" ") == 1]
                spellings = [
                    word.lower() if word.isupper() else term.key,
                    *(stem(two.replace(" ", "")) for two in phrases),
                ]
                if term.key == "pay" and self.says("when|what (?:date|day)"):
                    spellings += stems("payday paydate checkdate")
                forms += [(index, spelling) for spelling in spellings]
        return forms

    def may_mean(self, words: frozenset[str], short_forms: Collection[str]) -> bool:
        """A quick test that a label of plain words is worth comparing."""
        if any(map(self.meaning, words)) or not words.isdisjoint(self.short_forms):
            return True
        return any(word in short_forms for _, word in self.abbreviations)

    def cued(self, *cues: Cue) -> list[int]:
        return [index for cue in cues for index in self.cues.get(cue, ())]

    def says(self, words: str) -> bool:
        """Whether a pattern matches whole words of the question."""
        return re.search(rf"\b(?:{words})\b", self.text, re.IGNORECASE) is not None

    def quantities(self) -> Iterator[tuple[int, Number, str]]:
        """Each amount of something that a rate could multiply, with the stem of what it counts."""
        for index in self.asked:
            number = self.terms[index].value
            if isinstance(number, Interval) and number.low and re.match("(?i)after|over", self.terms[index].text):
                number = Number(number.low, number.unit, number.currency)
            if not isinstance(number, Number) or number.ordinal or number.currency or number.unit == "%":
                continue
            if number.unit == "year" and not self.says(r"(?:in|over|after) (?:the next )?\w+ y(?:ea)?rs"):
                continue  # Years are a length of service far more often than a multiplier.
            following = [other.key for other in self.terms[index + 1 : index + 2] if other.weight]
            if number.amount not in (0, 1) and (unit := stem(number.unit) if number.unit else "".join(following)):
                yield index, number, unit


def _resembles(term: Term, word: str) -> bool:
    """Whether one is a clipping of the other, or a slip of one letter."""
    shorter = min(len(word), len(term.key))
    if shorter >= SHORTEST_MISSPELLING and word[0] == term.key[0] and OSA.distance(word, term.key, score_cutoff=1) == 1:
        return True
    return shorter >= SHORTEST_ABBREVIATION and (word.startswith(fold(term.text)) or term.key.startswith(word))


def _relative(which: str, unit: str, today: date) -> DateSpan:
    step = {"this": 0, "next": 1}.get(which, -1)
    if unit == "year":
        return DateSpan(today.year + step)
    year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
    return DateSpan(year, month + 1)


def _split_date(term: Term) -> list[Term]:
    """A table may give the year in its rows and the quarter in its columns."""
    span = term.value
    if not isinstance(span, DateSpan):
        return [term]
    term = replace(term, whole=span, weight=DATE_WEIGHT)
    if term.until or not span.year or not (span.month or span.quarter):
        return [term]
    return [replace(term, value=replace(span, year=None)), replace(term, value=DateSpan(span.year))]
