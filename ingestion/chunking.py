"""Cuts a document into passages to search: never across a heading, and never a row from its header."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ingestion.structure.front_matter import name_words
from ingestion.structure.grid import row_text
from ingestion.structure.markers import indent_of
from rag.documents import Block, Chunk, ChunkType, Document, Table, unlinked
from rag.text.sentences import sentences

TINY_CHARS = 200
PARAGRAPH_CHARS = 700
MERGED_CHARS = 900
"""How long a passage may grow so that a tiny one need not stand alone."""
OVERLAP_CHARS = 100
LEAD_IN_CHARS = 300
LIST_CHARS = 1000
CODE_CHARS = 1200
WHOLE_TABLE_CHARS = 2000
ROW_GROUP_CHARS = 1000
MAX_ROW_GROUP_CHARS = 6000
ROW_GROUPS_A_TABLE = 200
"""A table that would make more groups than this gets longer ones, since each costs time to embed."""
MAX_REPEATED_CELL_CHARS = 80
MAX_NAME_WORDS = 12


@dataclass(frozen=True)
class _Piece:
    type: ChunkType
    text: str
    blocks: tuple[int, int]
    page: int | None
    rows: tuple[int, int] | None = None
    whole: bool = True


def chunk_document(document: Document) -> list[Chunk]:
    blocks, title = document.blocks, _title(document)
    chunks: list[Chunk] = []
    for section, indexes in enumerate(_sections(blocks)):
        for piece in _merged(_pieces(blocks, indexes)):
            chunks.append(
                Chunk(
                    number=len(chunks),
                    type=piece.type,
                    text=piece.text,
                    title=title,
                    path=[heading for heading in blocks[indexes[0]].path if heading != document.title],
                    section=section,
                    page=piece.page,
                    blocks=piece.blocks,
                    rows=piece.rows,
                    whole=piece.whole,
                    ocr=any(block.ocr for block in blocks[slice(*piece.blocks)]),
                )
            )
    return chunks


def _title(document: Document) -> str:
    """People often call a document by its file's name, so words that only the name has are searched too."""
    known = document.title.casefold()
    words = " ".join(
        word for word in name_words(document.name).split()[:MAX_NAME_WORDS] if word.casefold() not in known
    )
    return f"{document.title} ({words})" if words and document.title else document.title or words


def _sections(blocks: Sequence[Block]) -> Iterator[list[int]]:
    """Runs of blocks under the same headings. A heading with nothing under it is text of the section around it."""

    def key(index: int) -> list[str] | None:
        block, after = blocks[index], blocks[index + 1 : index + 2]
        is_in_a_path = block.type == "heading" and after and len(after[0].path) > len(block.path)
        return None if is_in_a_path else block.path

    return (list(run) for path, run in groupby(range(len(blocks)), key) if path is not None)


def _pieces(blocks: Sequence[Block], indexes: Sequence[int]) -> Iterator[_Piece]:
    tables = [table for index in indexes if (table := blocks[index].table)]
    in_table_chunks = {line for table in tables for line in (table.caption, *table.context)}
    for index in indexes:
        block = blocks[index]
        whole = _Piece("paragraph", block.text, (index, index + 1), block.page)
        if block.table:
            yield from _table_pieces(block.table, replace(whole, type="table"))
        elif block.type == "list":
            before = blocks[index - 1] if index > indexes[0] else None
            yield from _list_pieces(replace(whole, type="list"), before, _list_lead_in(blocks, index, indexes[0]))
        elif block.type == "code":
            parts = _pack(block.text.split("\n"), CODE_CHARS, "\n")
            yield from (replace(whole, type="code", text=part, whole=len(parts) == 1) for part in parts)
        elif block.type == "contact":
            yield replace(whole, type="contact")
        elif block.text not in in_table_chunks and not (index < indexes[-1] and _leads(block, blocks[index + 1])):
            yield from (replace(whole, text=part) for part in _paragraph_parts(block.text))


def _merged(pieces: Iterator[_Piece]) -> list[_Piece]:
    merged: list[_Piece] = []
    for piece in pieces:
        if merged and _belong_together(last := merged[-1], piece):
            kind: ChunkType = "list" if "list" in (last.type, piece.type) else "paragraph"
            blocks = (last.blocks[0], piece.blocks[1])
            merged[-1] = replace(last, type=kind, text=f"{last.text}\n{piece.text}", blocks=blocks)
        else:
            merged.append(piece)
    return merged


def _belong_together(one: _Piece, two: _Piece) -> bool:
    if not {one.type, two.type} <= {"paragraph", "list"} or not (one.whole and two.whole):
        return False
    if one.page != two.page or one.blocks[1] != two.blocks[0] or one.type == two.type == "list":
        return False
    sizes = len(unlinked(one.text)), len(unlinked(two.text))
    return sum(sizes) <= (MERGED_CHARS if min(sizes) < TINY_CHARS else PARAGRAPH_CHARS)


def _paragraph_parts(text: str) -> list[str]:
    if len(unlinked(text)) <= MERGED_CHARS:
        return [text]
    first, *rest = parts = _pack(sentences(text), PARAGRAPH_CHARS, " ")
    overlaps = [sentences(part)[-1] for part in parts]
    return [
        first,
        *(f"{last} {part}" if len(last) <= OVERLAP_CHARS else part for last, part in zip(overlaps, rest, strict=False)),
    ]


def _pack(units: Sequence[str], limit: int, joiner: str) -> list[str]:
    """Joins units into parts of about equal length. A unit is cut only if it is far too long by itself."""
    units = [part for unit in units for part in ([unit] if len(unit) <= 2 * limit else _cut(unit, limit))]
    return [joiner.join(units[group.start : group.stop]) for group in _groups(list(map(len, units)), limit)]


def _cut(text: str, limit: int) -> list[str]:
    whole = sentences(text)
    return _pack(whole, limit, " ") if len(whole) > 1 else textwrap.wrap(text, limit, break_on_hyphens=False)


def _groups(sizes: Sequence[int], limit: int) -> Iterator[range]:
    even = sum(sizes) / max(math.ceil(sum(sizes) / limit), 1)
    start = filled = 0
    for index, size in enumerate(sizes):
        if index > start and filled + size / 2 > even and (filled >= TINY_CHARS or filled + size > 2 * limit):
            yield range(start, index)
            start, filled = index, 0
        filled += size
    yield range(start, len(sizes))


def _leads(block: Block, following: Block) -> bool:
    """Whether a paragraph is short enough to go whole into the chunk of the list that follows it."""
    return block.type == "paragraph" and following.type == "list" and len(block.text) <= LEAD_IN_CHARS


def _list_lead_in(blocks: Sequence[Block], index: int, first: int) -> str:
    """The sentence that introduces a list, which may be on an earlier page."""
    while index > first and blocks[index].type == "list":
        index -= 1
    if blocks[index].type != "paragraph":
        return ""
    last = sentences(blocks[index].text)[-1]
    return last if last.endswith(":") and len(last) <= 2 * LEAD_IN_CHARS else ""


def _list_pieces(whole: _Piece, before: Block | None, lead_in: str) -> Iterator[_Piece]:
    absorbed = before.text if before and before.type == "paragraph" and len(before.text) <= LEAD_IN_CHARS else ""
    parts = _pack(_items(whole.text), LIST_CHARS, "\n") if len(unlinked(whole.text)) > LIST_CHARS else [whole.text]
    for number, part in enumerate(parts):
        opening = absorbed if absorbed and number == 0 else lead_in
        start = whole.blocks[0] - bool(absorbed and number == 0)
        text = f"{opening}\n{part}" if opening else part
        yield replace(whole, text=text, blocks=(start, whole.blocks[1]), whole=len(parts) == 1)


def _items(text: str) -> list[str]:
    """Each item together with those nested in it, as far as they fit in one chunk."""
    items: list[str] = []
    for line in text.split("\n"):
        if items and indent_of(line) > indent_of(items[-1]) and len(items[-1]) + len(line) <= LIST_CHARS:
            items[-1] += f"\n{line}"
        else:
            items.append(line)
    return items


def _table_pieces(table: Table, whole: _Piece) -> Iterator[_Piece]:
    top = [line for line in (table.caption, *table.context, *_header_lines(table)) if line]
    first, rows = table.header_rows, _labelled_rows(table)
    lines = list(map(row_text, rows[first:]))
    size = sum(map(len, lines))
    is_short = size + sum(map(len, top)) <= WHOLE_TABLE_CHARS
    limit = min(max(ROW_GROUP_CHARS, size // ROW_GROUPS_A_TABLE), MAX_ROW_GROUP_CHARS)
    groups = [range(len(lines))] if is_short else list(_groups(list(map(len, lines)), limit))
    for group in groups:
        start, end = first + group.start, first + group.stop
        carried = [each.text for each in table.sections if each.start <= start < each.end]
        text = "\n".join([*top, *carried, *lines[group.start : group.stop]])
        page = table.row_pages[start] if start < len(table.row_pages) else whole.page
        yield replace(whole, text=text, page=page, rows=(start, end), whole=len(groups) == 1)


def _header_lines(table: Table) -> list[str]:
    """One line with each column's labels, after a line for the labels that all columns of values share."""
    if not table.header_rows:
        return []
    columns = table.column_labels()
    shared = [label for label in columns[-1] if all(label in other for other in columns[1:])] if table.width > 2 else []
    own = [" ".join(label for label in labels if label not in shared) for labels in columns]
    return [" ".join(shared), row_text(own) if any(own) else ""]


def _labelled_rows(table: Table) -> list[list[str]]:
    """The rows, each with the labels that are merged down into it. A section's row is just its label."""
    headings = set(table.section_rows)
    rows = [[max(row, key=len)] if number in headings else list(row) for number, row in enumerate(table.rows)]
    for span in table.spans:
        label = textwrap.shorten(table.rows[span.row][span.column], MAX_REPEATED_CELL_CHARS, placeholder="…")
        for row in rows[span.row + 1 : span.row + span.rows]:
            if span.column < len(row):
                row[span.column] = label
    return rows
