"""Plans over one selection: a look-up, or an operation along the axis that the question leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile

from rag.tables.candidates import OPEN_COLUMN_COST, OPEN_ROW_COST
from rag.tables.defaults import is_total, latest, prefer, start
from rag.tables.english import Cue
from rag.tables.planning.draft import EXTREMES, Draft, change, live
from rag.tables.planning.selection import LONG_SELECTION, Selection
from rag.tables.plans import Operation, Plan
from rag.tables.rates import rate_units
from rag.tables.sheets import Fact
from rag.text.values import Code, DateSpan, Interval, Number

STATED_BONUS = 0.4
"""For a cell that already holds the change or percentage asked for."""
IMPLIED_COST = 0.2
"""For computing with a cell that the question does not name."""


def plan_one(cells: Selection) -> Draft | None:
    for attempt in (
        _next,
        _last,
        _before,
        _filtered,
        _counted,
        _ranked,
        _aggregated,
        _implied_pair,
        _multiplied,
        _listed,
    ):
        if draft := attempt(cells):
            return draft
    if len(cells.lead.rows) > LONG_SELECTION and cells.lead.open_row:
        # Nothing picks a row of the export. The plan serves only to be told which code it lacks.
        kinds = {kind for label in cells.lead.first.row_name for kind in label.kinds}
        coded = any(
            isinstance(term.value, Code) and term.kind in kinds for term in cells.query.terms[: len(cells.query.asked)]
        )
        return Draft(Plan(Operation.LOOKUP, (cells.lead.first,)), [cells.lead]) if coded else None
    worked = [cue for cue in (Cue.CHANGE, Cue.PERCENT, Cue.RATIO) if cue in cells.query.cues]
    stated = (
        bool(worked) and not any(live(cue, cells.lead) for cue in worked) and cells.lead.column.derived <= {*worked}
    )
    return Draft(Plan(Operation.LOOKUP, tuple(cells.settled)), [cells.lead], bonus=STATED_BONUS * stated)


def _along(cells: Selection, operation: Operation, facts: Sequence[Fact], *cues: Cue) -> Draft:
    """An operation that runs along an open axis is less the worse for its being open."""
    cost = OPEN_ROW_COST if cells.lead.open_row else OPEN_COLUMN_COST * cells.lead.open_column
    return Draft(Plan(operation, tuple(facts)), [cells.lead], cells.query.cued(*cues), cost / 2)


def _amount(fact: Fact) -> Decimal:
    return number.total if (number := fact.number) else Decimal(0)


def _next(cells: Selection) -> Draft | None:
    """The next rate to take effect, or the next date in a column."""
    today = cells.query.today
    if Cue.NEXT not in cells.query.cues:
        return None
    if cells.lead.first.effective and cells.lead.first.number:
        coming = [
            fact for fact in cells.history(cells.settled[0]) if start(fact) > today and not cells.lead.open_column
        ]
    else:
        days = {fact: day for fact in cells.tied if isinstance(day := fact.value, DateSpan) and day.year}
        coming = sorted((fact for fact in days if days[fact].last >= today), key=lambda fact: days[fact].first)
    return _along(cells, Operation.LOOKUP, coming[:1], Cue.NEXT, Cue.CHANGE) if coming else None


def _last(cells: Selection) -> Draft | None:
    """The last date of a period that is named, or else the last that has passed."""
    if Cue.LAST not in cells.query.cues:
        return None
    days = {fact: day.first for fact in cells.tied if isinstance(day := fact.value, DateSpan) and day.year}
    past = [fact for fact in days if days[fact] <= cells.query.today or cells.query.says("of|in")]
    return _along(cells, Operation.LOOKUP, [max(past, key=days.__getitem__)], Cue.LAST) if past else None


def _before(cells: Selection) -> Draft | None:
    """The rate that a named one replaced."""
    query, fact = cells.query, cells.lead.first
    if not (live(Cue.BEFORE, cells.lead) and fact.effective and fact.number) or len(cells.settled) > 1:
        return None
    [fact] = cells.settled
    named = any(query.terms[at].whole and share == 1 for at, share in cells.lead.credit.items())
    history = cells.history(fact)
    earlier = history[: history.index(fact)] if named and fact in history else []
    # Before a bare date is before every rate of that date; before an adjustment is just the rate that it adjusted.
    worded = fact.effective and any(
        query.terms[at].key for at in cells.search.bindings[fact.sheet].hits(fact.effective)
    )
    earlier = earlier if worded else [other for other in earlier if start(other) < start(fact)]
    return _along(cells, Operation.LOOKUP, earlier[-1:], Cue.BEFORE) if earlier else None


def _filtered(cells: Selection) -> Draft | None:
    """A band or an amount that is no label picks cells by their values: "which roles have over 3 days"."""
    query, lead = cells.query, cells.lead
    if not lead.first.number or not query.says(r"which|who|how many|list|any|all|what (?!was|is|does)\w+s"):
        return None
    for index in query.values:
        band = query.terms[index].value
        if index in lead.credit or not isinstance(band, Number | Interval) or len(cells.spread) < 2:
            continue
        if isinstance(band, Number):
            if band.total not in map(_amount, cells.spread):
                continue
            band = Interval(band.total, band.total)
        plan = Plan(Operation.COUNT if Cue.COUNT in query.cues else Operation.LIST, tuple(cells.spread), where=band)
        return Draft(plan, [lead], [index, *query.cued(Cue.LIST, Cue.COUNT)], OPEN_ROW_COST * lead.open_row)
    return None


def _counted(cells: Selection) -> Draft | None:
    """Asked "how many", count labels or records; but where a column holds that very number, read it."""
    query, sheet, lead = cells.query, cells.sheet, cells.lead
    after = max(query.cued(Cue.COUNT), default=len(query.terms))
    noun = next((index for index in query.asked if index > after and query.terms[index].weight), None)
    if noun is None:
        return None
    key = query.terms[noun].key
    phrase = list(takewhile(lambda index: query.terms[index].weight, query.asked[noun:]))
    if sheet.steps and lead.open_column and key in sheet.steps[0].words:
        last = cells.alike[-1]
        facts = [fact for fact in cells.alike if (fact.sheet, fact.row) == (last.sheet, last.row)]
    elif any(index in lead.binding.columns[column.index] for index in phrase for column in sheet.amounts):
        return None
    else:
        facts = [] if sheet.has_total and lead.open_row else _records(cells, key)
    if not facts:
        return None
    draft = _along(cells, Operation.COUNT, facts, Cue.COUNT)
    draft.used += [noun] if key in facts[0].header.words or not (lead.open_row or lead.first.effective) else []
    return draft


def _records(cells: Selection, noun: str) -> list[Fact]:
    """The selected rows' distinct cells in the column that a noun names, or else the rows themselves."""
    sheet, ties = cells.sheet, cells.search.ties(cells.lead, loosely=True)
    rows = sorted({row for tie in ties if tie.sheet is sheet for row in tie.rows})
    named = next((column for column in sheet.columns if column.cells and noun in column.words), None)
    if len(rows) == 1 and (cells.lead.first.number or any(match.label.names for match in cells.lead.row_matches)):
        return []
    if named:
        return list({sheet.grid[row][named.index]: Fact(sheet, row, named.index) for row in rows}.values())
    first = next(column for column in sheet.columns if column.names)
    return [Fact(sheet, row, first.index) for row in rows] if sheet.is_export or not sheet.amounts else []


def _ranked(cells: Selection) -> Draft | None:
    query = cells.query
    extremes = [cue for cue in EXTREMES if cue in query.cues]
    if not extremes or len(facts := cells.spread) < 2 or not facts[0].number:
        return None
    if len(extremes) == 2:
        ends = (min(facts, key=_amount), max(facts, key=_amount))
        return (
            _along(cells, change(query), ends, *extremes, Cue.CHANGE, Cue.PERCENT) if query.cued(Cue.CHANGE) else None
        )
    [cue] = extremes
    # A column "High" explains the word, but the year's high is still the highest of its quarters'.
    seasonal = len(facts) <= LONG_SELECTION and len({fact.period for fact in latest(facts, query.today)}) > 1
    if not (seasonal or live(cue, cells.lead)):
        return None
    for index in (query.cues[cue][0] - 1, query.cues[cue][0] + 1):
        count = query.terms[index].value if index in query.asked and index not in cells.lead.credit else None
        if isinstance(count, Number) and not count.ordinal and 1 < count.amount < len(facts):
            facts = sorted(facts, key=_amount, reverse=cue == Cue.HIGHEST)[: int(count.amount)]
            folds = {Cue.AVERAGE: Operation.AVERAGE, Cue.SUM: Operation.SUM}
            operation = next((fold for word, fold in folds.items() if live(word, cells.lead)), Operation.LIST)
            draft = _along(cells, operation, facts, cue, *folds)
            draft.used.append(index)
            return draft
    return _along(cells, EXTREMES[cue], facts, cue)


def _aggregated(cells: Selection) -> Draft | None:
    query, lead = cells.query, cells.lead
    if live(Cue.AVERAGE, lead):
        totals = prefer(cells.tied, is_total) if lead.open_row and cells.sheet.has_total else []
        facts = totals if len(totals) > 1 else cells.spread
        if len(facts) > 1 and facts[0].number:
            return _along(cells, Operation.AVERAGE, facts, Cue.AVERAGE)
    if live(Cue.SUM, lead) or (Cue.SUM in query.cues and query.has_range):
        facts = cells.settled
        if len(facts) > 1 and facts[0].number:
            return _along(cells, Operation.SUM, facts, Cue.SUM)
    return None


def _implied_pair(cells: Selection) -> Draft | None:
    """With one cell named, a change is from its previous date and a percentage is of its total."""
    query, lead, sheet = cells.query, cells.lead, cells.sheet
    if not query.cued(Cue.CHANGE, Cue.PERCENT):
        return None
    fact, *others = cells.settled
    if not fact.number or fact.header.derived or (others and (lead.open_row or lead.open_column)):
        return None
    if live(Cue.CHANGE, lead):
        earlier = [other for other in cells.history(fact) if start(other) < start(fact)]
        plan = Plan(change(query), (*earlier[-1:], fact))
        return Draft(plan, [lead], query.cued(Cue.CHANGE, Cue.PERCENT)) if earlier else None
    if live(Cue.PERCENT, lead) and fact.number.unit != "%" and sheet.has_total and not sheet.is_total(fact.row):
        totals = [Fact(sheet, row, fact.column) for row in sheet.rows if row > fact.row and sheet.is_total(row)]
        plan = Plan(Operation.SHARE, (fact, *totals[:1]))
        return Draft(plan, [lead], query.cued(Cue.PERCENT, Cue.SUM), -IMPLIED_COST) if totals else None
    return None


def _multiplied(cells: Selection) -> Draft | None:
    for index, quantity, unit in cells.query.quantities():
        if index not in cells.lead.own and len(cells.settled) <= LONG_SELECTION:
            rates = [fact for fact in cells.settled if fact.number and fact.number.unit != "%"]
            rates = [fact for fact in rates if unit in rate_units(fact)]
            if len(rates) == 1:
                plan = Plan(Operation.PRODUCT, tuple(rates), quantity=quantity)
                return Draft(plan, [cells.lead], [index, *cells.query.cued(Cue.SUM)])
    return None


def _listed(cells: Selection) -> Draft | None:
    query = cells.query
    if not (live(Cue.LIST, cells.lead) or Cue.HISTORY in query.cues):
        return None
    facts = cells.tied if query.says(r"table|scale|range|respective\w*") and len(cells.tied) > 1 else cells.alike
    plan = Plan(Operation.LIST, tuple(facts))
    return Draft(plan, [cells.lead], query.cued(Cue.LIST, Cue.HISTORY)) if len(facts) > 1 else None
