"""CSV and its kin, with any usual separator. Values stay as they were typed."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import islice

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress
from ingestion.readers.decoding import decode
from ingestion.readers.sheets import sheet_blocks
from rag.documents import Document, Table
from rag.errors import Refusal

SEPARATORS = "\t;|,"
SAMPLE_CHARS = 65_536
SAMPLE_ROWS = 200
ROWS_A_REPORT = 10_000
SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;]*\n')
FENCE = re.compile(r"^```\w*$", re.MULTILINE)
KEPT_AS_TEXT = re.compile(r'="(.*)"')
MAX_NAMED_LINES = 5


def read_delimited(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    text = decode(data)
    if text.startswith("```"):
        text = FENCE.sub("", text)
    hint = SEPARATOR_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint and hint[1] in SEPARATORS else best_separator(text)[0]
    budget = CellBudget(options)
    rows = _rows(text, separator, budget, progress)
    width = max(map(len, rows), default=0)
    budget.spend(width * len(rows) - sum(map(len, rows)))
    warnings = _overlong_rows(rows, separator)
    sheet = Table(rows=[row + [""] * (width - len(row)) for row in rows])
    return Document(name=name, blocks=list(sheet_blocks(sheet)), warnings=warnings)


def best_separator(text: str) -> tuple[str, float]:
    """The separator that gives most rows the same width, and the share of rows that have that width."""
    scores = {separator: _regularity(text[:SAMPLE_CHARS], separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    # One column of text with commas in it has no separator at all.
    return (best, scores[best]) if scores[best] else ("\t", 0.0)


def _regularity(sample: str, separator: str) -> float:
    try:
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(reader, SAMPLE_ROWS) if any(row))
    except csv.Error:
        return 0.0
    several = [count for width, count in widths.items() if width > 1]
    return (max(several) + sum(several)) / 2 / widths.total() if several else 0.0


def _rows(text: str, separator: str, budget: CellBudget, progress: Progress) -> list[list[str]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    # A last line that no file has shows whether a quote was left open, and swallowed the rest.
    reader = csv.reader(io.StringIO(f"{text}\n\x00"), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    total, line = text.count("\n") + 1, 1
    for row in reader:
        if row == ["\x00"]:
            break
        if row and row[-1].endswith("\x00"):
            raise Refusal(f'A quote (") on line {line} is never closed, so the file is cut short or damaged.')
        budget.spend(len(row))
        rows.append([_shown(cell) if cell.startswith("=") else cell.strip() for cell in row])
        line = reader.line_num + 1
        if len(rows) % ROWS_A_REPORT == 0:
            progress(reader.line_num, total)
    return rows


def _shown(cell: str) -> str:
    """Exports write ="00042" so that a spreadsheet keeps the zeros."""
    return found[1] if (found := KEPT_AS_TEXT.fullmatch(cell)) else cell


def _overlong_rows(rows: list[list[str]], separator: str) -> list[str]:
    """An unquoted "1,200" shifts every later value of its row into the wrong column."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return []
    header = next(len(row) for row in rows if len(row) >= widths.most_common(1)[0][0])
    long = [str(number) for number, row in enumerate(rows, 1) if any(row[header:]) and rows[number - 2]]
    if not long:
        return []
    named = ", ".join(long[:MAX_NAMED_LINES]) + (" and more" if len(long) > MAX_NAMED_LINES else "")
    return [f"Row {named}: more values than the header has columns. Check for an unquoted {separator!r} in a value."]
