"""The model's `rows` look-up: filter, sort and total a whole table."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from rag.errors import PolicybotError
from rag.evidence import Evidence
from rag.library.view import Content
from rag.tables.execute import aggregate, left_out
from rag.tables.match import Wording
from rag.tables.sheets import Cell, Sheet
from rag.text.values import DateSpan, Interval, Number, as_number, parse_value
from rag.text.words import fold, phrase

MOST_ROWS = 60
MOST_DISTINCT = 200
_ORDERS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class RowFilter(BaseModel):
    column: str = Field(description='A column\'s header, or "section" for the sub-headings inside the table.')
    operator: Literal["=", "!=", "<", "<=", ">", ">=", "contains", "lacks"] = "="
    value: str = Field(description="Text, a number, or a date: 2026-03-18, March 2026, March or 2026.")


class RowsRequest(BaseModel):
    filters: list[RowFilter] = Field(default_factory=list, description="A row must pass all of them.")
    compute: Literal["rows", "distinct", "count", "sum", "average", "min", "max"] = "rows"
    column: str = Field("", description="The column for distinct, sum, average, min or max.")
    sort_by: str = ""
    descending: bool = False
    limit: int = Field(0, description=f"Keep only the first rows, before computing. At most {MOST_ROWS} are shown.")


def look_up_rows(content: Content, block_number: int, request: RowsRequest) -> list[Evidence]:
    """The matching rows, and last a result that accounts for all of them. Raises PolicybotError."""
    blocks = content.document.blocks
    if not 0 <= block_number < len(blocks) or not blocks[block_number].table:
        raise PolicybotError("That is not a table.")
    sheet = Sheet(content, block_number)
    places, unused = _filtered(sheet, request.filters)
    steps = [f"{each.column} {each.operator} {each.value}" for each in request.filters]
    if request.compute != "rows" and set(places) - sheet.totals and set(places) & sheet.totals:
        places = [place for place in places if place not in sheet.totals]
        steps.append("the table's own totals left out")
    said = [f"{len(places):,} of {len(sheet.rows):,} rows match{' (' + '; '.join(steps) + ')' if steps else ''}."]
    if request.sort_by:
        column = _column(sheet, request.sort_by)
        ranks = {place: _rank(Cell(sheet, place, column)) for place in places}
        places.sort(key=ranks.__getitem__, reverse=request.descending)
        places.sort(key=lambda place: ranks[place][0])
    if 0 < request.limit < len(places):
        places = places[: request.limit]
        said.append(f"Only the first {len(places):,} are used.")
    working: list[str] = []
    if request.compute not in ("rows", "count"):
        column = _column(sheet, request.column)
        cells = [Cell(sheet, place, column) for place in places]
        if request.compute == "distinct":
            texts = list(dict.fromkeys(cell.text for cell in cells if cell.text))
            more = "; and more" if len(texts) > MOST_DISTINCT else ""
            said.append(f"{sheet.header(column)} has {len(texts):,} values: {'; '.join(texts[:MOST_DISTINCT])}{more}.")
        elif result := aggregate(request.compute, cells):
            said.append(f"The {request.compute} of {sheet.header(column)} is {result.text}.")
            places, working, unused = [cell.place for cell in result.cells], result.working, [*unused, *result.unused]
        else:
            said.append(f"None of them has a figure under {sheet.header(column)}.")
    if len(places) > MOST_ROWS:
        said.append(f"The first {MOST_ROWS} rows are shown.")
    rows = [Evidence.of_row(content, block_number, sheet.rows[place]) for place in places[:MOST_ROWS]]
    text = " ".join(filter(None, [*said, left_out(unused)]))
    return [*rows, Evidence(content, block_number, text, basis=tuple(rows), working=tuple(working))]


def _column(sheet: Sheet, name: str) -> int:
    headers = [sheet.header(column) or f"column {column + 1}" for column in range(sheet.table.width)]
    wording = Wording(name)
    wanted = {place for place, term in enumerate(wording.terms) if not term.is_stop}
    found = [column for column, header in enumerate(headers) if phrase(header) == phrase(name)] or [
        column for column in wording.best(headers) if wanted <= wording.fit(headers[column]).said.keys()
    ]
    if len(found) != 1:
        raise PolicybotError(f"“{name}” does not name one column. The columns are: {'; '.join(headers)}.")
    return found[0]


def _filtered(sheet: Sheet, filters: Sequence[RowFilter]) -> tuple[list[int], list[Cell]]:
    """The rows that pass, and the cells that could not be judged in rows that fail no filter."""
    places, doubts = list(range(len(sheet.rows))), dict[int, Cell]()
    for each in filters:
        if each.column.lower() == "section" and any(row.sections for row in sheet.rows):
            keep, name = each.operator not in ("!=", "lacks"), fold(each.value)
            places = [place for place in places if (name in fold(" ".join(sheet.rows[place].sections))) == keep]
            continue
        column = _column(sheet, each.column)
        cells = [Cell(sheet, place, column) for place in places]
        passes = {text: _passes(cell, each) for text, cell in {cell.text: cell for cell in cells}.items()}
        doubts |= {cell.place: cell for cell in cells if passes[cell.text] is None}
        places = [cell.place for cell in cells if passes[cell.text] is not False]
    return [place for place in places if place not in doubts], [doubts[place] for place in places if place in doubts]


def _passes(cell: Cell, test: RowFilter) -> bool | None:
    wanted, text, given = parse_value(test.value), fold(cell.text).strip(), fold(test.value).strip()
    if test.operator in ("contains", "lacks"):
        return (given in text) == (test.operator == "contains")
    held, number, is_equality = cell.value, as_number(wanted), test.operator in ("=", "!=")
    if isinstance(wanted, DateSpan) and isinstance(held, DateSpan):
        year = wanted.year or held.year or 2000
        order = 0 if held.overlaps(wanted) else 1 if held.in_year(year).first > wanted.in_year(year).last else -1
    elif number and isinstance(held, Interval) and is_equality:
        order = int(not held.contains(number.total))
    elif number and (own := cell.number) and (own.unit == number.unit or not (own.unit and number.unit)):
        order = (own.total > number.total) - (own.total < number.total)
    elif text == given or (is_equality and not isinstance(wanted, Number | DateSpan)):
        order = int(held != wanted and (phrase(text) or text) != (phrase(given) or given))
    else:
        return None
    return order in _ORDERS[test.operator]


def _rank(cell: Cell) -> tuple[int, Decimal, str]:
    """Dates, then figures, then words, then empty cells."""
    if isinstance(value := cell.value, DateSpan):
        return 0, Decimal(value.first.toordinal()), ""
    return (1, cell.number.total, "") if cell.number else (2 + (not cell.text), Decimal(0), fold(cell.text))
