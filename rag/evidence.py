"""What an answer rests on: a sentence, a row or a cell, or a figure that code worked out from some."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from rag.answers import Citation
from rag.documents import Block, DataRow
from rag.library.view import Content
from rag.text.words import stems

_FORWARD = frozenset(stems("below follows these this"))


@dataclass(frozen=True)
class Evidence:
    content: Content = field(repr=False, compare=False)
    block_number: int
    """Its place in `Document.blocks`."""
    text: str
    """A sentence or list item; a row's cells with " | " between them; a cell; or a result in words."""
    offset: int = 0
    """Where it starts in its block's text; for a row, its number."""
    row: DataRow | None = field(default=None, compare=False)
    column: int | None = None
    basis: tuple[Evidence, ...] = field(default=(), repr=False, compare=False)
    """For a computed result: what it was computed from."""
    working: tuple[str, ...] = ()
    """For a computed result: its steps and assumptions."""

    @classmethod
    def of_row(cls, content: Content, block_number: int, row: DataRow) -> Evidence:
        return cls(content, block_number, " | ".join(row.cells), row.number, row)

    def cell(self, column: int) -> Evidence:
        assert self.row is not None
        return Evidence(self.content, self.block_number, self.row.cells[column], self.offset, self.row, column)

    @cached_property
    def key(self) -> tuple[str, int, int, int | None, str]:
        """Equal for the same place in the same version."""
        return self.content.version.id, self.block_number, self.offset, self.column, self.text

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

    @cached_property
    def indent(self) -> int | None:
        """None where it goes on in the line of the unit before it."""
        if self.row:
            return 0
        before = self.block.text[self.block.text.rfind("\n", 0, self.offset) + 1 : self.offset]
        return None if before.strip() else len(before)

    @cached_property
    def leads(self) -> bool:
        """Whether it only announces what follows, as a heading, a lead-in or a question does."""
        if table := self.block.table:
            return len(table.rows) == 1
        if self.block.type == "heading" or self.text.endswith((":", "?")):
            return True
        after = self.content.document.blocks[self.block_number + 1 : self.block_number + 2]
        is_last = self.block.type == "paragraph" and self.block.text.endswith(self.text)
        return is_last and [each.type for each in after] == ["list"] and bool(_FORWARD.intersection(stems(self.text)))

    @cached_property
    def reading(self) -> str:
        """Its text, with a row's cells each under its column's label."""
        row, table = self.row, self.block.table
        if not (row and table):
            return self.text
        labels = [" ".join(each) for each in table.column_labels()]
        cells = [f"{label}: {cell}" if label else cell for label, cell in zip(labels, row.cells, strict=True) if cell]
        return "; ".join([*row.sections, *dict.fromkeys(cells)])

    def follows(self, other: Evidence) -> bool:
        """Whether nothing stands between the two."""
        blocks = self.block_number - other.block_number
        if self.row or other.row:
            return blocks == 1 or (blocks == 0 and self.offset == other.offset + 1)
        end = other.offset + len(other.text)
        if blocks == 0:
            return not self.block.text[end : self.offset].strip()
        return blocks == 1 and not self.block.text[: self.offset].strip() and not other.block.text[end:].strip()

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
