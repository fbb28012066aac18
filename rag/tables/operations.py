"""What is to be done with a plan's cells: show, multiply, compare or total them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from rag.tables.dating import dating, lasting_names
from rag.tables.match import EXACT, LIKELY, LOOSE
from rag.tables.plan import TOTALS, Plan
from rag.tables.request import CHANGES
from rag.tables.series import are_editions
from rag.tables.sheets import LONGEST_LABEL, Cell, without_totals
from rag.tables.terms import read_terms, undated, units_in
from rag.tables.things import CONTRASTS, MOST_OPERANDS
from rag.text.values import Interval, Number, unit_named
from rag.text.words import is_plural, words

MOST_PAIRED = 20
_WITHIN, _EVERY = ("in", "of", "on"), ("all", "each", "every")


def choose_operation(plan: Plan) -> None:
    """Also notes the words that the operation, or the cells themselves, account for."""
    request, cues, cells = plan.request, plan.cues, plan.cells
    is_contrast = any(word in CONTRASTS for word in request.words)
    is_pair = len(cells) == len(plan.picks) == 2 and all(it.number for it in cells) and is_contrast
    # Two documents' rows do not add up.
    contents = {cell.sheet.content.version.id: cell.sheet.content for cell in cells}
    if len(contents) == 1 or (cues & CHANGES and are_editions(contents.values())):
        if quantities := _quantities(plan):
            plan.operation, plan.quantities = "times", list(quantities.values()) * (len(cells) // len(quantities))
            plan.said |= dict.fromkeys(quantities, LIKELY)
        elif cells[1:] and ("difference" in cues or ((is_pair or "more" in cues) and "sum" not in cues)):
            _compare(plan)
        elif cells[1:]:
            _total(plan)
    done = ("difference", "percent") if plan.operation == "change" else (plan.operation,)
    plan.said |= {place: 1 for place, cue in request.cues.items() if cue in done}
    for cell in plan.cells if plan.rows == 1 else ():
        own = request.wording.fit(cell.text[:LONGEST_LABEL]).said  # "$20 copay" accounts for "copay".
        plan.said = {place: LOOSE for place in own if not request.terms[place].value} | plan.said
    plan.said = dict.fromkeys(_names_of_columns(plan), LOOSE) | plan.said
    per = plan.cells[0].units | {cell.number.unit for cell in plan.cells[:1] if cell.number and cell.number.unit}
    plan.said = {place: LIKELY for place, word in enumerate(request.words) if units_in(word) & per} | plan.said


def _names_of_columns(plan: Plan) -> Iterator[int]:
    """Where no header says what its columns are, the asker calls them something: "in the B track", "all tracks"."""
    request, sheet = plan.request, plan.picks[0].sheet
    heads = {p for pick in plan.picks for p, each in pick.named.items() if each.heads and each.whole}
    is_whole_row = plan.rows == 1 and len(plan.cells) > 2 and not heads - set(request.dates)
    before = ""
    for place, term in enumerate(request.terms if len(sheet.figure_columns) > 2 else ()):
        is_noun = not (term.value or term.stem in request.ask.names)
        if is_noun and ((place - 1 in heads and before in _WITHIN) or (is_whole_row and before in _EVERY)):
            yield place
        is_passed = term.is_stop or place in plan.said or place in request.light
        if term.word in (*_WITHIN, *_EVERY, "for", "with") or not is_passed:
            before = term.word


def _compare(plan: Plan) -> None:
    is_one = len(plan.picks) == 1
    parts = without_totals(plan.cells) if is_one else plan.cells
    cells = plan.cells = [cell for cell in parts if cell.number] or plan.cells
    said = [plan.request.terms[place] for place in plan.picks[0].said if is_one]
    is_span = is_one and {*plan.request.cues.values()} >= {"max", "min"}
    is_ranged = any(term.until or isinstance(term.value, Interval) for term in said)
    takes_ends = is_span or is_ranged or plan.cues >= {"max", "min"}
    # Of cells that nothing tells apart, none is the first or the last.
    is_clear = is_span or len({(cell.sheet, *cell.all_labels) for cell in cells}) == len(cells)
    is_a_line = is_clear and 1 in (plan.rows, len({cell.column for cell in cells}))
    if (len(cells) == 2 and (takes_ends or not is_one)) or (cells[1:] and takes_ends and is_a_line):
        amounts = {cell: number.total for cell in cells if (number := cell.number)}
        first, *_, last = sorted(cells, key=amounts.__getitem__) if is_span and amounts else _in_order(plan, cells)
        # A rise over some years is that of one row between two dates.
        is_over_years = any(term.until and term.has_year for term in said) and not is_span
        is_one_row = lasting_names(first) == lasting_names(last) and dating(first) != dating(last)
        plan.pairs = [[first, last]] if is_one_row or not is_over_years else []
    elif len(plan.groups) == 2 and len(cells) <= MOST_PAIRED:
        # Where two things have a few figures each, those of one column or of one row are compared.
        pairs = [_in_order(plan, pair) for pair in product(*plan.groups) if _are_in_line(*pair)]
        pairs = [[one, two] for one, two in pairs if one.sheet is two.sheet] or pairs
        plan.pairs = pairs if len(set(chain(*pairs))) == 2 * len(pairs) <= 2 * MOST_OPERANDS else []
        unpaired = (cell for cell in chain(*plan.groups) if plan.pairs and cell not in chain(*plan.pairs))
        plan.unused += [cell for cell in unpaired if cell.column in cell.sheet.figure_columns]
    if plan.pairs:
        plan.operation, plan.cells = "change" if "percent" in plan.cues else "difference", list(chain(*plan.pairs))


def _in_order(plan: Plan, cells: Sequence[Cell]) -> list[Cell]:
    """The earlier first, or else what the other is measured against."""
    starts = {cell: when.first for cell in cells if (when := dating(cell))}
    if len(set(starts.values())) == len(cells):
        return sorted(cells, key=starts.__getitem__)
    labels = (read_terms(" ".join(cell.all_labels)) for cell in (cells[0], cells[-1]))
    first, last = ([term.value.total for term in terms if isinstance(term.value, Number)] for terms in labels)
    counts_down = not plan.picks[1:] and first > last
    return list(cells[::-1] if plan.request.says("than", "above", "below") != counts_down else cells)


def _are_in_line(one: Cell, two: Cell) -> bool:
    """The tables of a series have the same columns, but not always in the same places."""
    headers = {undated("".join(cell.sheet.headers[cell.column][-1:])) for cell in (one, two)}
    is_one_column = one.column == two.column if one.sheet is two.sheet else len(headers) == 1
    in_one_row = (one.sheet, one.place) == (two.sheet, two.place)
    return bool(one.number and two.number) and in_one_row != is_one_column


def _total(plan: Plan) -> None:
    cells, asked = plan.cells, (plan.cues & {"sum"} if plan.picks[1:] else set()) or plan.cues & TOTALS
    # "A plus B" adds two things, and not all the rows of one.
    asked -= {"sum"} if plan.request.says("plus") and not plan.picks[1:] and plan.rows > 1 else set()
    # Columns that merely tie, such as "single" and "family", are alternatives: they do not add up.
    columns = {(cell.sheet, cell.column) for cell in cells}
    headers = {undated(sheet.header(column)) for sheet, column in columns if sheet.kinds[column] == "number"}
    is_series = asked <= {"min", "max"} and (plan.rows == 1 or not (plan.picks[0].columns or "min" in asked))
    is_series &= not plan.request.says("starting")
    # An amount among words may be the highest.
    if headers and plan.rows == 1 and any(it.has_money and it.column not in it.sheet.figure_columns for it in cells):
        return
    if len(asked) == 1 and (len(plan.picks) == len(cells) or len(headers) <= len(plan.picks) == 1 or is_series):
        plan.operation, plan.cells = asked.pop(), cells if plan.picks[1:] else without_totals(cells) or cells


def _quantities(plan: Plan) -> dict[int, Number]:
    """The asker's own count for each cell: one in the unit that the cell is for, or any that is to be totalled."""
    if len(plan.cells) != len(plan.picks):
        return {}
    counts, request = dict[int, Number](), plan.request
    per = {unit for cell in plan.cells[:MOST_OPERANDS] for unit in cell.units}
    # Under "Leave days", a cell is so many days, and no rate for one.
    per -= {unit_named(it) for it in words(plan.cells[0].sheet.header(plan.cells[0].column)) if is_plural(it)}
    is_total = "sum" in plan.cues and not plan.cells[1:]
    for place, count in request.counts.items():
        if place in plan.said and not (is_total and count.unit in per and plan.said[place] < EXACT):
            continue
        # "0.6 FTE" and "60%" are shares of the cell, and a cell of 30% is a share of the asker's sum.
        term = request.terms[place]
        is_share = all("%" in cell.text for cell in plan.cells) if count.currency else 0 < count.total < 1
        is_share |= count.unit == "%" and request.says(f"{term.word} of", f"{term.word} fte")
        is_count = count.unit in per or (counts and not count.unit) or (is_total and term.value and count.unit != "%")
        if is_share or (is_count and not count.currency):
            counts[place] = replace(count, unit=count.unit or "".join(each.unit for each in counts.values()))
    is_shared = len(counts) == 1 and "sum" in plan.cues
    return counts if is_shared or len(counts) == len(plan.cells) else {}
