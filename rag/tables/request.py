"""What a question asks of a table: its terms, and the words among them that call for an operation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from rag.question.ask import Ask
from rag.tables.match import Wording
from rag.tables.terms import Term, read_terms, span_of, straddling
from rag.text.values import CURRENCY_NAMES, PERIODS, DateSpan, Interval, Number, parse_value
from rag.text.words import RANKS, is_plural, stem, stems, word_set

CUES = {
    "sum": "total sum altogether combined plus together added",
    "average": "average mean avg midpoint",
    "max": "highest most largest biggest greatest longest top max maximum peak",
    "min": "lowest least smallest cheapest shortest fewest bottom min minimum starting",
    "difference": "difference gap change increase decrease rise grow grew minus jump bump",
    "more": "more less higher lower raise save cheaper",
    "percent": "% percent percentage proportion",
    "list": "list all every each per which",
    "now": "current currently now today latest",
    "next": "next upcoming",
}
CHANGES = frozenset(("difference", "more"))
_CUE_OF = {stem(word): cue for cue, words in CUES.items() for word in words.split()}
# A sentence encoder cannot stand in for this list: it finds "junior" as near to "senior" as any synonym.
_SAME = """pay salary wage earn make, annual annually yearly year yr annum, monthly month, weekly week, daily day,
    hourly hour hr, nightly night, max maximum top highest high peak, min minimum bottom lowest low start entry,
    phone telephone tel call ring number extension ext, hotel lodging accommodation room, meal food ie, cell mobile,
    spouse wife husband partner, child kid, employee staff worker people, individual single, deadline cutoff due,
    cost expense spend price, approve approval authorize authorization, percent percentage, start begin beg first,
    change increase decrease rise variance, end last, city town place location destination,
    job title position role designation"""
_GROUPS = [frozenset(stems(group)) for group in _SAME.split(",")]
SYNONYMS = {word: group.union(*(it for it in _GROUPS if word in it)) for group in _GROUPS for word in group}
SYNONYMS |= dict.fromkeys(("i", "my", "me"), frozenset(stems("employee ee")))  # As against the employer's share.
SYNONYMS |= dict.fromkeys(stems("pay payday paycheck"), SYNONYMS["pay"] | set(stems("payday paycheck check")))
MEASURES = frozenset(map(stem, word_set("rate cost price pay salary earn make limit cap allowance claim spend")))
_FILLERS = """amount value figure number date name table row column year day across find regular standard individual
    scale range chart grid whole full fte basic gross actual staff employee people premium kind type money step cell
    contact reach call ring email phone handle"""
LIGHT = MEASURES | frozenset(map(stem, [*_FILLERS.split(), *CURRENCY_NAMES]))
"""Words that a question about almost any table may have, and that limit nothing when no label has them."""
PER_PERIOD = frozenset(map(stem, PERIODS.keys() - {"diem", "nightly"}))
_MORE = {"much": word_set("more less extra higher lower bigger smaller larger greater longer shorter cheaper")}
_MORE |= dict.fromkeys(("go", "goes", "went", "gone"), word_set("up down")) | {"up": word_set("from")}
VALUE_WEIGHT, LIGHT_WEIGHT = 1.5, 0.5
NEAR_YEARS, MOST_COUNTED = 5, 20


class Request:
    def __init__(self, ask: Ask, day_first: bool | None = None) -> None:
        self.ask = ask
        self.terms = terms = _terms_of(ask, day_first)
        self.wording = Wording(terms, SYNONYMS)
        self.words = [term.word for term in terms]
        self.cues = _cues_in(terms)
        self.light = {place for place, term in enumerate(terms) if term.stem in LIGHT} | self.cues.keys()
        self.light |= {place for place, word in enumerate(self.words[:-1], 1) if word == "how"}
        # In "after the 3% rise", the rise says when, and is not asked for.
        events = {p for p, cue in self.cues.items() if cue in CHANGES and terms[p].side in ("before", "after")}
        self.cues = {place: cue for place, cue in self.cues.items() if place not in events}
        self.follows_a_rise = any(terms[place].side == "after" for place in events)
        times = Counter(term.stem for term in terms)
        self.dates = [place for place, term in enumerate(terms) if isinstance(term.value, DateSpan)]
        self.weights = [0.1 if term.is_stop else 1 / times[term.stem] for term in terms]
        for place, term in enumerate(terms):
            if term.value and place not in self.dates:
                self.weights[place] = VALUE_WEIGHT
            elif place in self.light:
                self.weights[place] *= LIGHT_WEIGHT

    def says(self, *phrases: str) -> bool:
        text = f" {' '.join(self.words)} "
        return any(f" {phrase} " in text for phrase in phrases)

    @cached_property
    def counts(self) -> dict[int, Number]:
        """The figures that a rate may be multiplied by: "3 nights" or "over 6 months"."""
        counts = {}
        for place, term in enumerate(self.terms):
            count = Number(Decimal(12), "month") if term.word in ("annual", "yearly", "year") else term.value
            if isinstance(count, Interval) and count.low and count.unit and term.word.startswith("over"):
                count = Number(count.low, count.unit)
            if isinstance(count, Number) and not (count.ordinal or self.words[place - 1] in (*RANKS, "every")):
                counts[place] = count
        return counts

    @cached_property
    def compares(self) -> bool:
        return not CHANGES.isdisjoint(self.cues.values())

    @cached_property
    def names_a_day(self) -> bool:
        return any(first == last for first, last in (span_of(self.terms[place], 2000) for place in self.dates))

    @cached_property
    def wants_names(self) -> bool:
        return self.says("which", "who", "many", "list", "kinds", "types") and not self.says("who is", "whats")

    @cached_property
    def wants_figure(self) -> bool:
        is_sum = not {"sum", "average", "max", "min", "difference", "percent"}.isdisjoint(self.cues.values())
        is_measure = any(term.stem in MEASURES for term in self.terms)
        return self.ask.wants in ("money", "amount") or (self.ask.wants in (None, "list") and (is_sum or is_measure))


def _cues_in(terms: Sequence[Term]) -> dict[int, str]:
    cues = {place: cue for place, term in enumerate(terms) if (cue := _CUE_OF.get(term.stem))}
    return cues | {p: "difference" for p, (a, b) in enumerate(pairwise(terms), 1) if b.word in _MORE.get(a.word, ())}


def _terms_of(ask: Ask, day_first: bool | None) -> tuple[Term, ...]:
    """The terms, with "next month" or "before June" as one range of days. A plain date keeps its missing year."""
    terms = list(read_terms(ask.text))
    for place, term in enumerate(terms):
        value, before = term.value, [each.word for each in terms[max(place - 3, 0) : place]]
        is_few = isinstance(value, Number) and not (value.ordinal or value.unit) and value.total <= MOST_COUNTED
        counts = is_few and before[-1:] == ["the"] and any(is_plural(it.word) for it in terms[place + 1 : place + 5])
        if counts or (isinstance(value, Number) and (before[-1:] == ["all"] or before == ["each", "of", "the"])):
            terms[place] = replace(term, value=None, is_stop=True)  # "All 8 steps" does not mean step 8.
        elif day_first and isinstance(value, DateSpan) and "/" in term.text and not term.until:
            terms[place] = replace(term, value=parse_value(term.text, day_first=True))
        elif term.word == "year" and place > 1 and isinstance(terms[place - 2].value, DateSpan):
            terms[place - 1] = replace(terms[place - 1], is_stop=True)  # "The 2030-31 school year"
        elif term.word == "plus" and (before[-1:] in (["me"], ["employee"]) or ask.text[term.end :][1:2].isdigit()):
            terms[place] = replace(term, stem="", is_stop=True)  # "Masters plus 15" is one name, as is "me plus one".
        elif isinstance(value, Interval) and value.low and term.text == f"{value.low}-{value.low + 1}":
            is_year = abs(value.low - ask.today.year % 100) <= NEAR_YEARS
            terms[place] = straddling(term, 2000 + int(value.low)) if is_year else term
    compares = not CHANGES.isdisjoint(_cues_in(terms).values())
    days = [place for place, term in enumerate(terms) if isinstance(term.value, DateSpan)]
    if compares and len(days) == 1 and any(_CUE_OF.get(term.stem) == "now" for term in terms[days[0] :]):
        terms[days[0]] = replace(terms[days[0]], until=DateSpan.of(ask.today))
    for stretch in ask.periods.stretches:
        start, end = stretch.span
        inside = [term for term in terms if start <= term.start < end]
        others = [term.word for term in inside if not term.value]
        # "After the May 2030 rise" names an event, and "between 2029 and 2030" two things to compare.
        if others in ([], ["today"], ["after", "the"]) or (others[:1] == ["between"] and compares) or not inside:
            continue
        first, last = DateSpan.of(stretch.first), DateSpan.of(stretch.last)
        text = ask.text[start:end]
        whole = replace(inside[0], text=text, stem=text, end=end, is_stop=False, value=first, until=last, side="")
        terms = [whole if term is inside[0] else term for term in terms if term not in inside[1:]]
    return tuple(terms)
