"""What a question asks of a calendar, whose calendar it means, and which holidays it names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from rag.calendars.calendar import Calendar, Holiday
from rag.calendars.words import CLOSED, GENERAL, HOLIDAY, MANDATORY, OPTIONAL, PLACES, says, stem_set
from rag.question.ask import Ask
from rag.question.periods import Periods, read_periods
from rag.tables.match import LIKELY, LOOSE, Wording
from rag.tables.terms import Term
from rag.text.values import weekday_named
from rag.text.words import phrase, word_set

_OWN_WEEK = re.compile(r"\b((?:mon|sun|tue|sat)[a-z]*) ?(?:-|–|to) ?((?:thu|fri|sat|wed)[a-z]*)\b(?!,? \d)", re.I)
_CLAUSE = re.compile(r"(?:[^.,;:?!=]|[.,](?!\s))+")
_ASKS = re.compile(r"^\W*(?:and |so )?(?:is|are|do|does|did|can|will|any|list|show)\b|\b(?:what|which|when|how)")
_WORKDAYS = re.compile(r"\b(?:work(?:ing)?|business)[ -]?days\b")
_OWN_DAYS = re.compile(r"\b(?:how many|how much|number of) (?!calendar )(?:\w+ ){0,2}?(?:days|leaves?|pto|vacation)\b")
_RULE = re.compile(
    r"\b(?:who|why|where|pay|must|how(?! many| much| long is)|(?:which|what) (?:\w+ )?(?:state|office|site)s?)\b"
)
_PERMISSION = re.compile(r"\b(?:can(?! (?:yo)?u\b)|may i|allowed|should|if|unless|much)\b")
_ALLOWANCE = re.compile(r"\bhow m\w+ (?:\w+ ){0,6}(?:can|may i|allowed|(?:have|got) left|do i get)\b")
_ABOUT = stem_set("when whens date day workday open work leave pto vacation off") | HOLIDAY | OPTIONAL
_A, _INTRODUCES = word_set("a an the"), word_set("in at i'm im am")
_LIMITS = word_set("before after between until than more most each per same since except without not half part")
_ANY = GENERAL | stem_set("fall land number count total full include incl inclusive work workday business week whats")
_ORDER = stem_set("next last previous recent first left remaining upcoming coming far option open till until whens")
_GAINS = stem_set("earn accrue accumulate build gain lose carry receive")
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

    def has(self, words: str) -> bool:
        """Whether the question has any of these words, outside its dates."""
        return any(term.word in words.split() and not self.periods.used(term.start) for term in self.wording.terms)


def read_request(ask: Ask, weekend: frozenset[int]) -> Request | None:
    if not says(ask.text, _ABOUT):
        return None
    refers_back = ask.background and not ask.periods.stretches and says(ask.text, stem_set("that it"))
    text = (ask.query if refers_back else ask.text).replace("xmas", "christmas").replace("Xmas", "Christmas")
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
    known = (
        _ANY | stem_set(" ".join(periods.purposes) + " take choose" * bool(optional)) | (_LEAVE if counts else _ORDER)
    )
    strange = {n for n, term in terms.items() if (term.word in _LIMITS or not term.is_stop) and term.stem not in known}
    strange -= {n for n in strange if _is_heeded(wording.terms, n, periods, counts)}
    # What is said around the question may be chatter, but a word or two alone ("Lima office: ...") is its subject.
    spans = [each.span() for each in _CLAUSE.finditer(lower) if each[0] in asked or len(each[0].split()) <= 2]
    unbound = {n for n in strange if any(a <= terms[n].start < b for a, b in spans) or is_a_fact(wording.terms, n)}
    yes_or_no = bool(clauses) and not says(asked, stem_set("what whats which when whens how list show"))
    return Request(text, wording, periods, ask.today, weekend, counts, yes_or_no, optional, strange, unbound)


def is_a_fact(terms: tuple[Term, ...], place: int) -> bool:
    """Whether a word said in passing may change the answer: a limit, a figure, a name, or who or where one is."""
    term, before = terms[place], [each.word for each in terms[max(place - 2, 0) : place] if each.word not in _A][-1:]
    is_place = not _INTRODUCES.isdisjoint(before) or any(each.stem in PLACES for each in terms[place + 1 : place + 2])
    is_name = term.text.isupper() or (term.text[0].isupper() and bool(place) and terms[place - 1].end + 1 == term.start)
    return term.word in _LIMITS or bool(term.value) or (not term.is_stop and (is_place or is_name))


def _counts_workdays(text: str, periods: Periods) -> bool:
    if _WORKDAYS.search(text):
        return bool(periods.stretches) and not says(text, stem_set("which fall"))
    given = says(text, CLOSED | stem_set("get have")) and not (periods.purposes or says(text, _LEAVE | {"need"}))
    is_asked = (_OWN_DAYS.search(text) and not given) or periods.purposes[1:]
    return bool(is_asked and periods.stretches) and all(each.by_day for each in periods.stretches)


def _is_heeded(terms: tuple[Term, ...], place: int, periods: Periods, counts: bool) -> bool:
    """Whether a word of limit has been read: "between" before a range, "not" before "optional"."""
    word, following = terms[place].word, terms[place + 1 : place + 5]
    if word in ("not", "non", "except", "without", "excluding"):
        left_out = OPTIONAL | (HOLIDAY | {"weekend"} if counts else MANDATORY)
        return any(term.stem in left_out for term in following)
    if counts and place and terms[place - 1].word == "i":  # What the asker does with the days: "do I burn".
        return terms[place].stem not in _GAINS
    if word == "paid":
        return any(term.stem in GENERAL for term in following[:1])
    if word == "between":
        return any(periods.used(term.start) for term in following[:1])
    is_idiom = word in ("most", "each", "per") and any(term.word in ("recent", "year") for term in following[:1])
    return is_idiom or (word == "each" and len(periods.stretches) > 1 and counts)


def _optional(terms: list[Term]) -> bool | None:
    words = [term.word for term in terms]
    kinds = set()
    for place, term in enumerate(terms):
        if term.stem in OPTIONAL | MANDATORY | CLOSED:
            kinds.add((term.stem in OPTIONAL) != (term.denied or "not" in words[max(place - 4, 0) : place]))
    also = kinds == {True} and not word_set("including include incl both too also plus").isdisjoint(words)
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
    weights = {n: weight for n, weight in weights.items() if n not in said}
    lacks_kind = request.optional and not named and not any(each.optional for each in calendar.holidays)
    return None if lacks_kind or request.unbound - said - weights.keys() else (sum(weights.values()), named)


def _naming(wording: Wording, calendar: Calendar, places: Collection[int]) -> dict[int, int]:
    """The words that say whose calendar it is. Its own name weighs twice as much as a heading over it."""
    labels = *((1, text) for text in calendar.scope), (2, calendar.label)
    said = [(n, weight) for weight, text in labels for n, fit in wording.fit(text).said.items() if fit >= LIKELY]
    return {n: weight for n, weight in said if n in places and not wording.terms[n].denied}


def _named(request: Request, calendar: Calendar, free: set[int]) -> tuple[list[Holiday], set[int]]:
    wording, found = request.wording, []
    for holiday in calendar.holidays:
        fit = wording.fit(holiday.name)
        in_full = " " in holiday.name and f" {phrase(holiday.name)} " in f" {phrase(request.text)} "
        least = {n: LOOSE if [each.word for each in wording.terms[n + 1 : n + 2]] == ["day"] else LIKELY for n in free}
        said = {
            n for n in free if fit.said.get(n, 0) >= least[n] or (in_full and wording.terms[n].text in holiday.name)
        }
        # Many holidays are someone's birthday, and the asker's is not among them.
        if any(wording.terms[n].word != "birthday" for n in said) or (in_full and holiday.name.endswith(" Day")):
            whole = all(term.stem in GENERAL for term in fit.missing) and not holiday.name.startswith("Day")
            found.append((holiday, said, in_full or whole))
    found = [each for each in found if not any(each[1] < other[1] for other in found)]
    if not request.has("days dates holidays") or request.has("till until"):
        found = [each for each in found if each[2] or not any(other[2] and other[1] == each[1] for other in found)]
    return [holiday for holiday, _, _ in found], {n for _, said, _ in found for n in said}
