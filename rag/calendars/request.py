"""What a question asks of a calendar, whose calendar it means, and which holidays it names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from rag.calendars.calendar import Calendar, Holiday
from rag.calendars.words import CLOSED, GENERAL, HOLIDAY, MANDATORY, OPTIONAL, says, stem_set
from rag.question.ask import Ask
from rag.question.periods import Periods, read_periods
from rag.tables.match import LIKELY, Wording
from rag.tables.terms import DENIALS, Term
from rag.text.values import weekday_named
from rag.text.words import phrase, word_set

_OWN_WEEK = re.compile(r"\b((?:mon|sun|tue|sat)[a-z]*) ?(?:-|–|to) ?((?:thu|fri|sat|wed)[a-z]*)\b(?!,? \d)", re.I)
_CLAUSE = re.compile(r"(?:(?! - [a-z])[^.,;:?!=]|[.,](?!\s))+")
_ASKS = re.compile(r"^\W*(?:and |so )?(?:is|are|do|does|did|can|will|any|list|show)\b|\b(?:what|which|when|how)")
_WORKDAYS = re.compile(r"\b(?:work(?:ing)?|business)[ -]?days\b")
_OWN_DAYS = re.compile(
    r"(?:how many|how much|number of) (?:\w+ ){0,2}?(?:days|leave|pto|vacation)|days of (?:leave|pto)"
    r"|[.,?] (?:[a-z]+ )?days\b"
)
_COUNTED = re.compile("days|pto")
_IDIOMS = re.compile(
    r"\b(?:paid (?=(?:\w+ )?holiday)|most (?=recent)|(?:each|per) (?=year)|(?:5|five).day week)", re.IGNORECASE
)
_RULE = re.compile(
    r"\b(?:who|why|where|pay|must|how(?! many| much| long is)|(?:which|what) (?:\w+ )?(?:state|office|site)s?)\b"
)
_PERMISSION = re.compile(r"\b(?:can(?! (?:yo)?u\b)|may i|allowed|should|if|unless|much)\b")
_ALLOWANCE = re.compile(r"\bhow m\w+ (?:\w+ ){0,6}(?:can|may i|allowed|have left|do i get|earn|accrue|paid)\b")
_ABOUT = stem_set("when whens date day workday open work leave pto vacation off") | HOLIDAY | OPTIONAL
_A, _INTRODUCES = word_set("a an the"), word_set("in at i'm im am")
_ALSO = word_set("including include incl both too also plus")
_LIMITS = word_set("before after between until than more most per same since except without not half part")
_ANY = GENERAL | stem_set(
    "fall fell land number count total full include incl inclusive work workday business week whats"
)
_ORDER = stem_set("next last previous recent first left remaining upcoming coming option open till until whens")
_LEAVE = stem_set("leave pto vacation annual take use cost balance deduct book apply charge away start left follow")


@dataclass(frozen=True)
class Request:
    text: str
    wording: Wording
    periods: Periods
    today: date
    weekend: frozenset[int]
    counts_workdays: bool
    yes_or_no: bool
    optional: bool | None
    """None for both kinds."""
    strange: set[int]
    """Places in `wording.terms` of the words that are not a calendar's own."""
    unbound: set[int]
    """Those of them that must prove to be a holiday's name, or to say whose calendar is meant."""

    @property
    def weekdays(self) -> set[int | None]:
        """Those that it is limited to, if any."""
        groups = {"weekend": self.weekend, "weekday": set(range(7)) - self.weekend}
        return {day for word in self.periods.days for day in groups.get(word, [weekday_named(word)])}

    def has(self, words: str) -> bool:
        """Whether the question has any of these words, outside its dates."""
        return any(term.word in words.split() and not self.periods.used(term.start) for term in self.wording.terms)


def read_request(ask: Ask, weekend: frozenset[int]) -> Request | None:
    if not says(ask.text, _ABOUT):
        return None
    refers_back = ask.background and not ask.periods.stretches and says(ask.text, stem_set("that it"))
    text = ask.query if refers_back else ask.text
    text = _IDIOMS.sub("", text).replace("xmas", "christmas").replace("Xmas", "Christmas")
    if (own := _OWN_WEEK.search(text)) and None not in (ends := [weekday_named(day) for day in own.groups()]):
        first, last = (day or 0 for day in ends)
        weekend = frozenset(range(7)) - {(first + n) % 7 for n in range((last - first) % 7 + 1)}
        text = text.replace(own[0], " ")
    periods = ask.periods if text == ask.text else read_periods(text, ask.today)
    wording, lower = Wording(text), text.lower()
    clauses = [match for match in _CLAUSE.finditer(lower) if _ASKS.search(match[0])]
    asked = " ".join(match[0] for match in clauses) or lower
    terms = {n: term for n, term in enumerate(wording.terms) if not periods.used(term.start)}
    counts, optional = _counts_workdays(lower, periods), _optional(list(terms.values()))
    # Who may do what is in the prose. "Which optional holidays can I choose?" asks only for the list.
    is_a_choice = says(asked, OPTIONAL) and not says(asked, stem_set("many when"))
    is_a_rule = _RULE.search(asked) or (not is_a_choice and (_ALLOWANCE if counts else _PERMISSION).search(asked))
    if is_a_rule or not (counts or says(asked, _ABOUT)):
        return None
    known = _ANY | stem_set(" ".join(periods.purposes) + " take choose" * bool(optional))
    known |= _LEAVE if counts else _ORDER
    strange = {n for n, term in terms.items() if (term.word in _LIMITS or not term.is_stop) and term.stem not in known}
    strange |= {n + 1 for n in strange if n + 1 in terms and terms[n + 1].word == "only" and not counts}  # "Lima only"
    left_out = OPTIONAL | (HOLIDAY | {"weekend"} if counts else MANDATORY)
    strange -= {n for n in strange if terms[n].word in DENIALS and says(text[terms[n].end :][:30], left_out)}
    # What is said around the question may be chatter, but a word or two alone ("Lima office: ...") is its subject.
    spans = [each.span() for each in _CLAUSE.finditer(lower) if each[0] in asked or len(each[0].split()) <= 2]
    # So is what becomes of the days that are counted: "come off my allowance".
    spans = [(a, own.end() if counts and (own := _COUNTED.search(lower, a, b)) else b) for a, b in spans]
    unbound = {n for n in strange if any(a <= terms[n].start < b for a, b in spans) or is_a_fact(wording.terms, n)}
    yes_or_no = bool(clauses) and not says(asked, stem_set("what whats which when whens how list show"))
    return Request(text, wording, periods, ask.today, weekend, counts, yes_or_no, optional, strange, unbound)


def is_a_fact(terms: tuple[Term, ...], place: int) -> bool:
    """Whether a word said in passing may change the answer: a limit, a figure, a name, or who or where one is."""
    term, before = terms[place], [each.word for each in terms[max(place - 2, 0) : place] if each.word not in _A][-1:]
    is_name = term.text.isupper() or (term.text[0].isupper() and bool(place) and terms[place - 1].end + 1 == term.start)
    return term.word in _LIMITS or bool(term.value) or (not term.is_stop and (is_name or bool(_INTRODUCES & {*before})))


def _counts_workdays(text: str, periods: Periods) -> bool:
    if _WORKDAYS.search(text):
        return bool(periods.stretches) and not says(text, stem_set("which fall"))
    given = says(text, CLOSED | stem_set("get have")) and not (periods.purposes or says(text, _LEAVE | {"need"}))
    is_asked = (_OWN_DAYS.search(text) and not given and "calendar days" not in text) or periods.purposes[1:]
    return bool(is_asked and periods.stretches) and all(each.by_day for each in periods.stretches)


def _optional(terms: list[Term]) -> bool | None:
    # In "not taking any floating days", the denial reaches past its verb.
    denied = {n + 2 for n, (verb, link) in enumerate(pairwise(terms)) if verb.denied and link.is_stop}
    named = {n: term for n, term in enumerate(terms) if term.stem in OPTIONAL | MANDATORY | CLOSED}
    kinds = {(term.stem in OPTIONAL) != (term.denied or n in denied) for n, term in named.items()}
    also = kinds == {True} and any(term.word in _ALSO for term in terms)
    return kinds.pop() if len(kinds) == 1 and not also else None


def picked_by(text: str, calendars: Sequence[Calendar]) -> list[Calendar]:
    """The calendars that some words about a place fit best, or none."""
    wording = Wording(text)
    places = [n for n, term in enumerate(wording.terms) if not (term.is_stop or term.value or term.stem in GENERAL)]
    scores = [sum(_naming(wording, calendar, places).values()) for calendar in calendars]
    return [calendar for calendar, score in zip(calendars, scores, strict=True) if score == max(scores) > 0]


def bind(request: Request, calendar: Calendar) -> tuple[int, list[Holiday]] | None:
    """How firmly the question names this calendar, and the holidays that it names. None if a word is left over."""
    terms, weights = request.wording.terms, _naming(request.wording, calendar, request.strange)
    # "Canada" is a site, and "Canada Day" a holiday.
    sites = {n for n in weights if "day" not in (each.word for each in terms[n + 1 : n + 2])}
    named, said = ([], set()) if request.counts_workdays else _named(request, calendar, request.unbound - sites)
    # "Including the winter ones" narrows nothing.
    named = [] if said and any(term.word.startswith("incl") for term in terms[: min(said)]) else named
    weights = {n: weight for n, weight in weights.items() if n not in said}
    lacks_kind = request.optional and not named and not any(each.optional for each in calendar.holidays)
    # Of some stretch of time, a name that the document has anywhere says whose calendar is meant.
    said |= {n for n in request.unbound if request.periods.stretches and terms[n].stem in calendar.names}
    firmness = sum(weights.values()) + bool(named)
    return None if lacks_kind or request.unbound - said - weights.keys() else (firmness, named)


def _naming(wording: Wording, calendar: Calendar, places: Collection[int]) -> dict[int, int]:
    """The words that say whose calendar it is. Its own name weighs twice as much as a heading over it."""
    labels = *((1, text) for text in calendar.scope), (2, calendar.label)
    fits = [(n, weight, fit) for weight, text in labels for n, fit in wording.fit(text).said.items()]
    # An abbreviation counts only for its own name, and only where one of the two is plainly short.
    short = {n for n, term in enumerate(wording.terms) if term.text.isupper() or not calendar.label[4:]}
    said = [(n, weight) for n, weight, fit in fits if fit >= LIKELY or (weight == 2 and n in short)]
    return {n: weight for n, weight in said if n in places and not wording.terms[n].denied}


def _named(request: Request, calendar: Calendar, free: set[int]) -> tuple[list[Holiday], set[int]]:
    found = []
    for holiday in calendar.holidays:
        fit = request.wording.fit(holiday.name)
        said = {n for n in free if fit.said.get(n, 0) >= LIKELY}
        in_full = " " in holiday.name and f" {phrase(holiday.name)} " in f" {phrase(request.text)} "
        # Many holidays are someone's birthday, and the asker's is not among them.
        if any(request.wording.terms[n].word != "birthday" for n in said) or (
            in_full and holiday.name.endswith(" Day")
        ):
            found.append((holiday, said))
    found = [each for each in found if not any(each[1] < other[1] for other in found)]
    return [holiday for holiday, _ in found], {n for _, said in found for n in said}
