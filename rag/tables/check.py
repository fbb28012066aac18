"""Whether a plan answers all of its question, and how likely it is to be right."""

import math
from collections.abc import Sequence

from rag.answers import Passage
from rag.tables.bind import Pick
from rag.tables.match import dates_meet
from rag.tables.plan import Plan
from rag.tables.request import MEASURES, PER_PERIOD, is_light
from rag.tables.terms import Term, read_terms, span_of, years_in
from rag.text.words import subject_stems, word_set
from rag.weights import Weights, weigh

CHECKED_CELLS = 30
MOST_STRENGTH = 0.89
"""On libraries left out, the likeliest plans were not right 19 times in 20."""
_WEIGHTS = Weights.fitted().tables
_INTRODUCES = word_set("for in on at as during with which what many who is am i'm im")
_SIDES = word_set("above below outside before after")


Signs = dict[str, float]
"""What speaks for and against a plan that ignores no limit. docs/tables.md explains each."""


def strength(signs: Signs) -> float:
    return min(1 / (1 + math.exp(-weigh(signs, _WEIGHTS))), MOST_STRENGTH)


def strays(plan: Plan) -> list[int]:
    """The places of the words that carry a subject and that nothing accounts for."""
    request = plan.request
    harmless = {*plan.said, *request.light, *request.dates}
    harmless |= {place for place in range(1, len(request.terms)) if _names_a_class(plan, place)}
    return [place for place, term in enumerate(request.terms) if not (term.is_stop or place in harmless)]


def _names_a_class(plan: Plan, place: int) -> bool:
    """Whether a word only says what the rows or the columns are: "the Gold plan", "every plan", "which towns"."""
    request, pick = plan.request, plan.picks[0]
    term, before = request.terms[place], request.words[place - 1 - (place > 1 and request.words[place - 1] == "the")]
    if term.value or term.stem in request.ask.names or not all(t.is_stop for t in request.terms[place + 1 : place + 2]):
        return False
    if before in ("every", "each", "all") or (before in ("which", "what") and plan.rows > 1):
        return bool(pick.keys) and len(plan.cells) > 1
    named = pick.named.get(place - 1) if request.terms[place - 1].end + 1 == term.start else None
    return bool(named and named.heads and named.whole and place - 1 not in request.light)


def limits(plan: Plan, picks: Sequence[Pick]) -> list[Term]:
    """What the question sets and the plan would ignore. One is enough to stop it."""
    request, sheet, cells = plan.request, plan.picks[0].sheet, plan.cells[:CHECKED_CELLS]
    labels = {*(label for cell in cells for label in cell.all_labels), *sheet.titles[-2:]}
    stems = {term.stem for label in labels for term in read_terms(label)} | {"percent" for c in cells if "%" in c.text}
    elsewhere = {p for pick in picks if pick.sheet is sheet for p, each in pick.named.items() if each.coverage >= 0.5}
    loose, ignored = strays(plan), []
    for place, term in enumerate(request.terms):
        if place in loose:
            stops = bool(term.value and term.word != "one") or term.denied or request.ask.periods.used(term.start)
            stops |= (
                bool(stems & PER_PERIOD) if term.stem == "annual" else place in elsewhere or _qualifies(plan, place)
            )
            stops |= term.stem in PER_PERIOD and bool(stems & PER_PERIOD)
        elif place in request.dates:
            stops = sheet.is_dated or span_of(term, request.ask.today.year)[0] > request.ask.today
        elif term.word in _SIDES:
            named = (p for p in (place + 1, place + 2) if p in plan.said and not request.terms[p].value)
            stops = term.stem not in stems and any(named)
        else:
            # "The top of band 6" in a difference is a second operation.
            undone = {"difference", "percent", "average", *(("max", "min") if plan.picks[1:] else ())}
            stops = (request.cues.get(place) in undone or term.denied) and term.stem not in stems
            stops |= term.word == "plus" and "sum" in plan.cues and plan.operation == "show"
        ignored += [term] * (stops and place not in plan.said)
    return list(request.terms) if _asks_for_something_else(plan) or _has_other_dates(plan) else ignored


def _qualifies(plan: Plan, place: int) -> bool:
    """Whether a stray word stands where a limit does: "overtime rate", "for contractors", or a name."""
    request, term = plan.request, plan.request.terms[place]
    if term.stem in request.ask.names:
        blocks = plan.picks[0].sheet.content.document.blocks
        return not any(term.word in block.text.lower() for block in blocks if not block.table)
    before = [word for word in request.words[max(place - 2, 0) : place] if word not in ("a", "an", "the", "my")]
    if before and before[-1] in _INTRODUCES:
        return before[-1] != "who" or "contact" not in plan.picks[0].sheet.kinds
    after = request.terms[place + 1 : place + 2]
    if request.words[place - 1 : place] in (["i"], ["we"], ["that"], ["who"], ["to"]):
        return False  # It is a verb.
    if not after or after[0].is_stop or after[0].value or request.ask.text[term.end : after[0].start] not in " -":
        return False
    return place + 1 in plan.said or (place + 1 in request.light and place + 1 not in request.cues)


def _asks_for_something_else(plan: Plan) -> bool:
    request, pick, sheet, cells = plan.request, plan.picks[0], plan.picks[0].sheet, plan.cells[:CHECKED_CELLS]
    wants, loose = request.ask.wants, sum(not request.terms[place].value for place in strays(plan))
    kinds, is_for_prose = {cell.contact for cell in cells} - {""}, wants == "steps" and not request.wants
    # Days up to a date are for a calendar to count.
    if request.says("why") or (is_for_prose and not request.says("steps")) or request.says("days until", "days till"):
        return True
    # Where no row or no column is named, a stray word may be the one that the table lacks.
    if (loose and plan.rows > 1 and not pick.keys) or (kinds and wants in ("amount", "money")):
        return True
    if (request.contact_kinds and wants != "who") or (wants == "link" and not pick.columns):
        return kinds.isdisjoint(request.contact_kinds or ["link"]) or (plan.rows > 1 and not pick.keys)
    if any(each.columns for each in plan.picks) or plan.quantities or (kinds and plan.rows == 1):
        return False
    headers = (term for cell in cells for term in read_terms(sheet.header(cell.column)))
    is_measured = any(term.stem in MEASURES and place not in plan.said for place, term in enumerate(request.terms))
    titled = {place for title in sheet.titles for place in request.wording.fit(title).said} - pick.named.keys()
    is_measured &= wants != "length" and not any(_tells(request.terms[place]) for place in titled)
    if is_measured and any(map(_tells, headers)):
        return True  # A director's "salary" is not whatever the table has for a director.
    is_unlabelled = len(cells) > plan.rows and not sheet.table.header_rows and (loose or plan.rows > 1)
    return bool(is_unlabelled) or (loose > (len(cells) == plan.rows) and not request.wants)


def _tells(term: Term) -> bool:
    return not (term.value or term.is_stop or is_light(term))


def _has_other_dates(plan: Plan) -> bool:
    """A row called "July" is not July 2032 in a calendar for 2031."""
    request = plan.request
    asked = [request.terms[place] for place in request.dates if any(place in pick.said for pick in plan.picks)]
    for cell in plan.cells[:CHECKED_CELLS] if asked else ():
        own = [term for label in (*cell.all_labels, cell.text) for term in years_in(label)]
        years = own or [term for title in cell.sheet.titles for term in years_in(title)]
        if years and not any(dates_meet(one, two) for one in asked for two in years):
            return True
    return False


def is_exact(plan: Plan, ignored: Sequence[Term]) -> bool:
    """Whether it is safe to say that the table lacks something: all else is bound, and the row is named in full."""
    is_bound = all(plan.request.terms[place] in ignored for place in strays(plan))
    return is_bound and all(each.whole or each.heads for each in plan.picks[0].named.values())


def read_signs(plan: Plan, passages: Sequence[Passage], rank: int, rival: float) -> Signs:
    request, loose = plan.request, strays(plan)
    chose = {p for p in plan.said if request.terms[p].value or any(p in pick.named for pick in plan.picks)}
    prose = {each for passage in passages[:3] if passage.chunk.type != "table" for each in subject_stems(passage.text)}
    return {
        "base": 1,
        "bound": math.log(0.5 + plan.known + sum(request.weights[place] for place in chose)),
        "stray": len(loose) / (len(loose) + sum(request.weights[place] for place in plan.said)),
        "rank": math.log(1 + rank),
        "rival": rival,
        "prose": any(request.terms[place].stem in prose for place in loose),
    }
