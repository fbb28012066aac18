"""What a question asks of a calendar, and which of its words a calendar has yet to account for."""

import re
from dataclasses import dataclass
from datetime import date

from rag.calendars.words import CLOSED, GENERAL, HOLIDAY, MANDATORY, OPTIONAL, PLACES, says, stem_set
from rag.question.ask import Ask
from rag.question.periods import Periods, read_periods
from rag.tables.match import Wording
from rag.tables.terms import Term
from rag.text.values import weekday_named
from rag.text.words import word_set

_OWN_WEEK = re.compile(r"\b((?:mon|sun|tue|sat)[a-z]*) ?(?:-|–|to) ?((?:thu|fri|sat|wed)[a-z]*)\b(?!,? \d)", re.I)
_CLAUSE = re.compile(r"(?:[^.,;:?!=]|[.,](?!\s))+")
_ASKS = re.compile(r"^\W*(?:and |so )?(?:is|are|do|does|did|can|will|any|list|show)\b|\b(?:what|which|when|how)")
_WORKDAYS = re.compile(r"\b(?:work(?:ing)?|business)[ -]?days\b")
_OWN_DAYS = re.compile(r"\b(?:how many|how much|number of) (?!calendar )(?:\w+ ){0,2}?(?:days|leaves?|pto|vacation)\b")
_RULE = re.compile(r"\b(?:who|why|where|must|how(?! many| much| long is)|(?:which|what) (?:state|office|site)s?)\b")
_PERMISSION = re.compile(r"\b(?:can(?! (?:yo)?u\b)|may i|allowed|should|if|unless|much)\b")
_ABOUT = stem_set("when whens date day workday open work leave pto vacation off") | HOLIDAY | OPTIONAL
_LIMITS = word_set("before after between until than more most each per same since except without not half part")
_ANY = GENERAL | stem_set("fall land number count total full include incl inclusive work business week whats whens im")
_ORDER = stem_set("next last previous recent first left remaining upcoming far choose pick option open till until")
_LEAVE = stem_set("leave pto vacation annual take use cost balance deduct book apply charge away start workday")


@dataclass(frozen=True)
class Request:
    wording: Wording
    periods: Periods
    today: date
    weekend: frozenset[int]
    counts_workdays: bool
    yes_or_no: bool
    optional: bool | None
    """None for both kinds."""
    strange: frozenset[int]
    """Places in `wording.terms` of the words that are not a calendar's own."""
    unbound: frozenset[int]
    """Those of them that must prove to be a holiday's name, or to say whose calendar is meant."""

    def has(self, words: str) -> bool:
        """Whether the question has any of these words, outside its dates."""
        return any(term.word in words.split() and not self.periods.used(term.start) for term in self.wording.terms)


def read_request(ask: Ask, weekend: frozenset[int]) -> Request | None:
    if not says(ask.text, _ABOUT):
        return None
    refers_back = ask.background and not ask.periods.stretches and says(ask.text, stem_set("that it"))
    text = ask.query if refers_back else ask.text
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
    is_a_choice = optional and not says(asked, stem_set("many when"))
    if _RULE.search(asked) or (not counts and not is_a_choice and _PERMISSION.search(asked)):
        return None
    known = _ANY | (_LEAVE | stem_set(" ".join(periods.purposes) + " left follow") if counts else _ORDER)
    strange = {n for n, term in terms.items() if (term.word in _LIMITS or not term.is_stop) and term.stem not in known}
    strange -= {n for n in strange if _is_heeded(wording.terms, n, periods, counts)}
    asides = {
        n for n in strange if clauses and not any(each.start() <= terms[n].start < each.end() for each in clauses)
    }
    unbound = frozenset(n for n in strange if n not in asides or is_a_fact(wording.terms, n))
    yes_or_no = bool(clauses) and not says(asked, stem_set("what whats which when whens how list show"))
    return Request(wording, periods, ask.today, weekend, counts, yes_or_no, optional, frozenset(strange), unbound)


def is_a_fact(terms: tuple[Term, ...], place: int) -> bool:
    """Whether a word said in passing may change the answer: a limit, a figure, a name, or where the asker is."""
    term, before = terms[place], [each.word for each in terms[max(place - 2, 0) : place] if each.word != "the"][-1:]
    is_place = before in (["in"], ["at"]) or any(each.stem in PLACES for each in terms[place + 1 : place + 2])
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
    if word == "between":
        return any(periods.used(term.start) for term in following[:1])
    return word in ("most", "each", "per") and any(term.word in ("recent", "year") for term in following[:1])


def _optional(terms: list[Term]) -> bool | None:
    words = [term.word for term in terms]
    kinds = set()
    for place, term in enumerate(terms):
        if term.stem in OPTIONAL | MANDATORY | CLOSED:
            kinds.add((term.stem in OPTIONAL) != (term.denied or "not" in words[max(place - 4, 0) : place]))
    also = kinds == {True} and not word_set("including include incl both too also plus").isdisjoint(words)
    return kinds.pop() if len(kinds) == 1 and not also else None
