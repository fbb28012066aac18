"""From the best picks to the cells that are meant."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product

from rag.tables.bind import Pick
from rag.tables.dating import dating, in_force
from rag.tables.execute import aggregate
from rag.tables.match import LIKELY, Wording, amounts_alike
from rag.tables.request import CHANGES, SYNONYMS, Request
from rag.tables.sheets import Cell, without_totals
from rag.tables.terms import STARTS, dates_in, read_terms, span_of, units_in
from rag.tables.things import named_things
from rag.text.values import DateSpan, Interval, Number, periods_in
from rag.text.words import stems

TIE = 0.06
MOST_NARROWED = 600
TOTALS = frozenset(("sum", "average", "max", "min"))


@dataclass(eq=False)
class Plan:
    request: Request
    picks: list[Pick]
    """One for each thing that is named, in the question's order."""
    said: dict[int, float]
    """The terms that are accounted for, each with how well."""
    cues: set[str]
    """What the question calls for, beyond the words that a label has."""
    groups: list[list[Cell]] = field(default_factory=list)
    """Each pick's cells."""
    cells: list[Cell] = field(default_factory=list)
    operation: str = "show"
    unused: list[Cell] = field(default_factory=list)
    """Cells that a filter could not judge."""
    coming: list[Cell] = field(default_factory=list)
    quantities: list[Number] = field(default_factory=list)
    """The asker's own counts, one for each cell."""
    pairs: list[list[Cell]] = field(default_factory=list)
    """What is compared, each from its first cell to its second."""
    has_repeats: bool = False
    """Whether a cell stands for several rows that agree."""

    @property
    def rows(self) -> int:
        return len({(cell.sheet, cell.place) for cell in self.cells})


def make_plan(request: Request, best: Pick, family: Sequence[Pick]) -> Plan | None:
    """`family` holds the picks of the best one's table, and of the tables in a series with it."""
    things = named_things(request, best, family)
    chosen = [pick for pick, _ in things]
    said = {place: max(pick.said.get(place, 0) for pick in chosen) for pick in chosen for place in pick.said}
    cues = {place: cue for place, cue in request.cues.items() if not any(_has_cue(request, it, place) for it in chosen)}
    plan = Plan(request, chosen, said, set(cues.values()))
    for pick, stretch in things:
        ties = (each for each in family if _ties(request, each, pick))
        cells = list(dict.fromkeys(cell for each in ties for cell in _cells(request, each)))
        figures = [cell for cell in cells if cell.column in cell.sheet.figure_columns]
        # Beside nothing but figures such as "2 years", an amount among words may be what is meant.
        if figures and not pick.places[1:] and all(cell.number and cell.number.unit for cell in figures):
            figures = [cell for cell in cells if cell in figures or cell.has_money]
        figures = [cell for cell in figures if pick.columns or cell.column not in cell.sheet.ranking] or figures
        cells = _starting(request, pick, figures if figures and request.wants_figure else cells)
        cells = _dated(plan, pick, stretch, _narrowed(plan, pick, cells)) if 0 < len(cells) <= MOST_NARROWED else cells
        cells = _without_repeats(plan, cells) if pick.keys and not plan.cues & {"sum", "list"} else cells
        cells = _for_the_period(plan, cells) if len(cells) <= MOST_NARROWED else cells
        cells = [end for cell in cells for end in cell.ends] if plan.cues & {"max", "min"} else cells
        # In "the top of band 6 and the bottom of band 7", each thing is one end of its figures.
        ends = [place for place in cues if cues[place] in ("max", "min")] if things[1:] else []
        for place in ([place for place in ends if place in stretch] or ends)[:1] if cells[1:] else ():
            end = aggregate(cues[place], without_totals(cells))
            cells, said[place] = list(end.cells[:1]) if end else cells, 1
        plan.groups.append(cells)
    plan.cells = list(dict.fromkeys(chain(*plan.groups)))
    _filter(plan)
    return plan if plan.cells else None


def _ties(request: Request, one: Pick, best: Pick) -> bool:
    """Picks tie if they score alike. So does one cell at two dates, whatever else its titles or headers say."""
    if one.named.keys() != best.named.keys() or (one.said.keys() ^ best.said.keys()) - request.light:
        return False
    if one.said.keys() == best.said.keys() and abs(one.score - best.score) < TIE:
        return True
    least = {p: min(q, 1 if p in request.dates else LIKELY) for p, q in best.said.items() if p not in request.light}
    own = _naming(request, one)
    if (
        own != _naming(request, best)
        or not any(heads for *_, heads in own)
        or any(one.said[p] < least[p] for p in least)
    ):
        return False
    return len({when.first for it in (one, best) if (when := dating(it.first_cell))}) == 2


def _naming(request: Request, pick: Pick) -> set[tuple[int, bool, float, bool]]:
    """How fully each label is named, but for a header that has the question's date."""
    undated = ((p, it) for p, it in pick.named.items() if not (it.heads and dict(it.said).keys() & request.dates))
    return {(place, each.whole, each.coverage, each.heads) for place, each in undated}


def _has_cue(request: Request, pick: Pick, place: int) -> bool:
    """Whether a word such as "maximum" names a label, and so calls for no operation."""
    if not (mention := pick.named.get(place)):
        return False
    if mention.heads and request.cues[place] in ("max", "min", "sum") and not request.says("which", "who"):
        return True
    return mention.coverage >= 0.5 and (dict(mention.said)[place] > LIKELY or request.cues[place] == "difference")


def _cells(request: Request, pick: Pick) -> list[Cell]:
    """Where no column is named: the contacts that are asked for, the rows' names, or else all the others."""
    sheet, others = pick.sheet, pick.sheet.value_columns
    # "Who is the manager, and their phone?" names one column and asks for two.
    named = {kind for column in pick.columns for kind in Cell(sheet, pick.places[0], column).contacts}
    filled = [c for c in others if any(sheet.rows[place].cells[c] for place in pick.places)]
    asked = [
        c
        for c in (*filled, *set(sheet.naming) - set(pick.keys))
        if Cell(sheet, pick.places[0], c).contacts & (request.ask.contacts - named)
    ]
    if (asked or pick.columns) and request.says("who", "name"):
        asked += [c for c in filled if "name" in stems(sheet.header(c))][:1]
    # Without a header, nothing says which cell has the person's name.
    columns = sorted({*pick.columns, *(others if asked and not sheet.table.header_rows else asked)})
    lists_names = request.wants_names and not (request.says("list") and request.wants_figure)
    lists_names &= not (request.says("who") and set(filled) - set(pick.keys))  # The rows may be named by their posts.
    if not columns and lists_names and (pick.places[1:] or not set(pick.keys) & set(sheet.naming)):
        columns = [column for column in sheet.naming if column not in pick.keys][-1:]
    columns = columns or [column for column in others if column not in pick.keys] or others * (len(pick.places) == 1)
    columns = [c for c in columns if c in (*filled, *sheet.naming)] or columns
    return [Cell(sheet, place, column) for place in pick.places for column in columns]


def _for_the_period(plan: Plan, cells: list[Cell]) -> list[Cell]:
    """Of a row's hourly and monthly rates, "30 hours" picks the first. So does "hourly", where no label parts them."""
    request = plan.request
    per = {it.unit for p, it in request.counts.items() if p not in plan.said and request.terms[p].value}
    cells = [cell for cell in cells if per and per & units_in(cell.sheet.header(cell.column))] or cells
    if "hour" not in (*per, *periods_in(request.ask.text)):
        return cells
    # The second line of a row has no name of its own.
    above_hourly = {replace(it, place=it.place - 1) for it in cells if it.is_second_line and "hour" in it.units}
    return [cell for cell in cells if cell not in above_hourly or "hour" in cell.units]


def _starting(request: Request, pick: Pick, cells: list[Cell]) -> list[Cell]:
    """A period that only runs into May does not "start in May"."""
    for column, place in product({*pick.sheet.bounds[:1]} & {*pick.keys}, request.dates):
        said = request.wording.fit(pick.sheet.header(column)).said
        if any(p in said and request.terms[p].stem in SYNONYMS["start"] for p in (place - 1, place - 2)):
            first, _ = span_of(request.terms[place], request.ask.today.year)
            starts = {cell: replace(cell, column=column).value for cell in cells if cell.sheet is pick.sheet}
            early = {
                cell for cell, day in starts.items() if isinstance(day, DateSpan) and day.year and day.first < first
            }
            cells = [cell for cell in cells if cell not in early]
    return cells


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
    plain = [cell for cell in cells if not any(_says_more(wording, it) for it in cell.sheet.headers[cell.column])]
    cells = plain if plain and pick.columns else cells
    if known := " ; ".join(filter(None, (request.ask.background, *request.ask.profile.facts))):
        wording = Wording(known)
        fits = {cell: map(wording.fit, (*cell.all_labels, *cell.sheet.titles[-2:])) for cell in cells}
        scores = {cell: sum(fit.score for fit in fits[cell] if fit.coverage) for cell in cells}
        cells = [cell for cell in cells if scores[cell] == max(scores.values())]
    return cells


def _says_more(wording: Wording, header: str) -> bool:
    """Beside "On signing", neither "12 months from signing" nor "Before signing" is meant by "on signing"."""
    fit = wording.fit(header)
    is_timed = any(isinstance(it.value, Number | Interval) and it.value.unit in ("month", "year") for it in fit.missing)
    sides = {it.side for it in read_terms(header)} - {it.side for it in wording.terms}
    return bool(fit.said) and (is_timed or "before" in sides)


def _without_repeats(plan: Plan, cells: list[Cell]) -> list[Cell]:
    """An export repeats a grade's pay for each of its posts."""
    kept = [cell for cell in cells if (cell.sheet, cell.place) == (cells[0].sheet, cells[0].place)]
    own = {(cell.sheet.header(cell.column), cell.text) for cell in kept if cell.column in cell.sheet.figure_columns}
    if kept == cells or any((cell.sheet.header(cell.column), cell.text) not in own for cell in cells):
        return cells
    plan.has_repeats = True
    return kept


def _dated(plan: Plan, pick: Pick, stretch: range, cells: list[Cell]) -> list[Cell]:
    """Keeps what is in force today or on the date that is asked about, unless the question looks across dates."""
    request, today = plan.request, plan.request.ask.today
    days = {cell: held.in_year(today.year).first for cell in cells if isinstance(held := cell.value, DateSpan)}
    ahead = [day for day in days.values() if day >= today]
    if "next" in plan.cues and ahead and len({cell.column for cell in days}) == 1:
        return [cell for cell in days if days[cell] == min(ahead)]
    if request.says("this", "current", "now") and pick.sheet.bounds and not pick.keys:
        return [cell for cell in cells if (when := dating(cell)) and when.first <= today <= when.last]
    is_across = request.says("each", "every", "all") and request.says("years", "for each year") and not request.dates
    if is_across or not (datings := [when for cell in cells if (when := dating(cell))]):
        return cells
    asked = [p for p in request.dates if p in pick.said] or [p for p in request.dates if p not in plan.said]
    asked = [p for p in asked if p in stretch] or asked
    day, is_series = today, all(when.takes_effect for when in datings)
    if len(asked) == 1:
        first, last = span_of(request.terms[asked[0]], today.year)
        day = today if first <= today <= last else last
        # "From May 2031" asks for a new scale, and not for the last one that the documents have.
        is_a_start = request.words[asked[0] - 1] in STARTS or request.terms[asked[0]].side == "after"
        if is_series and first.year <= today.year and not is_a_start and min(when.first for when in datings) <= day:
            plan.said.setdefault(asked[0], LIKELY)
    kept, coming = in_force(cells, day)
    spans = (span_of(request.terms[place], today.year) for place in asked if place in pick.said)
    is_over_time = any((last - first).days > 366 for first, last in spans) or ("average" in plan.cues and not kept[1:])
    if len(plan.picks) == 1 and plan.cues & (TOTALS | CHANGES) and is_over_time:
        return cells
    plan.coming += coming if day == today and is_series else []
    return kept


def _filter(plan: Plan) -> None:
    """Applies a bound such as "more than 3" to the one column of figures."""
    request, pick = plan.request, plan.picks[0]
    figures = [column for column in pick.sheet.figure_columns if column not in pick.sheet.naming]
    figures = [column for column in figures if request.wording.fit(pick.sheet.header(column)).said] or figures
    is_alike = all(cell.sheet.kinds == pick.sheet.kinds for cell in plan.cells)
    for place, term in enumerate(request.terms if len(figures) == 1 and plan.rows > 1 and is_alike else ()):
        is_bound = isinstance(term.value, Interval) or request.says("which", "who")
        if isinstance(term.value, Interval | Number) and is_bound and place not in plan.said and not term.denied:
            tested = {cell: replace(cell, column=figures[0]) for cell in plan.cells}
            plan.unused += dict.fromkeys(each for each in tested.values() if not each.number)
            plan.cells = [cell for cell, it in tested.items() if it.number and amounts_alike(term.value, it.number)]
            plan.said |= {place: LIKELY, **request.wording.fit(pick.sheet.header(figures[0])).said}
    for column in pick.keys:
        if pick.sheet.kinds[column] == "date" and (plan.rows > 1 or "list" in plan.cues):
            cells = (Cell(pick.sheet, place, column) for place in range(len(pick.sheet.rows)))
            plan.unused += [cell for cell in without_totals(cells) if not dates_in(cell.text)]
