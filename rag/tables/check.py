"""Whether a plan answers all of its question, and how likely it is to be right."""

import math
from collections.abc import Sequence

from rag.question.wants import kinds_named
from rag.retrieval.candidates import Candidate
from rag.tables.dating import dating
from rag.tables.match import dates_meet
from rag.tables.plan import Plan
from rag.tables.request import LIGHT, MEASURES, PER_PERIOD
from rag.tables.series import row_words
from rag.tables.sheets import Cell
from rag.tables.terms import STARTS, Term, read_terms, span_of, years_in
from rag.text.values import PER, DateSpan, Interval, Number
from rag.text.words import RANKS, STOP_WORDS, stem, stems, subject_stems, word_set
from rag.weights import Weights, weigh

CHECKED_CELLS, OPENING_BLOCKS = 30, 8
MOST_STRENGTH = 0.89
"""Even on the libraries of the fit, about one in twenty of the likeliest plans is wrong."""
_WEIGHTS = Weights.fitted().tables
_INTRODUCES = word_set("for in on at as during with which what many is am i'm im")
_SIDES = word_set("above below outside before after")
Signs = dict[str, float]
"""What speaks for and against a plan that ignores no limit. docs/tables.md explains each."""


def strength(signs: Signs) -> float:
    return min(1 / (1 + math.exp(-weigh(signs, _WEIGHTS))), MOST_STRENGTH)


def strays(plan: Plan) -> list[int]:
    """The places of the words that carry a subject and that nothing accounts for."""
    request = plan.request
    # A figure is the same only with the same word before it.
    names = [(it.stem, request.wording.counters.get(p, p) if it.value else "") for p, it in enumerate(request.terms)]
    repeats = (place for place, name in enumerate(names) if any(names[each] == name for each in plan.said))
    harmless = {*plan.said, *repeats, *request.light, *request.dates}
    if plan.picks[0].sheet.has_known_axes:
        harmless |= {place - 1 for place in plan.said if request.wording.counters.get(place) in RANKS}
    return [place for place, term in enumerate(request.terms) if not (term.is_stop or place in harmless)]


def limits(plan: Plan) -> list[Term]:
    """What the question sets and the plan would ignore. One is enough to stop it."""
    request, sheet, cells = plan.request, plan.picks[0].sheet, plan.cells[:CHECKED_CELLS]
    labels = {*(label for cell in cells for label in cell.all_labels), *sheet.titles[-2:]}
    labels |= set(map(sheet.header, plan.picks[0].keys))
    held = {term.stem for label in labels for term in read_terms(label)} | {"percent" for c in cells if "%" in c.text}
    # "The top of band 6" in a difference is a second operation.
    undone = {"difference", "percent", "average", *(("max", "min") if plan.picks[1:] else ())}
    loose, ignored = strays(plan), []
    for place, term in enumerate(request.terms):
        if place in plan.said:
            is_sided = term.side in _SIDES.intersection(request.words[max(place - 2, 0) : place])
            is_sided &= plan.operation not in ("difference", "change") and not request.follows_a_rise
            stops = is_sided and stem(term.side) not in held and request.terms[place - 1].is_stop and not term.value
        elif place in request.dates:
            stops = sheet.is_dated or span_of(term, request.ask.today.year)[0] > request.ask.today
        elif place not in loose:
            is_undone = request.cues.get(place) in undone or term.stem in ("sum", "plus")
            stops = (is_undone or term.denied) and term.stem not in held
        elif term.stem in PER_PERIOD:
            # In "I earn 900 a month", the month is that of the asker's own figure.
            is_own = request.words[place - 1] in PER and place - 2 in plan.said and request.terms[place - 2].value
            stops = not (term.stem == "annual" or is_own) or bool(held & PER_PERIOD)
        else:
            stops = bool(term.value and term.word != "one") or term.denied or request.ask.periods.used(term.start)
            is_lettered = len(term.text) == 1 and term.text.isupper() and not request.terms[place - 1].is_stop
            stops |= is_lettered or bool(term.letters) or _qualifies(plan, place)
        ignored += [term] * stops
    return list(request.terms) if _asks_for_something_else(plan) or _has_other_dates(plan) else ignored


def _qualifies(plan: Plan, place: int) -> bool:
    """Whether a stray word stands where a limit does: "overtime rate", "for contractors", or a name."""
    request, term = plan.request, plan.request.terms[place]
    if term.stem in request.ask.names:
        sheet = plan.picks[0].sheet
        # A name that another table has for a row is that table's to answer.
        if term.word in row_words(sheet.content):
            return True
        # The employer is named at the start or often. A place that is named once is likelier to be another's.
        texts = [block.text.lower() for block in sheet.content.document.blocks if block.text != sheet.block.text]
        return sum(text.count(term.word) for text in (*texts, *texts[:OPENING_BLOCKS])) < 2
    before = [word for word in request.words[max(place - 2, 0) : place] if word not in ("a", "an", "the", "my")]
    if before and before[-1] in _INTRODUCES:
        return True
    after, is_verb = request.terms[place + 1 : place + 2], request.words[place - 1] in ("i", "we", "that", "who", "to")
    is_joined = any(
        not (each.is_stop or each.value) and request.ask.text[term.end : each.start] in " -" for each in after
    )
    return is_joined and not is_verb and place + 1 in {*plan.said, *request.light - request.cues.keys()}


def _asks_for_something_else(plan: Plan) -> bool:
    request, pick, sheet, cells = plan.request, plan.picks[0], plan.picks[0].sheet, plan.cells[:CHECKED_CELLS]
    wants, loose = request.ask.wants, sum(not request.terms[place].value for place in strays(plan))
    kinds, stretches = {kind for cell in cells for kind in cell.contacts}, request.ask.periods.stretches
    # Days up to a date, or between two, are for a calendar to count.
    is_counted = wants == "length" and not plan.quantities and any(it.by_day and it.first < it.last for it in stretches)
    if request.says("why", "days until", "days till") or is_counted or (wants == "steps" and not request.says("steps")):
        return True
    is_measured = any(term.stem in MEASURES and place not in plan.said for place, term in enumerate(request.terms))
    has_figure = any(isinstance(t.value, Number | Interval | DateSpan) for it in cells for t in read_terms(it.text))
    # With no header, only a cell's own kind can say that it is what was asked for.
    is_unheaded = not sheet.table.header_rows and (request.wants_figure or wants == "time" or bool(request.dates))
    if (is_measured or wants == "money" or is_unheaded) and not request.wants_names and not has_figure:
        return True
    # The asker's own date is no answer.
    is_echo = isinstance(day := cells[0].value, DateSpan) and day.day and day in (it.value for it in request.ask.values)
    if is_echo and not cells[1:] and wants != "verdict":
        return True
    # Where no row or no column is named, a stray word may be the one that the table lacks.
    if (loose and plan.rows > 1 and not pick.keys) or (kinds and wants in ("amount", "money")):
        return True
    if (request.ask.contacts and wants != "who") or (wants == "link" and not pick.columns):
        lacks_one = request.says("and") and not kinds_named(request.ask.text) & request.ask.contacts <= kinds
        return lacks_one or kinds.isdisjoint(request.ask.contacts or ["link"]) or (plan.rows > 1 and not pick.keys)
    if any(each.columns for each in plan.picks) or plan.quantities or (kinds and plan.rows == 1):
        return False
    if request.wants_figure and all(stems(it.sheet.header(it.column))[-1:] in (("code",), ("id",)) for it in cells):
        return True
    # A director's "salary" is not whatever the table has for a director.
    titled = {p for title in sheet.titles for p in request.wording.fit(title).said} - request.light - pick.named.keys()
    headers = {term.stem for it in cells for term in read_terms(it.sheet.header(it.column)) if not term.value}
    if is_measured and wants != "length" and not titled and headers - LIGHT - STOP_WORDS - set(map(stem, STARTS)):
        return True
    is_all_there_is = plan.rows == len(sheet.value_columns) == 1 and bool(titled)
    is_unlabelled = len(cells) > plan.rows > 1 and not sheet.table.header_rows
    return is_unlabelled or (loose > (len(cells) == plan.rows) and not is_all_there_is)


def _has_other_dates(plan: Plan) -> bool:
    """A row called "July" is not July 2032 in a calendar for 2031."""
    asked = [plan.request.terms[place] for place in plan.request.dates if any(place in it.said for it in plan.picks)]
    spans = [span_of(term, 0) for term in asked if term.has_year]

    def holds(cell: Cell) -> bool:
        row = cell.sheet.rows[cell.place].cells
        keys = {key for pick in plan.picks if pick.sheet is cell.sheet for key in pick.keys}
        own = [term for key in keys for term in years_in(cell.sheet.label(row, key))]
        if any(dates_meet(one, two) for one in asked for two in own):
            return True
        if spans and (when := dating(cell)):
            return any(when.first <= last and (when.takes_effect or first <= when.last) for first, last in spans)
        years = years_in(" ; ".join([*cell.all_labels, cell.text])) or years_in(" ; ".join(cell.sheet.titles))
        return not years or any(dates_meet(one, two) for one in asked for two in years)

    return bool(asked) and not all(map(holds, plan.cells[:CHECKED_CELLS]))


def read_signs(plan: Plan, found: Sequence[Candidate], rank: int, rival: float) -> Signs:
    request, loose = plan.request, strays(plan)
    chose = {p for p in plan.said if request.terms[p].value or any(p in pick.named for pick in plan.picks)}
    rows = [each.coverage for pick in plan.picks for each in pick.named.values() if not each.heads]
    wants_several = request.ask.wants == "list" or "list" in plan.cues or request.wants_names
    prose = {word for each in found[:3] if each.chunk.type != "table" for word in subject_stems(each.chunk.text)}
    return {
        "base": 1,
        "bound": math.log(0.5 + bool(request.ask.background) + sum(request.weights[place] for place in chose)),
        "stray": len(loose) / (len(loose) + sum(request.weights[place] for place in plan.said)),
        "unsaid": 1 - min(rows, default=1),
        "rank": math.log(1 + rank),
        "rival": rival,
        "spread": math.log(len(plan.cells)) * (plan.operation == "show" and not wants_several),
        "prose": any(request.terms[place].stem in prose for place in loose),
    }
