"""A plan's result in words. Every value stands beside the labels under which the table has it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rag.answers import Answer, Citation
from rag.documents import unlinked
from rag.tables.dating import dating
from rag.tables.execute import Result, aggregate, compare, left_out, multiplied
from rag.tables.plan import Plan
from rag.tables.sheets import LONGEST_LABEL, Cell
from rag.tables.terms import Term, undated
from rag.text.values import Blank, Code, Number, Unreadable
from rag.text.words import stems, subject_stems

LONGEST_TEXT, LONGEST_TITLE = 600, 150
MOST_LINES, MOST_ROWS, MOST_CITATIONS = 8, 100, 4
_NAMES = {"sum": "Total", "average": "Average", "max": "Highest", "min": "Lowest"}


def render(plan: Plan) -> Answer | None:
    """None where the cells cannot bear the operation."""
    if plan.operation == "show":
        return _shown(plan)
    cells = plan.cells
    if plan.operation in _NAMES:
        figures = [cell for cell in cells if cell.sheet.kinds[cell.column] in ("number", "date")] or cells
        if not (total := aggregate(plan.operation, figures)):
            return None
        text = f"{_joined(_shared(plan, figures))}. {_NAMES[plan.operation]}: {total.text}"
        if plan.operation in ("max", "min"):
            winners = [_joined(_own(plan, cell, figures)) for cell in total.cells[:MOST_LINES]]
            text += f" ({'; '.join(winners)}{'; and more' * (len(total.cells) > MOST_LINES)})" * any(winners)
        return _answer(plan, f"{text}.", total)
    if plan.quantities and (product := multiplied(plan.quantities, [cell.number for cell in cells])):
        names = "; ".join(f"{_joined(_labels(plan, cell))}: {cell.text}" for cell in cells)
        return _answer(plan, f"{names}. {product.working[0]}.", replace(product, cells=cells))
    results = [result for pair in plan.pairs if (result := compare(plan.operation, *pair))]
    if not results or len(results) < len(plan.pairs):
        return None
    shared = _shared(plan, cells)
    head, lines = _joined(shared), [_compared(plan, result, shared) for result in results]
    if not lines[1:]:
        return _answer(plan, f"{head}: {lines[0]}", results[0])
    working = [step for result in results for step in result.working]
    return _answer(plan, "\n- ".join([f"{head}:", *lines]), Result("", cells, working))


def _compared(plan: Plan, result: Result, shared: Sequence[str]) -> str:
    one, two = (f"{_joined(_own(plan, cell, result.cells))} ({cell.text})" for cell in result.cells)
    name = _joined([label for label in _shared(plan, result.cells) if label not in shared])
    return f"{name}: {two} is {result.text} {'less' if result.is_fall else 'more'} than {one}.".removeprefix(": ")


def render_missing(plan: Plan, term: Term) -> Answer | None:
    """Says that a code or a numbered step is not there, if the table has others of its series."""
    terms, labels = plan.request.terms, " ".join([*plan.cells[0].all_labels, *plan.cells[0].sheet.titles[-1:]])
    text = f"{terms[terms.index(term) - 1].text} {term.text}" if term.text.isdigit() else term.text
    is_a_rank = isinstance(term.value, Code) or (isinstance(term.value, Number) and not term.value.unit)
    if not is_a_rank or stems(text)[0] not in subject_stems(labels):
        return None
    return Answer(status="not_found", text=f"I found no entry for {text}.", citations=_citations(plan.cells[:1]))


def _shown(plan: Plan) -> Answer | None:
    if not (cells := [cell for cell in plan.cells if not isinstance(cell.value, Blank | Unreadable)]):
        if len(plan.cells) > 1 or not plan.picks[0].columns:
            return None
        [cell] = plan.cells
        text = f"{_joined(_labels(plan, cell))}: the table has {f'“{cell.text}”' if cell.text else 'no entry'} there."
        return Answer(status="not_found", text=text, citations=_citations([cell]))
    rows = defaultdict(list)
    for cell in cells:
        rows[cell.sheet, cell.place].append(cell)
    if len({cell.column for cell in plan.cells}) == 1:
        plan.unused += [cell for cell in plan.cells if (cell.sheet, cell.place) not in rows]
    shown = list(rows.values())[:MOST_ROWS]
    shared = _shared(plan, [cell for row in shown for cell in row])
    names = [_joined([each for each in _labels(plan, row[0], header=False) if each not in shared]) for row in shown]
    lines = [
        ": ".join(filter(None, (name, "; ".join(_entry(cell, shared) for cell in row))))
        for name, row in zip(names, shown, strict=True)
    ]
    counts = plan.request.says("how many") and len(rows) > 1 and cells[0].column in cells[0].sheet.naming
    head, result = _joined([*shared, f"{len(rows)} rows" * (counts and len(rows) <= MOST_LINES)]), Result("", cells)
    text = f"{head}: {lines[0]}" if len(lines) == 1 else "\n".join([f"{head}:", *(f"- {line}" for line in lines)])
    if len(lines) <= MOST_LINES and len(text) <= LONGEST_TEXT:
        text += "." * (len(lines) == 1 and text[-1].isalnum() and "/" not in text[-40:])
        values = [cell.text for cell in cells if len(cell.text) < LONGEST_LABEL]
        return _answer(plan, text, result).model_copy(update={"values": values})
    # Rows go under one header only if their tables have the same columns.
    if len(lines) == 1 or len({tuple(undated("".join(it[-1:])) for it in each.headers) for each, _ in rows}) > 1:
        return None
    sheet, columns = cells[0].sheet, sorted({cell.column for row in shown for cell in row})
    table = [[_joined(list(map(sheet.header, sheet.naming))), *map(sheet.header, columns)]]
    for name, (first, *_) in zip(names, shown, strict=True):
        table.append([name, *(first.sheet.rows[first.place].cells[column] for column in columns)])
    part = f", of which the first {MOST_ROWS} are shown" if len(rows) > MOST_ROWS else ""
    answer = _answer(plan, f"{head}: {len(rows):,} rows{part}.", result)
    return answer.model_copy(update={"table": table if any(names) else [line[1:] for line in table]})


def _entry(cell: Cell, shared: Sequence[str]) -> str:
    header = " ".join(level for level in cell.sheet.headers[cell.column] if _tidy(level) not in ("", *shared))
    return f"{header}: {cell.text}" if header else cell.text


def _labels(plan: Plan, cell: Cell, header: bool = True) -> list[str]:
    """All that says which cell this is: its table's title, its row's names, its date and its headers."""
    sheet, row, when = cell.sheet, cell.sheet.rows[cell.place], dating(cell)
    title = [title for title in sheet.titles if len(title) <= LONGEST_TITLE and title[-1] not in ":."][-1:]
    names = []
    keys = {key for pick in plan.picks if pick.sheet.table.width == sheet.table.width for key in pick.keys}
    for column in sorted(keys.union(() if plan.has_repeats else sheet.naming) - {cell.column}):
        text = row.cells[column]
        is_bare = not any(map(str.isalpha, text[2:])) or sheet.header(column).lower() in ("from", "to")
        names.append(f"{''.join(sheet.headers[column][-1:])} {text}".strip() if text and is_bare else text)
    dated = [when.label] if when and when.label in (*sheet.table.context, *sheet.block.path[1:]) else []
    labels = [*title, *dated, *row.sections, *names, *(sheet.headers[cell.column] if header else ())]
    labels += [] if cell.end is None else [("bottom", "top")[cell.end]]
    return list(dict.fromkeys(filter(None, map(_tidy, labels))))


def _tidy(label: str) -> str:
    return unlinked(label).rstrip(":., ") if len(label) <= 2 * LONGEST_LABEL else ""


def _shared(plan: Plan, cells: Sequence[Cell]) -> list[str]:
    each = [_labels(plan, cell) for cell in (*cells[:MOST_ROWS], cells[-1])]
    return [label for label in each[0] if all(label in others for others in each)]


def _own(plan: Plan, cell: Cell, among: Sequence[Cell]) -> list[str]:
    shared = _shared(plan, among)
    return [label for label in _labels(plan, cell) if label not in shared]


def _joined(labels: Sequence[str]) -> str:
    return ", ".join(filter(None, labels))


def _citations(cells: Sequence[Cell]) -> list[Citation]:
    rows = {(cell.sheet, cell.place): cell for cell in reversed(cells[:MOST_ROWS])}
    return [cell.evidence.citation() for cell in reversed(rows.values())][:MOST_CITATIONS]


def _answer(plan: Plan, text: str, result: Result) -> Answer:
    coming = [(cell, when) for cell in plan.coming[:1] if len(plan.cells) == 1 and (when := dating(cell))]
    notes = dict.fromkeys(cell.note for cell in result.cells[:MOST_LINES])
    text, unused = text.removeprefix(":").strip(), left_out([*plan.unused, *result.unused])
    undated = "The table itself is not dated." * any(place not in plan.said for place in plan.request.dates)
    return Answer(
        status="answered",
        text=("\n" if "\n" in text else " ").join(filter(None, (text, *notes, unused, undated))),
        values=[result.text] if result.text else [],
        working=result.working,
        notes=[f"A later figure is coming: {cell.text} ({when.label})." for cell, when in coming],
        citations=_citations(result.cells),
    )
