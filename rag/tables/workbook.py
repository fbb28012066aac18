"""A document's tables, read once for each version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath

from rag.documents import Block, Table
from rag.library.view import Content
from rag.tables.english import EFFECTIVE
from rag.tables.labels import Label, Origin
from rag.tables.layout import continues, fill_down, split_table
from rag.tables.sheets import Sheet
from rag.text.words import WORD, stem, stems

NEARBY_BLOCKS = 3
CONTINUATION_BLOCKS = 12
LONGEST_LEAD_IN = 300
LONGEST_DATE_LINE = 120


class Workbook:
    def __init__(self, content: Content) -> None:
        self.content = content
        self.sheets = list(self._read())
        self._nearby: dict[int, frozenset[str]] = {}

    @property
    def cells(self) -> int:
        return sum(len(sheet.rows) * len(sheet.columns) for sheet in self.sheets)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every stem in the document, its tables aside."""
        document = self.content.document
        texts = [document.name, document.title, *(block.text for block in document.blocks if not block.table)]
        return frozenset(map(stem, {word for text in texts for word in WORD.findall(text)}))

    def mentions(self, text: str) -> bool:
        return self.vocabulary.issuperset(stems(text))

    def nearby(self, sheet: Sheet) -> frozenset[str]:
        """The stems of a table's notes and of the prose around it."""
        if sheet.number not in self._nearby:
            around = self.content.document.blocks[max(0, sheet.number - NEARBY_BLOCKS) : sheet.number + NEARBY_BLOCKS]
            texts = [block.text for block in around if not block.table and block.path == sheet.block.path]
            notes = sheet.block.table.notes if sheet.block.table else []
            self._nearby[sheet.number] = frozenset(stems(" ".join([*texts, *notes])))
        return self._nearby[sheet.number]

    def _read(self) -> Iterator[Sheet]:
        blocks, version = self.content.document.blocks, self.content.version
        date_line, joined = "", set[int]()
        for number, block in enumerate(blocks):
            if block.type == "heading":
                date_line = ""
            elif not block.table and len(block.text) <= LONGEST_DATE_LINE and Label(block.text, "context").effective:
                date_line = block.text
            if not (table := block.table) or not table.width or number in joined:
                continue
            pages: dict[int, int | None] = {}
            for other in range(number + 1, min(number + CONTINUATION_BLOCKS, len(blocks))):
                if (rest := blocks[other].table) and other not in joined and continues(table, rest):
                    pages |= dict.fromkeys(range(table.width, table.width + rest.width - 1), blocks[other].page)
                    rows = [left + right[1:] for left, right in zip(table.rows, rest.rows, strict=True)]
                    table = table.model_copy(update={"rows": rows})
                    joined.add(other)
            grid = table.filled() if table.spans else fill_down(table.rows, table.header_rows)
            scope = self._scope(block, table, blocks[max(0, number - 2) : number], date_line)
            for place, part in enumerate(split_table(table, grid)):
                sheet = Sheet(f"{version.id}/{number}.{place}", version, number, block, grid, part, scope)
                sheet.column_pages = pages
                yield sheet

    def _scope(self, block: Block, table: Table, before: Sequence[Block], date_line: str) -> list[Label]:
        """The most particular first."""
        context = table.context or [date_line]
        if sum(bool(EFFECTIVE.search(line)) for text in context for line in text.splitlines()) > 1:
            context = []  # a legend of the rows' dates, not the table's own
        file_name = re.sub(r"[_-]+", " ", PurePath(self.content.version.name).stem)
        lead_in = [other.text[-LONGEST_LEAD_IN:] for other in before[-1:] if other.type == "paragraph"]
        texts: dict[Origin, Sequence[str]] = {
            "caption": [table.caption],
            "context": context,
            "heading": block.path[::-1],
            "title": [self.content.document.title, file_name],
            "prose": lead_in,
        }
        labels: dict[str, Label] = {}
        for origin, lines in texts.items():
            for line in filter(None, lines):
                labels.setdefault(line, Label(line, origin))
        return list(labels.values())
