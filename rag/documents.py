"""What a file says, whatever its format. The catalog stores these as JSON, so new fields need defaults."""

import re
from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

BlockType = Literal["heading", "paragraph", "list", "contact", "table", "code"]
ChunkType = Literal["paragraph", "list", "contact", "table", "code"]
ColumnKind = Literal["text", "number", "date", "band", "code", "contact", "mark"]
"""What most of a column's cells hold. A band is a range such as "3-5 years"; a mark is a tick, a cross, yes or no."""

LINK = re.compile(r" \(https?://[^\s()]+\)")
"""A link's address, as the readers put it after the link's text."""


def unlinked(text: str) -> str:
    """Without the addresses that stand behind links' labels."""
    return LINK.sub("", text)


class Record(BaseModel):
    """An immutable value that can be stored as JSON."""

    model_config = ConfigDict(frozen=True)


class Span(Record):
    """A merged cell: where it starts and how many rows and columns it covers."""

    row: int
    column: int
    rows: int = 1
    columns: int = 1


class Section(Record):
    """A sub-heading inside a table, and the half-open range of `Table.rows` that stands under it."""

    text: str
    start: int
    end: int


class DataRow(NamedTuple):
    number: int
    """Its position in `Table.rows`."""
    cells: list[str]
    """With the text of merged cells and of groups filled in."""
    sections: list[str]
    """The sub-headings above it, outermost first."""


class Table(Record):
    """A rectangular grid, header rows first. A merged cell has its text in its first position and "" in the rest."""

    rows: list[list[str]]
    header_rows: int = 0
    spans: list[Span] = []
    """Merged cells, and those that act as one: a label over several columns, or printed once for a group of rows."""
    caption: str = ""
    context: list[str] = []
    """Lines before the table that date or scope it, such as "Effective 1 April 2025"."""
    notes: list[str] = []
    """Its legend and footnotes."""
    row_pages: list[int] = []
    """The page of each row, where the table runs over pages."""
    column_pages: list[int] = []
    """The page of each column, where the table was too wide for one page."""
    section_rows: list[int] = []
    """Rows that head the rows below them, and hold no data."""
    sections: list[Section] = []
    """What each section row reaches over, outermost first. A data row may head the rows that break it down, too."""
    naming_columns: list[int] = []
    """The columns whose cells together say which row is which."""
    kinds: list[ColumnKind] = []
    """Each column's. Empty in a table that parser 1 stored, until its file is read again."""

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def filled(self, rows: int | None = None) -> list[list[str]]:
        """The grid, or its first rows, with each merged cell's text in every position that it covers."""
        grid = [list(row) for row in self.rows[:rows]]
        for span in self.spans:
            text = self.rows[span.row][span.column]
            for row in grid[span.row : span.row + span.rows]:
                for column in range(span.column, min(span.column + span.columns, len(row))):
                    row[column] = text
        return grid

    def data_rows(self) -> list[DataRow]:
        """The rows that are neither header nor sub-heading."""
        above: dict[int, list[str]] = {}
        for section in self.sections:
            for number in range(section.start, section.end):
                above.setdefault(number, []).append(section.text)
        headings = set(self.section_rows)
        return [
            DataRow(number, cells, above.get(number, []))
            for number, cells in enumerate(self.filled())
            if number >= self.header_rows and number not in headings and any(cells)
        ]

    def column_labels(self) -> list[list[str]]:
        """Each column's headers, outermost first."""
        header = self.filled(self.header_rows)
        return [list(dict.fromkeys(row[column] for row in header if row[column])) for column in range(self.width)]


class Block(Record):
    type: BlockType
    text: str
    """All of the block's text. A list has a line an item, with its marker and indent; a table has a line a row."""
    page: int | None = None
    level: int = 0
    """A heading's depth, from 1."""
    path: list[str] = []
    """The headings above the block, outermost first."""
    table: Table | None = None
    ocr: bool = False


class Document(Record):
    name: str
    title: str = ""
    blocks: list[Block]
    pages: int | None = None
    warnings: list[str] = []
    """What could not be read, worded for the uploader."""
    effective: date | None = None
    """When the document as a whole says that it takes effect."""
    updated: date | None = None
    day_first: bool | None = None
    """Whether it writes the day before the month, which settles a date such as 1/7/2030."""
    status: str = ""
    """A word such as DRAFT or SUPERSEDED that is stamped on it."""


class Chunk(Record):
    """A passage to search for. Its neighbours are `number` - 1 and + 1; its parent is all chunks of its `section`."""

    number: int
    type: ChunkType
    text: str
    """What is shown and quoted. A table's chunk repeats its caption and header."""
    title: str
    path: list[str]
    section: int
    page: int | None = None
    blocks: tuple[int, int]
    """Its blocks, as a half-open range of `Document.blocks`."""
    rows: tuple[int, int] | None = None
    """Its data rows, as a half-open range of `Table.rows`."""
    whole: bool = True
    """False for a part of a table or list."""
    ocr: bool = False

    @property
    def heading(self) -> str:
        return " > ".join(dict.fromkeys(part for part in (self.title, *self.path) if part))

    @property
    def search_text(self) -> str:
        """What is embedded and reranked: the text under the headings that give it its meaning."""
        return f"{self.heading}\n{unlinked(self.text)}"
