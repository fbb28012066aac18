"""Binds a value to a cell: no neighbour with another value may fit the statement, or the question, as well."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from rag.tables.labels import Label
from rag.tables.sheets import SCANNED_LABELS, Fact, Sheet
from rag.verification.evidence import Source, cell_figures
from rag.verification.labels import NEARNESS, Cues, Fit, conflicts, fit
from rag.verification.verdict import Fault

Axis = Literal["row", "column", "table"]

RIVAL_ROWS = 100
"""In a long table, only the rows with the rarest of the words used are compared."""
LEAST_LEAD = 0.25
WORD_LEAD, VALUE_LEAD = 0.9, 1.25
"""How much better another cell must fit the question to overrule a statement that names its own cell: by a whole
label, or by a value or two words."""


@dataclass(frozen=True)
class Wording:
    """All that says which cell a value is meant to be from."""

    clause: Cues
    statement: Cues
    question: Cues
    today: date
    stated: Collection[Fact]
    """The cells whose values the answer also gives."""


@dataclass(frozen=True)
class _Rival:
    axis: Axis
    cell: Fact | None
    labels: Sequence[Label]


class _Fits(NamedTuple):
    clause: Fit
    statement: Fit
    question: Fit


def judge_cell(cell: Fact, source: Source, wording: Wording, *, strict: bool) -> Fault | None:
    """With `strict`, the cell must also be told apart from each neighbour of its kind."""
    labels, scope, anchors = _labels(cell), _scope(cell.sheet), cell.sheet.anchors
    if _excludes(wording.statement, labels, scope, anchors):
        return Fault.MISPLACED
    own = {"table": scope, "row": labels, "column": labels}
    fits = {axis: _fits(own[axis], wording, anchors) for axis in own}
    faults = {Fault.OFF_QUESTION if _excludes(wording.question, labels, scope, anchors) else None}
    for rival in _rivals(cell, source, wording):
        if rival.cell is None or not _same_content(cell, rival.cell):
            faults.add(_against(cell, own[rival.axis], fits[rival.axis], rival, wording, strict))
        if Fault.MISPLACED in faults:
            return Fault.MISPLACED
    return next((fault for fault in (Fault.AMBIGUOUS, Fault.OFF_QUESTION) if fault in faults), None)


def _scope(sheet: Sheet) -> list[Label]:
    return [label for label in sheet.scope if label.origin != "prose"]


def _excludes(cues: Cues, labels: list[Label], scope: list[Label], anchors: frozenset[str]) -> bool:
    """A date in the cell's own row or column counts for more than one in a title."""
    dated = any(span.year for label in labels for span in label.dates)
    return conflicts([*labels, *(label for label in scope if not (dated and label.dates))], cues, anchors)


def _labels(cell: Fact) -> list[Label]:
    return [*(label for label in cell.sheet.labels_of(cell.row) if label.axis != cell.column), *cell.column_name]


def _fits(labels: Sequence[Label], wording: Wording, anchors: frozenset[str]) -> _Fits:
    return _Fits(*(fit(labels, cues, anchors) for cues in (wording.clause, wording.statement, wording.question)))


def _against(
    cell: Fact, labels: Sequence[Label], mine: _Fits, rival: _Rival, wording: Wording, strict: bool
) -> Fault | None:
    theirs = _fits(rival.labels, wording, cell.sheet.anchors)
    also_stated = rival.cell in wording.stated
    # The rest of a statement that gives both cells names them both, so it cannot choose between them.
    by_clause = also_stated or mine.clause.score != theirs.clause.score
    ours, others = (mine.clause, theirs.clause) if by_clause else (mine.statement, theirs.statement)
    said, asked = ours.score - others.score, mine.question.score - theirs.question.score
    outweighed = said <= -(LEAST_LEAD if rival.axis == "column" else WORD_LEAD) and said + asked < WORD_LEAD
    if outweighed or _is_nearer_band(ours, others):
        return Fault.MISPLACED
    if also_stated or (rival.cell is None and theirs.question.unmatched > mine.question.unmatched):
        return None
    must_differ = strict and rival.cell is not None and _same_kind(cell, rival.cell)
    in_force = 0 if asked else _later(cell, labels, rival, wording)
    if in_force < 0 or _clearly_asked(mine.question, theirs.question):
        return Fault.MISPLACED if must_differ and said <= 0 else Fault.OFF_QUESTION
    if not must_differ or said > 0 or said + asked > 0 or in_force > 0:
        return None
    closer = _closer(mine.statement, theirs.statement) or _closer(mine.question, theirs.question)
    return None if not (said or asked) and (closer or _is_extreme(cell, rival, wording)) else Fault.AMBIGUOUS


def _closer(mine: Fit, theirs: Fit) -> bool:
    return mine.score > 0 and mine.unmatched < theirs.unmatched


def _is_nearer_band(mine: Fit, theirs: Fit) -> bool:
    return 0 < round(theirs.exact - mine.exact, 6) < 2 * NEARNESS and theirs.loose == mine.loose


def _clearly_asked(mine: Fit, theirs: Fit) -> bool:
    if theirs.score <= mine.score:
        return False
    in_full = theirs.unmatched <= mine.unmatched and theirs.loose <= mine.loose
    return _is_nearer_band(mine, theirs) or theirs.exact - mine.exact >= (WORD_LEAD if in_full else VALUE_LEAD)


def _later(cell: Fact, labels: Sequence[Label], rival: _Rival, wording: Wording) -> int:
    """Of two dated rates, the one in force on the day asked about; the lower row wins a tie. 1 for the cell's."""
    mine, theirs = (next((x.effective for x in each if x.effective), None) for each in (labels, rival.labels))
    if mine is None or theirs is None or rival.cell is None or rival.axis == "column":
        return 0
    days = [span.last for span in wording.question.dates if span.year]
    days += [wording.today] if wording.question.now or not days else []
    if mine.first == theirs.first and not _differ_only_in_dates(labels, rival.labels):
        return 0
    one, two = (mine.first, cell.sheet.number, cell.row), (theirs.first, rival.cell.sheet.number, rival.cell.row)
    latest = {max((place for place in (one, two) if place[0] <= day), default=None) for day in days}
    return 1 if one in latest else -1 if two in latest else 0


def _differ_only_in_dates(one: Sequence[Label], two: Sequence[Label]) -> bool:
    return {label.text for label in one if not label.effective} == {label.text for label in two if not label.effective}


def _is_extreme(cell: Fact, rival: _Rival, wording: Wording) -> bool:
    mine, theirs = cell.number, rival.cell.number if rival.cell else None
    if mine is None or theirs is None:
        return False
    texts = (wording.clause, wording.question)
    return any(cues.highest if mine.total > theirs.total else cues.lowest for cues in texts)


def _same_content(cell: Fact, rival: Fact) -> bool:
    values = [figure.value for figure in cell_figures(cell)]
    return cell.raw == rival.raw or (bool(values) and values == [figure.value for figure in cell_figures(rival)])


def _same_kind(cell: Fact, rival: Fact) -> bool:
    return bool({figure.kind for figure in cell_figures(cell)} & {figure.kind for figure in cell_figures(rival)})


def _rivals(cell: Fact, source: Source, wording: Wording) -> Iterator[_Rival]:
    sheet, column = cell.sheet, cell.sheet.columns[cell.column]
    for row in _rows_to_compare(sheet, source, wording) - {cell.row}:
        other = Fact(sheet, row, cell.column)
        yield _Rival("row", other, _labels(other))
    row_labels = [label for label in _labels(cell) if label.origin != "column"]
    for beside in sheet.columns:
        if beside is not column and beside.kind == column.kind != "text" and not (beside.names or column.names):
            labels = [*row_labels, *beside.labels]
            yield _Rival("column", Fact(sheet, cell.row, beside.index), labels)
    for sibling in source.workbook.sheets:
        if sibling.number != sheet.number and sibling.schema == sheet.schema:
            yield _Rival("table", _counterpart(cell, sibling), _scope(sibling))


def _rows_to_compare(sheet: Sheet, source: Source, wording: Wording) -> set[int]:
    if len(sheet.row_labels) <= SCANNED_LABELS:
        return set(sheet.rows[:SCANNED_LABELS]) | {row for shown, row in source.rows if shown is sheet}
    named = {term.key for cues in (wording.statement, wording.question) for term in cues.words}
    labels = sorted(sheet.row_labels_with(named, dated=False), key=lambda label: len(label.places))
    rows = [row for label in labels for row in label.places][:RIVAL_ROWS]
    return {*rows, *(row for shown, row in source.rows if shown is sheet)}


def _counterpart(cell: Fact, sheet: Sheet) -> Fact | None:
    """The cell with the same row and column names in another table of the family."""
    name, row_name = cell.sheet.columns[cell.column].name, [label.text for label in cell.sheet.row_name(cell.row)]
    column = next((column for column in sheet.columns if column.name == name and not column.names), None)
    rows = (row for row in sheet.rows[:SCANNED_LABELS] if [label.text for label in sheet.row_name(row)] == row_name)
    row = next(rows, None)
    return Fact(sheet, row, column.index) if column and row is not None else None
