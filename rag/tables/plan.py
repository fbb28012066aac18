"""From the best picks to the cells that are meant and what to do with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import permutations

from rag.tables.bind import WHOLE, Pick
from rag.tables.match import LIKELY, LOOSE, WITHIN, Wording, amounts_alike
from rag.tables.request import Request
from rag.tables.sheets import LONGEST_LABEL, Cell, dating, in_force, span_of
from rag.tables.terms import dates_in, read_terms, straddling, undated
from rag.text.values import Contact, DateSpan, Interval, Number, unit_named
from rag.text.words import word_pairs

TIE = 0.06
MOST_NARROWED = 600
MOST_OPERANDS, MOST_PAIRED = 5, 30
TOTALS = frozenset(("sum", "average", "max", "min"))
_PER = word_pairs("daily:day, diem:day, ie:day, meals:day, hotel:night, lodging:night, accommodation:night")
_LINKS = ("and", "or", "vs", "versus", "than", "to", "from", "plus", "of", "compared", "then")


@dataclass(eq=False)
class Plan:
    request: Request
    picks: list[Pick]
    """One for each thing that is named, in the question's order."""
    said: dict[int, float]
    """The terms that are accounted for, each with how well."""
    cues: set[str]
    """What the question calls for, beyond the words that a label has."""
    cells: list[Cell] = field(default_factory=list)
    operation: str = "show"
    unused: list[Cell] = field(default_factory=list)
    """Cells that a filter could not judge."""
    coming: list[Cell] = field(default_factory=list)
    quantities: list[Number] = field(default_factory=list)
    """The asker's own counts, one for each cell."""
    known: float = 0
    """How much of what else is known of the asker chose the cells."""

    @property
    def rows(self) -> int:
        return len({(cell.sheet, cell.place) for cell in self.cells})


def make_plan(request: Request, best: Pick, family: Sequence[Pick]) -> Plan | None:
    """`family` holds the picks of the best one's table, and of the tables in a series with it."""
    chosen = _named_things(request, best, family)
    said = {place: max(pick.said.get(place, 0) for pick in chosen) for pick in chosen for place in pick.said}
    named = (pair for pick in chosen for each in pick.named.values() if each.coverage >= 0.5 for pair in each.said)
    exact = {place for place, quality in named if quality > LIKELY or request.cues.get(place) == "difference"}
    plan = Plan(request, chosen, said, {cue for place, cue in request.cues.items() if place not in exact})
    plan.cues |= {"sum"} if chosen[1:] and "plus" in plan.cues else set()
    for pick in chosen:
        # A header that is said in full and still leaves several columns has not ruled out those that say more.
        ties = (
            each
            for each in family
            if abs(each.score - pick.score) < (WHOLE if pick.columns[1:] and each.places is pick.places else TIE)
            and each.said.keys() == pick.said.keys()
        )
        cells = [cell for each in ties if each.named.keys() == pick.named.keys() for cell in _cells(plan, each)]
        cells = list(dict.fromkeys(cells))
        plan.cells += _dated(plan, pick, _narrowed(plan, pick, cells)) if 0 < len(cells) <= MOST_NARROWED else cells
    plan.cells = list(dict.fromkeys(plan.cells))
    if plan.cells:
        _filter(plan)
    if plan.cells:
        _choose_operation(plan)
    for cell in plan.cells if plan.rows == 1 else ():
        own = request.wording.fit(cell.text[:LONGEST_LABEL]).said  # "$20 copay" accounts for "copay".
        plan.said = {place: LOOSE for place in own if not request.terms[place].value} | plan.said
    per = _units(plan.cells[0]) if plan.cells else ()
    plan.said = {place: LIKELY for place, word in enumerate(request.words) if _unit(word) in per} | plan.said
    return plan if plan.cells else None


def _named_things(request: Request, best: Pick, family: Sequence[Pick]) -> list[Pick]:
    """The best pick, and others for the labels that it leaves over: "Leeds and York", "step 4 than step 3"."""
    own = [pick for pick in family if pick.sheet.content is best.sheet.content]

    def gain(pick: Pick) -> float:
        least = 0 if request.says("plus") else 0.5
        new = {p for p, each in pick.named.items() if each.coverage >= least and (each.heads or request.says(*_LINKS))}
        new -= set() if request.says("and", "plus", "than", "percentage of") else request.light
        new |= {p for p in pick.said if request.terms[p].value and p not in pick.named}
        for other in chosen:
            if other.keys and (not pick.keys or set(pick.columns) & set(other.keys)):
                return 0
            new -= other.named.keys() | {p for p in other.said if not (p in pick.named and pick.named[p].whole)}
        return sum(request.weights[place] for place in new if not request.terms[place].is_stop)

    chosen = [best]
    while len(chosen) < MOST_OPERANDS and (others := [pick for pick in own if pick.named and gain(pick)]):
        chosen.append(max(others, key=lambda pick: pick.score + gain(pick) / 2))
    if chosen[1:]:
        # Two things are named one after the other, so the words that tell them apart do not cross.
        wanted = {place for pick in chosen for place in _telling(pick, request)}
        likely = [(pick, _telling(pick, request)) for pick in sorted(own, key=lambda pick: -pick.score)[:MOST_PAIRED]]
        pairs = [
            [one, two]
            for (one, a), (two, b) in permutations(likely, 2)
            if a | b >= wanted and max(a - b, default=math.inf) < min(b - a, default=0) and one.keys[:1] == two.keys[:1]
        ]
        chosen = max(pairs, key=lambda pair: pair[0].score + pair[1].score, default=chosen)
    shared = set.intersection(*(set(pick.named) for pick in chosen))
    return sorted(chosen, key=lambda pick: min(pick.named.keys() - shared or pick.said))


def _telling(pick: Pick, request: Request) -> set[int]:
    return {
        *pick.named,
        *(place for place, quality in pick.said.items() if request.terms[place].value and quality > WITHIN),
    }


def _cells(plan: Plan, pick: Pick) -> list[Cell]:
    """Where no column is named: those of the kind that is asked for, the rows' names, or else all the others."""
    sheet, request = pick.sheet, plan.request
    first = min(sheet.naming) if sheet.kinds[0] == "number" else 0  # Figures before the names only number the rows.
    others = [column for column in range(first, sheet.table.width) if column not in sheet.naming]
    wanted = [c for c in others if sheet.kinds[c] == request.wants and "fax" not in sheet.header(c).lower()]
    columns = pick.columns or wanted
    if request.contact_kinds and not any(sheet.kinds[column] == "contact" for column in pick.columns):
        # "Who is the manager, and their phone?" names one column and asks for two.
        values = ((c, Cell(sheet, pick.places[0], c).value) for c in others if "fax" not in sheet.header(c).lower())
        asked = (c for c, value in values if isinstance(value, Contact) and value.kind in request.contact_kinds)
        columns = [*pick.columns, *asked] or wanted
    if not columns and not set(pick.keys) & set(sheet.naming) and request.says("which", "who", "many", "list"):
        columns = sheet.naming[-1:]
    if not columns and request.wants_figure:
        columns = [column for column in others if column in sheet.figure_columns and column not in pick.keys]
    # Side by side, two lists repeat their headers, and a name has only the cells up to the next name.
    names = [column for column in range(sheet.table.width) if sheet.headers[column] == sheet.headers[0] != []]
    if len(pick.keys) == 1 and pick.keys[0] in names and 1 not in names and len(names) > 1:
        columns = [column for column in columns or others if 0 < column - pick.keys[0] < names[1]]
    columns = columns or [column for column in others if column not in pick.keys] or others * (len(pick.places) == 1)
    columns = [c for c in columns if any(sheet.rows[place].cells[c] for place in pick.places)] or columns
    return [Cell(sheet, place, column) for place in pick.places for column in columns]


def _narrowed(plan: Plan, pick: Pick, cells: list[Cell]) -> list[Cell]:
    """Settles ties: by the tightest band and by what else is known of the asker."""
    request, wording = plan.request, plan.request.wording
    if any(isinstance(request.terms[place].value, Number | Interval) for place in pick.named):
        # 9 years is both "over 2" and "over 8", and $40 both "up to $50" and "up to $500".
        ends = {}
        for cell in cells:
            for term in (term for label in cell.all_labels for term in read_terms(label)):
                band = term.value
                if isinstance(band, Interval) and None in (band.low, band.high) and wording.fit(term.text).said:
                    ends[cell] = (band.low or 0) - (band.high or 0)
        cells = [cell for cell in cells if cell not in ends or ends[cell] == max(ends.values())]
    if known := " ; ".join(filter(None, (request.ask.background, *request.ask.profile.facts))):
        wording = Wording(known)
        values = {place for place, term in enumerate(wording.terms) if term.value}
        fits = {cell: map(wording.fit, (*cell.all_labels, *cell.sheet.titles[-2:])) for cell in cells}
        scores = {cell: sum(fit.score for fit in fits[cell] if fit.whole or values & set(fit.said)) for cell in cells}
        plan.known = max(scores.values())
        cells = [cell for cell in cells if scores[cell] == plan.known]
    return cells


def _dated(plan: Plan, pick: Pick, cells: list[Cell]) -> list[Cell]:
    """Keeps what is in force today or on the date that is asked about, unless the question looks across dates."""
    request, today = plan.request, plan.request.ask.today
    days = {cell: held.in_year(today.year).first for cell in cells if isinstance(held := cell.value, DateSpan)}
    ahead = [day for day in days.values() if day >= today]
    if "next" in plan.cues and ahead and len({cell.column for cell in days}) == 1:
        return [cell for cell in days if days[cell] == min(ahead)]
    is_across = request.says("each", "every", "all") and request.says("years") and not request.dates
    if is_across or not (datings := [when for cell in cells if (when := dating(cell))]):
        return cells
    asked = [p for p in request.dates if p in pick.said] or [p for p in request.dates if p not in plan.said]
    day, is_series = today, all(when.takes_effect for when in datings)
    if len(asked) == 1:
        first, last = span_of(request.terms[asked[0]], today.year)
        day = today if first <= today <= last else last
        if is_series and min(when.first for when in datings) <= day and first.year <= today.year:
            plan.said.setdefault(asked[0], LIKELY)
    kept, coming = in_force(cells, day)
    ranges = (request.terms[place] for place in asked if place in pick.said and request.terms[place].until)
    is_range = any(term != straddling(term, span_of(term, 0)[0].year) for term in ranges)
    if len(plan.picks) == 1 and plan.cues & {*TOTALS, "difference", "more"} and (is_range or len(kept) == 1):
        return cells if is_range or "average" in plan.cues or not is_series else kept
    plan.coming += coming if day == today and is_series else []
    return kept


def _filter(plan: Plan) -> None:
    """Applies a bound such as "more than 3" to the one column of figures."""
    request, pick = plan.request, plan.picks[0]
    figures = {cell.column for cell in plan.cells if cell.sheet.kinds[cell.column] == "number"}
    for place, term in enumerate(request.terms):
        if not isinstance(wanted := term.value, Interval | Number) or place in plan.said or term.denied:
            continue
        if len(figures) == 1 and plan.rows > 1 and (isinstance(wanted, Interval) or request.says("which", "who")):
            tested = [cell for cell in plan.cells if cell.column in figures and cell.place not in cell.sheet.totals]
            passed = {(c.sheet, c.place) for c in tested if (number := c.number) and amounts_alike(wanted, number)}
            plan.unused += [cell for cell in tested if not cell.number]
            plan.cells = [cell for cell in plan.cells if (cell.sheet, cell.place) in passed]
            plan.said[place] = LIKELY
    for column in pick.keys:
        if pick.sheet.kinds[column] == "date" and (plan.rows > 1 or "list" in plan.cues):
            cells = (Cell(pick.sheet, place, column) for place in range(len(pick.sheet.rows)))
            plan.unused += [cell for cell in cells if cell.place not in pick.sheet.totals and not dates_in(cell.text)]


def _choose_operation(plan: Plan) -> None:
    request, cues, pick, cells = plan.request, plan.cues, plan.picks[0], plan.cells
    parts = [cell for cell in cells if cell.place not in cell.sheet.totals]
    spans = (request.terms[place] for place in pick.said if len(plan.picks) == 1)
    is_range = any(t.until or (isinstance(t.value, Interval) and t.value.low and t.value.high) for t in spans)
    if len({cell.sheet.content.version.id for cell in cells}) > 1 and not cues & {"difference", "more"}:
        return  # Two documents' rows do not add up.
    if quantities := _quantities(plan):
        plan.operation, plan.quantities = "times", list(quantities.values()) * (len(cells) // len(quantities))
        plan.said |= dict.fromkeys(quantities, LIKELY)
    elif cues & {"difference", "more", "percent"} and len(cells) > 1:
        starts = {cell: when.first for cell in cells if (when := dating(cell))}
        if by_date := len(set(starts.values())) == len(cells):
            cells.sort(key=starts.__getitem__)
        elif request.says("than"):
            cells.reverse()
        is_comparison = bool(cues & {"difference", "more"})
        takes_ends = is_comparison and (is_range or cues >= {"max", "min"})
        if takes_ends and 1 in (plan.rows, len({cell.column for cell in cells})):
            cells[:] = [cell for cell in cells if cell.number]
            del cells[1:-1]
        if len(cells) == 2 and (len(plan.picks) == 2 or takes_ends or (is_comparison and by_date)):
            plan.operation = "difference" if "percent" not in cues else "change" if is_comparison else "share"
    elif len(cells) > 1 and len(asked := cues & TOTALS) == 1:
        # Columns that merely tie, such as "single" and "family", are alternatives: they do not add up.
        columns = {(cell.sheet, cell.column) for cell in cells}
        headers = {undated(sheet.header(column)) for sheet, column in columns if sheet.kinds[column] == "number"}
        is_series = "sum" not in asked and plan.rows == 1 and not request.says("starting")
        if len(plan.picks) > 1 or len(headers) <= 1 or is_series or is_range:
            plan.operation, plan.cells = asked.pop(), cells if len(plan.picks) > 1 else parts or cells
    if plan.operation != "show":
        plan.said |= {p: 1 for p, cue in request.cues.items() if cue in (plan.operation, "difference", "percent")}


def _unit(word: str) -> str:
    return unit_named(_PER.get(word, word).removesuffix("ly"))


def _units(cell: Cell) -> set[str]:
    """What a cell may be a rate for."""
    labels = (*cell.all_labels, *cell.sheet.titles[-1:], cell.text[:LONGEST_LABEL])
    return {_unit(term.word) for label in labels for term in read_terms(label)} - {"", "year", "%"}


def _quantities(plan: Plan) -> dict[int, Number]:
    """The asker's own count for each cell, in the unit that the cell is for: "3 nights", or a year of months."""
    counts = dict[int, Number]()
    per = {unit for cell in plan.cells[:MOST_OPERANDS] for unit in _units(cell)}
    for place, term in enumerate(plan.request.terms):
        count = Number(Decimal(12), "month") if term.word in ("annual", "yearly", "year") else term.value
        is_count = isinstance(count, Number) and not (count.ordinal or count.currency or place in plan.said)
        if is_count and isinstance(count, Number) and (count.unit in per or (counts and not count.unit)):
            counts[place] = replace(count, unit=count.unit or counts[min(counts)].unit)
    is_shared = len(counts) == 1 and "sum" in plan.cues
    return counts if len(plan.cells) == len(plan.picks) and (is_shared or len(counts) == len(plan.cells)) else {}
