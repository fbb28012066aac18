"""Whether a plan answers all of its question, and how likely it is to be right."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

from rag.tables.bind import Pick
from rag.tables.dating import span_of
from rag.tables.match import WITHIN, Wording, dates_meet
from rag.tables.plan import Plan
from rag.tables.request import PER_PERIOD
from rag.tables.sheets import LONGEST_LABEL
from rag.tables.terms import Term, read_terms, years_in
from rag.text.values import Code, Number

CHECKED_CELLS = 30


@dataclass(frozen=True)
class Signs:
    """What speaks for and against a plan."""

    base: float
    bound: float
    """The logarithm of the weight of the terms that chose its rows and columns."""
    titled: float
    """The same, of those that only its titles have."""
    stray: float
    """The words that nothing accounts for, each by how far it is from the table's own."""
    stray_share: float
    qualifiers: float
    """Those of them that stand where a limit would: after "for", or before a row's name."""
    elsewhere: float
    """Those of them that other rows or columns have."""
    unsaid_row: float
    unsaid_column: float
    clash: float
    """Stray words where part of a label went unsaid: "emergency visit" against "Routine visit"."""
    all_rows: float
    """Stray words where no row is named, so that one of them may be a row that is not there."""
    guessed: float
    """Labels that were chosen by a synonym, an abbreviation or a typo."""
    rank: float
    prose: float
    """The question asks for a reason or a procedure, or the cell is a paragraph."""
    crowd: float
    rival: float
    """How near another table came, with another answer."""


WEIGHTS = Signs(
    base=2.5,
    bound=1.0,
    titled=0.3,
    clash=-1.0,
    stray=-0.6,
    stray_share=-3.0,
    qualifiers=-1.0,
    elsewhere=-0.7,
    unsaid_row=-1.5,
    unsaid_column=-1.0,
    all_rows=-2.0,
    guessed=-0.5,
    rank=-0.6,
    prose=-1.5,
    crowd=-0.4,
    rival=-1.0,
)


def strength(signs: Signs) -> float:
    return 1 / (1 + math.exp(-sum(a * b for a, b in zip(astuple(signs), astuple(WEIGHTS), strict=True))))


def unbound(plan: Plan) -> list[int]:
    request = plan.request
    return [p for p, term in enumerate(request.terms) if not (term.is_stop or p in plan.said or p in request.light)]


def limits(plan: Plan) -> list[Term]:
    """What the question sets and the plan would ignore. One is enough to stop it."""
    request, sheet, cells = plan.request, plan.picks[0].sheet, plan.cells[:CHECKED_CELLS]
    labels = {label for cell in cells for label in cell.all_labels}
    stems = {term.stem for label in (*labels, *sheet.titles[-2:]) for term in read_terms(label)}
    stems |= {"percent" for cell in cells if "%" in cell.text}
    ignored = []
    for place, term in enumerate(request.terms):
        if place in plan.said or term.is_stop:
            continue
        if place in request.dates:
            stops = sheet.is_dated or span_of(term, request.ask.today.year)[0] > request.ask.today
        elif request.cues.get(place) in ("difference", "percent", "average"):
            stops = term.stem not in stems
        else:
            stops = bool(term.value and term.word != "one") or (term.denied and place not in request.light)
            stops |= request.ask.periods.used(term.start) and place not in request.light
            stops |= term.stem in PER_PERIOD and bool(stems & PER_PERIOD)
        ignored += [term] * stops
    # Days up to a date or between two are for a calendar to count.
    if request.ask.wants == "length" and (request.says("till", "until") or any(t.until for t in request.terms)):
        return list(request.terms)
    # A row called "July" is not July 2032 in a calendar for 2031.
    asked = [request.terms[place] for place in request.dates if any(place in pick.said for pick in plan.picks)]
    for cell in cells if asked else ():
        own = [term for label in (*cell.all_labels, cell.text) for term in years_in(label)]
        years = own or [term for title in cell.sheet.titles for term in years_in(title)]
        if years and not any(dates_meet(one, two) for one in asked for two in years):
            return ignored + asked
    return ignored


def missing_label(plan: Plan, term: Term) -> list[str]:
    """The labels of the series that lacks a code or a numbered step: empty unless the table has such a series."""
    sheet, terms = plan.picks[0].sheet, plan.request.terms
    labels = [*(label for axis in sheet.axes if axis.column in sheet.naming for label in axis.rows)][
        : CHECKED_CELLS * 10
    ]
    labels += map(sheet.header, range(sheet.table.width))
    before = terms[terms.index(term) - 1]

    def is_sibling(label: str) -> bool:
        *first, last = read_terms(label) or (before,)
        if isinstance(term.value, Code) and isinstance(last.value, Code):
            return term.value.key.rstrip("0123456789") == last.value.key.rstrip("0123456789")
        is_step = isinstance(term.value, Number) and isinstance(last.value, Number)
        return is_step and bool(first) and first[-1].stem == before.stem

    series = list(filter(is_sibling, labels))
    return series if len(series) > 1 and not Wording(term.text).best(series) else []


def read_signs(plan: Plan, picks: Sequence[Pick], likeness: Mapping[str, float], rank: int, rival: float) -> Signs:
    """`likeness` is each word's to the nearest of the table's, and `rank` the table's place in the search."""
    request, sheet = plan.request, plan.picks[0].sheet
    terms, named = request.terms, {place: each for pick in plan.picks for place, each in pick.named.items()}
    stray = {
        place: (0.3 if terms[place].stem in sheet.nearby else 1)
        * min(1, 1.4 - 1.4 * likeness.get(terms[place].word, 0))
        for place in unbound(plan)
    }
    rows = [each.coverage for each in named.values() if not each.heads]
    columns = [each.coverage for each in named.values() if each.heads]
    is_long = any(len(cell.text) > 2 * LONGEST_LABEL for cell in plan.cells[:CHECKED_CELLS])
    is_ticked = all(cell.tick is not None for cell in plan.cells[:CHECKED_CELLS])
    others = {place for pick in picks if pick.sheet is sheet for place in pick.named}
    return Signs(
        base=1,
        bound=math.log(0.5 + sum(request.weights[place] for place in named)),
        titled=math.log(1 + sum(request.weights[place] for place in plan.said.keys() - named)),
        clash=min(sum(stray.values()), 2) * (1 - min(max(rows, default=1), max(columns, default=1))),
        stray=sum(stray.values()),
        stray_share=sum(stray.values()) / (sum(stray.values()) + sum(request.weights[p] for p in plan.said) + 0.1),
        qualifiers=sum(weight for place, weight in stray.items() if _qualifies(plan, place)),
        elsewhere=len(others & stray.keys()),
        unsaid_row=1 - max(rows, default=1),
        unsaid_column=1 - max(columns, default=0.5 if len({cell.column for cell in plan.cells}) == 1 else 0),
        all_rows=min(sum(stray.values()), 2) * (not rows and plan.rows > 1),
        guessed=sum(max(quality for _, quality in each.said) < WITHIN for each in set(named.values())),
        rival=rival,
        rank=math.log(1 + rank),
        prose=(request.wants_prose and not is_ticked) + is_long,
        crowd=math.log(len(plan.cells)) * (plan.operation == "show" and "list" not in plan.cues),
    )


def _qualifies(plan: Plan, place: int) -> bool:
    words = [word for word in plan.request.words[max(place - 2, 0) : place] if word not in ("a", "an", "the")]
    names_row = any(place + 1 in pick.named and not pick.named[place + 1].heads for pick in plan.picks)
    return names_row or (bool(words) and words[-1] in ("for", "in", "on", "at", "as", "during", "with"))
