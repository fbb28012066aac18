"""The one label matcher: how well some words fit the label of a row or a column."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from rag.tables.terms import OPPOSITES, Term, read_terms, span_of
from rag.text.values import Code, DateSpan, Interval, Number, as_number, unit_named
from rag.text.words import RANKS, is_plural, stems

EXACT, WITHIN, LIKELY, LOOSE = 1.0, 0.9, 0.8, 0.6
"""The same word or value; a figure in a band or a day in a month; initials, a typo or a synonym; an abbreviation."""
LONGEST_INITIALS = 7
SHORTEST_TYPO = 6
LONGEST_GUESSED = 120
"""Among the many words of a longer label, one is always like one of the question's."""
_DAYS_IN = {"day": Decimal(1), "week": Decimal(7), "month": Decimal("30.4375"), "year": Decimal("365.25")}
_OTHER_POST = frozenset(stems("assistant asst associate deputy dy vice senior sr junior jr chief"))
_VOWELS = frozenset("aeiou")
_Forms = dict[str, tuple[range, bool]]


@dataclass(frozen=True, slots=True)
class Fit:
    said: Mapping[int, float] = field(default_factory=dict)
    """The places in `Wording.terms` that the label accounts for, each with how well, up to `EXACT`."""
    coverage: float = 0.0
    """The share of the label that was said, from 0 to 1. What it has in brackets may go unsaid."""
    missing: tuple[Term, ...] = ()
    """The label's words and values that were not said."""
    whole: bool = False
    """Whether all of it outside brackets was said."""
    opposed: bool = False
    """Whether the label denies what was said, or takes its other side: "non-exempt" for "exempt"."""

    @property
    def score(self) -> float:
        """For choosing among labels: more of the words first, then more of the label. 0 where there is no fit."""
        return 0.0 if self.opposed else sum(self.said.values()) + self.coverage / 2


class Wording:
    """A question or a claim, ready to be tried against many labels. `synonyms` gives other stems for a word's stem."""

    def __init__(self, text: str | tuple[Term, ...], synonyms: Mapping[str, frozenset[str]] | None = None) -> None:
        self.terms = read_terms(text) if isinstance(text, str) else text
        self._short_forms = _short_forms(self.terms)
        self._compact = [(n, _compact(t)) for n, t in enumerate(self.terms) if not t.is_stop or t.text.isupper()]
        pairs = enumerate(pairwise(self.terms), 1)
        bare = ((place, a) for place, (a, b) in pairs if isinstance(b.value, Number) and not b.value.unit)
        self.counters = {place: term.stem for place, term in bare if not (term.is_stop or term.value)}
        """The word before each figure, by the figure's place: "step" for the 3 of "step 3"."""
        self._synonyms = synonyms or {}
        # Two terms are alike only if they start alike, share a stem, are synonyms or are both values.
        self._near: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for place, term in enumerate(self.terms):
            starts = {term.word[:1], *map(str.lower, term.letters)}
            for key in {*starts, "" if term.value else term.stem, *self._synonyms.get(term.stem, ())}:
                self._near[key].append((place, term))
        self._fits: dict[str, Fit] = {}
        self._likes: dict[tuple[object, ...], dict[int, float]] = {}

    @cached_property
    def counted(self) -> set[int]:
        """The places in `counters`, and those of the lists that they open: in "steps 1, 2 and 3", each is a step."""
        places = set(self.counters)
        for place, term in enumerate(self.terms):
            is_bare = isinstance(term.value, Number) and not term.value.unit
            if place - 1 in places and (is_bare or term.word in ("and", "or")):
                places.add(place)
        return places

    def fit(self, label: str) -> Fit:
        if label not in self._fits:
            self._fits[label] = self._fit(label)
        return self._fits[label]

    def best(self, labels: Sequence[str]) -> list[int]:
        """The places of the labels that fit best: several in a tie, and none if nothing fits."""
        scores = [self.fit(label).score for label in labels]
        top = max(scores, default=0)
        return [place for place, score in enumerate(scores) if score == top > 0]

    def _fit(self, label: str) -> Fit:
        terms, wanted, forms = _read_label(label)
        said: dict[int, float] = {}
        found: dict[int, float] = {}
        agrees: dict[int, bool] = {}
        pairs = sorted(self._pairs(terms, wanted, forms), key=lambda pair: -pair[2])
        for own, other, quality in pairs:
            if len(label) > LONGEST_GUESSED and quality < WITHIN:
                continue
            if (terms[other].value or quality == LOOSE) and quality < found.get(other, 0):
                continue  # "Over 8" is named by "over 8", and then not by "over 10" as well.
            said[own], found[other] = max(said.get(own, 0), quality), max(found.get(other, 0), quality)
            agrees[other] = agrees.get(other, False) or not _opposed(self.terms[own], terms[other])
        if not said:
            return Fit(missing=tuple(terms[place] for place in wanted))
        aside = {p for p in wanted if label.count("(", 0, terms[p].start) > label.count(")", 0, terms[p].start)}
        parts = [[place for place in wanted if place not in aside], wanted]
        coverage = max(sum(found.get(place, 0) for place in part) / len(part) for part in parts if part)
        missing = tuple(terms[place] for place in wanted if place not in found)
        if any(terms[p].stem in _OTHER_POST and p not in found and p + 1 in found for p in wanted):
            said = {own: min(quality, LIKELY) for own, quality in said.items()}  # A deputy warden is not the warden.
        whole = any(part and found.keys() >= set(part) for part in parts)
        return Fit(said, coverage, missing, whole, not all(agrees.values()))

    def _pairs(self, terms: Sequence[Term], wanted: list[int], forms: _Forms) -> Iterator[tuple[int, int, float]]:
        """Each place here, the place in the label that it matches, and how well."""
        for place in wanted:
            term = terms[place]
            for own, quality in self._like(term).items():
                in_order = bool(own and place) and self.terms[own - 1].stem == terms[place - 1].stem
                is_word = term.is_stop == self.terms[own].is_stop or quality == LIKELY
                if in_order or (is_word and not self._counts_other(own, terms, place)):
                    yield own, place, quality
            yield from self._whole_ranks(terms, place)
            run, joined = self._short_forms.get(_compact(term), (range(0), False))
            if joined or term.text.isupper():
                yield from ((own, place, EXACT if joined else LIKELY) for own in run)
        for own, word in self._compact:
            if word in forms:
                run, joined = forms[word]
                quality = EXACT if joined else LIKELY if self.terms[own].text[:2].isupper() or word[2:] else LOOSE
                yield from ((own, place, quality) for place in run if place in wanted)

    def _whole_ranks(self, terms: Sequence[Term], place: int) -> Iterator[tuple[int, int, float]]:
        """Both "Clerk 6" and "CL6" name each of their points, such as "Clerk 6.1" or "CL6.2"."""
        rank, _, point = terms[place].text.partition(".")
        for name in (
            each.word + rank for each in terms[max(place - 2, 0) : place] if len(point) == 1 and not each.value
        ):
            yield from ((own, place, WITHIN) for own in self._short_forms.get(name, (range(0), False))[0][-1:])
            yield from ((own, at, WITHIN) for own, word in self._compact if word == name for at in (place - 1, place))

    def _counts_other(self, own: int, terms: Sequence[Term], place: int) -> bool:
        """Whether a figure here is not the 3 of the label "Step 3": as in "grade 3 step 5" or "3 nights"."""
        said, rank = self.terms[own].value, terms[place].value
        if not (isinstance(said, Number | Interval) and isinstance(rank, Number | Interval)):
            return False
        if rank.unit or rank.currency:  # Level 9 is not "over 6 months".
            return isinstance(rank, Interval) and self.counters.get(own) in RANKS and self.terms[own].text.isdigit()
        if terms[place].is_ordinal and terms[place + 1 :] and self.terms[own].text.isdigit():
            # "3rd notch" is notch 3, and not year 3.
            return own in self.counters and all(term.stem != self.counters[own] for term in terms)
        is_rank = place and isinstance(rank, Number)
        # Bare figures in a label may be years or money, but are seldom days or miles.
        if said.unit not in ("", "year") or (is_rank and (said.unit or said.currency)):
            return not any(unit_named(term.text) == said.unit != "" for term in terms)
        if not is_rank or isinstance(terms[place - 1].value, Code):
            return False
        counter = terms[place - 1]
        # In "step 4 or 5", both are steps. The 2 of "step 4, with 2 children" counts the word after it.
        counts = own not in self.counters and any(is_plural(term.word) for term in self.terms[own + 1 : own + 2])
        mine = next((self.counters[each] for each in range(own, -1, -1) if each in self.counters and not counts), "")
        # In "each step of grade 5", the steps are spoken of, and the 5 is not one of them.
        is_counted = own in self.counters and not (isinstance(said, Number) and said.ordinal)
        spoken = (term.stem for term in self.terms) if is_counted else self.counters.values()
        if (is_spoken := counter.stem in spoken) or counter.is_stop or counter.value or counter.stem == mine:
            return is_spoken and counter.stem != mine
        # Nor is the 3 of "year 3" that of "Table 3: Year 2". And "Baker 2" is no "Cook 2", though it may be "Step 2".
        has_its_own = any(a.stem == mine and b.value for a, b in pairwise(terms))
        is_a_name = own in self.counters and self.terms[own - 1].text.istitle() and counter.word not in RANKS
        return has_its_own or (is_a_name and not any(self._like(term).get(own - 1) for term in terms))

    def _like(self, term: Term) -> dict[int, float]:
        key = term.text, term.stem, term.value
        if key not in self._likes:
            near = [*self._near[term.word[:1]], *self._near["" if term.value else term.stem]]
            qualities = {place: self._alike(own, term) for place, own in sorted(dict(near).items())}
            self._likes[key] = {place: quality for place, quality in qualities.items() if quality}
        return self._likes[key]

    def _alike(self, own: Term, other: Term) -> float:
        if other.text in own.letters:
            return WITHIN
        if own.value or other.value:
            return _values_alike(own, other)
        one, two = own.word, other.word
        short, long = sorted((own.stem, other.stem), key=len)
        if one == two or short == long != "" or (short[2:] and long == f"{short}i"):  # "expire", "expiry"
            return EXACT
        if other.stem in self._synonyms.get(own.stem, ()):
            return EXACT if one.startswith(two) or two.startswith(one) else LIKELY
        if one[:1] != two[:1] or own.is_stop:
            return 0
        if _is_typo(one, two):
            return LIKELY
        return LOOSE if abbreviates(own, two) or abbreviates(other, one) else 0


@lru_cache(maxsize=4096)
def _read_label(label: str) -> tuple[tuple[Term, ...], list[int], _Forms]:
    """Its terms, the places of those that must be said, and its short forms."""
    terms = read_terms(label)
    wanted = [place for place, term in enumerate(terms) if not term.is_stop] or list(range(len(terms)))
    return terms, wanted, _short_forms(terms[: 2 * LONGEST_INITIALS])


def _opposed(own: Term, other: Term) -> bool:
    return own.denied != other.denied or (bool(own.side) and OPPOSITES[own.side] == other.side)


def _compact(term: Term) -> str:
    return term.value.key.lower() if isinstance(term.value, Code) else term.word


def _short_forms(terms: Sequence[Term]) -> _Forms:
    """One-word spellings of runs of words, each with its run and whether it is only the words joined."""
    forms: _Forms = {}
    in_capitals = all(term.text.isupper() or term.value for term in terms)
    for start, first in enumerate(terms):
        if first.is_stop or first.value:
            continue
        every = main = first.word if first.text.isupper() and not (in_capitals and first.text[3:]) else first.word[0]
        for end, term in enumerate(terms[start + 1 : start + LONGEST_INITIALS], start + 2):
            run = range(start, end)
            if len(run) == 2 and term.word != "s":
                forms[first.word + term.word] = run, True
            if term.value or term.word[0].isdigit():
                if term.word[0].isdigit():  # "G5" is grade 5, but "III" is not Inspector II.
                    forms.setdefault(every + term.word, (run, False))
                break
            # After a small word, another or a name starts something new: "cover in Oregon" is no CO.
            is_name = first.text.islower() and term.text.istitle()
            if terms[end - 2].is_stop and (term.is_stop or is_name) and term.word != "the":
                break
            every += term.word[0]
            if not term.is_stop:
                main += term.word[0]
                forms.setdefault(every, (run, False))
                forms.setdefault(main, (run, False))
            elif every[2:]:
                forms.setdefault(every, (run, False))
    return forms


def _is_typo(one: str, two: str) -> bool:
    """One letter dropped, two swapped, or a vowel changed. Other changes make other words: Iceland, Ireland."""
    short, long = sorted((one, two), key=len)
    at = next((n for n, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(long) < SHORTEST_TYPO or at == len(short):
        return False
    changed = [vowel + long[at + 1 :] for vowel in _VOWELS if long[at] in _VOWELS and long[at + 1 :]]
    return short[at:] in (long[at + 1 :], long[at : at + 2][::-1] + long[at + 2 :], *changed)


def abbreviates(short: Term, word: str) -> bool:
    """As "exec", "mgr", "dept" and "TX" do."""
    letters = short.word if len(short.word) <= 2 else short.word.removesuffix("s")
    if len(letters) == 1:
        return short.text.isupper() and not short.is_stop and len(word) > 3
    if not 2 <= len(letters) <= min(5, len(word) - 2):
        return False
    if word.startswith(letters) and len(letters) > 2:
        return len(word) - len(letters) > 2
    rest = iter(word)
    in_capitals = short.text.isupper() and len(letters) == 2
    vowels = _VOWELS & set(letters[2:] if word.startswith(letters[:2]) and len(letters) == 4 else letters[1:])
    squeezed = (letters[-1] == word.removesuffix("s")[-1] or letters[:3] == word[:3]) and not vowels and not letters[4:]
    return (in_capitals or squeezed) and all(letter in rest for letter in letters)


def _values_alike(own: Term, other: Term) -> float:
    said, label = own.value, other.value
    if said is None or label is None or own.word == other.word:
        return float(own.word == other.word)
    if isinstance(said, DateSpan) and isinstance(label, DateSpan):
        if (said, own.until) == (label, other.until):
            return EXACT
        comparable = (said.year and label.year) or all(each.month or each.quarter for each in (said, label))
        is_coarser = (said.month or said.quarter) and not (own.until or other.until or label.month or label.quarter)
        return (LOOSE * (not said.quarter) if is_coarser else WITHIN) if comparable and dates_meet(own, other) else 0
    if isinstance(said, DateSpan) and isinstance(label, Interval) and (label.high or label.low or 0) < 100:
        return 0  # A year is not "over 8".
    said, label = as_number(said) or said, as_number(label) or label
    if not isinstance(said, Number | Interval) or not isinstance(label, Number | Interval):
        return float(said == label)
    if isinstance(said, Interval) and own.word.startswith("after") and said.low is not None:
        return amounts_alike(said, label) or amounts_alike(Number(said.low, said.unit, said.currency), label)
    if isinstance(said, Number) and isinstance(label, Interval) and other.word.startswith("after") and label.low:
        return amounts_alike(said, Number(label.low, label.unit, label.currency)) or amounts_alike(said, label)
    is_other_form = isinstance(said, Number) and isinstance(label, Number) and said.ordinal != label.ordinal
    return min(amounts_alike(said, label), WITHIN if is_other_form else EXACT)


def amounts_alike(said: Number | Interval, label: Number | Interval) -> float:
    """`EXACT` for the same figure or band, `WITHIN` for a figure in the label's band, else 0."""
    factor = Decimal(1)
    if said.unit in _DAYS_IN and label.unit in _DAYS_IN:
        factor = _DAYS_IN[said.unit] / _DAYS_IN[label.unit]
    elif len({mark for each in (said, label) if (mark := each.currency or each.unit.split(" ")[-1])}) > 1:
        return 0
    if isinstance(said, Number):
        amount = round(said.total * factor, 9)
        return float(amount == label.total) if isinstance(label, Number) else WITHIN * label.contains(amount)
    low, high = (None if end is None else round(end * factor, 9) for end in (said.low, said.high))
    if isinstance(label, Number):
        is_alike = label.unit != "%" or said.unit == "%"
        return WITHIN * (is_alike and replace(said, low=low, high=high).contains(label.total))
    if (low, high) == (label.low, label.high):
        return EXACT
    ends = (Decimal(0) if low is None else low, Decimal("Infinity") if high is None else high)
    return WITHIN * all(map(label.contains, ends))


def dates_meet(one: Term, two: Term) -> bool:
    """Whether two dates or ranges of dates share a day. One with no year is taken in every year."""
    if any(isinstance(term.value, DateSpan) and term.value.month for term in (one, two)):
        one, two = one.fiscal, two.fiscal
    year = max(span_of(term, 1900)[0].year for term in (one, two))
    pairs = ((span_of(one, year + a), span_of(two, year + b)) for a in (0, -1) for b in (0, -1))
    # Two years that start in different months are the same one only if they share a good part of it.
    return any((min(b, d) - max(a, c)).days >= 120 * (min(b - a, d - c).days > 360) for (a, b), (c, d) in pairs)
