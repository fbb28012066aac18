"""What an answer rests on: a sentence, a row or a cell, or a figure that code worked out from some."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from rag.answers import Citation
from rag.documents import Block, DataRow
from rag.library.view import Content


@dataclass(frozen=True)
class Evidence:
    content: Content = field(repr=False, compare=False)
    block_number: int
    """Its place in `Document.blocks`."""
    text: str
    """A sentence or list item; a row's cells with " | " between them; a cell; or a result in words."""
    row: DataRow | None = field(default=None, compare=False)
    column: int | None = None
    basis: tuple[Evidence, ...] = field(default=(), repr=False, compare=False)
    """For a computed result: what it was computed from."""
    working: tuple[str, ...] = ()
    """For a computed result: its steps and assumptions."""

    @classmethod
    def of_row(cls, content: Content, block_number: int, row: DataRow) -> Evidence:
        return cls(content, block_number, " | ".join(row.cells), row)

    def cell(self, column: int) -> Evidence:
        assert self.row is not None
        return Evidence(self.content, self.block_number, self.row.cells[column], self.row, column)

    @cached_property
    def key(self) -> tuple[str, int, int | None, int | None, str]:
        """Equal for the same place in the same version."""
        return self.content.version.id, self.block_number, self.row.number if self.row else None, self.column, self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evidence) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def block(self) -> Block:
        return self.content.document.blocks[self.block_number]

    @property
    def section(self) -> str:
        return " > ".join(heading for heading in self.block.path if heading != self.content.document.title)

    @property
    def row_label(self) -> str | None:
        if not (self.row and (table := self.block.table)):
            return None
        names = [self.row.cells[column] for column in table.naming_columns or [0] if column != self.column]
        return ", ".join(dict.fromkeys(filter(None, (*self.row.sections, *names)))) or None

    @property
    def column_label(self) -> str | None:
        if self.column is None or not (table := self.block.table):
            return None
        return " ".join(table.column_labels()[self.column]) or None

    def citation(self) -> Citation:
        block, version = self.block, self.content.version
        pages = block.table.row_pages if block.table else []
        return Citation(
            document=version.name,
            version_id=version.id,
            page=pages[self.row.number] if self.row and self.row.number < len(pages) else block.page,
            section=self.section,
            quote=" | ".join(self.row.cells) if self.row else self.text,
            row=self.row_label,
            column=self.column_label,
            ocr=block.ocr,
        )
