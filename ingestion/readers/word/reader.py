"""A Word file's paragraphs, tables, text boxes, notes, headers and footers, in reading order."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import Progress, text_block
from ingestion.readers.cells import Cell, Tables
from ingestion.readers.colours import shade
from ingestion.readers.paragraphs import margin_blocks, paragraph_blocks, unread, with_tabbed_tables
from ingestion.readers.word.runs import NOT_IN_FORCE, Line, Runs, control_text
from ingestion.readers.word.styles import LEVELS, Numbering, Styles, W, is_on, number, properties, value
from ingestion.structure.status import stamped_status
from rag.documents import Block, Document

NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
MARGINS = (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)
MAX_TITLE_PARAGRAPHS = 20


def read_word(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    file = docx.Document(io.BytesIO(data))
    reader = _Reader(file, Tables(options))
    blocks = list(with_tabbed_tables(reader.blocks(file.element.body, _links(file.part))))
    reader.tables.explain_colours(blocks)
    embedded = reader.runs.embedded + len(file.element.body.findall(f"{W}altChunk"))
    warnings = unread({"embedded file": embedded, "picture or chart": reader.runs.pictures})
    margins = list(_parts(file, *MARGINS))
    running, status = margin_blocks([block for root, links in margins for block in reader.blocks(root, links)])
    watermarks = (art.get("string", "") for root, _ in margins for art in root.iter("{*}textpath"))
    status = stamped_status(" ".join(watermarks)) or status
    return Document(name=name, title=reader.title, blocks=blocks + running, warnings=warnings, status=status)


def _links(part: Any) -> dict[str, str]:
    return {key: link.target_ref for key, link in part.rels.items() if link.is_external}


def _parts(file: Any, *kinds: str) -> Iterator[tuple[Any, dict[str, str]]]:
    for link in file.part.rels.values():
        if link.reltype in kinds and not link.is_external:
            yield parse_xml(link.target_part.blob), _links(link.target_part)


class _Reader:
    def __init__(self, file: Any, tables: Tables) -> None:
        self.tables, self.title = tables, ""
        self._styles = Styles(file.styles.element)
        self.runs = Runs(self._styles)
        self._numbering = Numbering(next((root for root, _ in _parts(file, RELATIONSHIP_TYPE.NUMBERING)), None))
        self._notes = {
            (kind, note.get(f"{W}id")): (note, links)
            for kind, relation in NOTES.items()
            for root, links in _parts(file, relation)
            for note in root
        }
        self._waiting: list[Block] = []
        self._open_tables = self._paragraphs = 0

    def blocks(self, holder: Any, links: dict[str, str]) -> list[Block]:
        blocks: list[Block] = []
        for child in holder:
            if child.tag == f"{W}p":
                blocks += self._paragraph(child, links)
            elif child.tag == f"{W}tbl":
                blocks += self._table(child, links)
            elif child.tag == f"{W}sdt" and (shown := control_text(child)) is not None:
                blocks += paragraph_blocks(shown)
            elif child.tag not in NOT_IN_FORCE:
                blocks += self.blocks(child, links)
            # A note follows the paragraph or table that refers to it.
            if not self._open_tables:
                blocks += self._waiting
                self._waiting = []
        return blocks

    def _paragraph(self, paragraph: Any, links: dict[str, str]) -> list[Block]:
        own = properties(paragraph.find(f"{W}pPr"))
        line = Line(value(own.get("pStyle")) or self._styles.usual, links)
        self.runs.read(paragraph, line)
        self.runs.end_paragraph()
        self._paragraphs += 1
        text, style = "".join(line.parts), self._styles.name(line.style)
        inherited = self._styles.of(line.style, "pPr")
        marker, depth = "", 0
        list_id = value(own.get("numPr"), "w:numId") or value(inherited.get("numPr"), "w:numId")
        if list_id and (text.strip() or paragraph.find(f"{W}pPr/{W}rPr/{W}del") is None):
            stated = value(own.get("numPr"), "w:ilvl") or value(inherited.get("numPr"), "w:ilvl")
            marker, depth = self._numbering.next(list_id, stated, line.style)
        if style == "title" and self._paragraphs <= MAX_TITLE_PARAGRAPHS:
            self.title = self.title or text
        level = _level(style, number((inherited | own).get("outlineLvl"), default=LEVELS))
        is_contents = style.startswith(("toc ", "table of figures"))
        blocks = [] if is_contents else paragraph_blocks(text, level=level, bold=line.bold, marker=marker, depth=depth)
        for box in line.boxes:
            blocks += self.blocks(box, links)
        for count, kind, key in line.notes:
            if note := self._notes.pop((kind, key), None):
                self._waiting.append(text_block(f"[{count}] {self._note_text(*note)}"))
        return blocks

    def _note_text(self, note: Any, links: dict[str, str]) -> str:
        lines = [Line(self._styles.usual, links) for _ in note.iter(f"{W}p")]
        for paragraph, line in zip(note.iter(f"{W}p"), lines, strict=True):
            self.runs.read(paragraph, line)
        return " ".join("".join(line.parts) for line in lines)

    def _table(self, table: Any, links: dict[str, str]) -> list[Block]:
        self._open_tables += 1
        printed = [
            row
            for row in _children(table, "tr")
            if not any(is_on(row.find(f"{W}trPr/{W}{it}")) for it in ("del", "hidden"))
        ]
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in printed:
            left = number(row, "w:trPr/w:gridBefore")
            rows.append([Cell([], columns=left)] if left else [])
            for element in _children(row, "tc"):
                look = properties(element.find(f"{W}tcPr"))
                width = number(look.get("gridSpan")) or 1
                if "vMerge" in look and value(look["vMerge"]) != "restart" and left in above:
                    above[left].rows += 1
                elif "hMerge" in look and value(look["hMerge"]) != "restart" and rows[-1]:
                    rows[-1][-1].columns += width
                else:
                    fill = shade(value(look.get("shd"), attribute="fill"))
                    rows[-1].append(Cell(self.blocks(element, links), columns=width, shade=fill))
                    above = {at: cell for at, cell in above.items() if not left <= at < left + width} | {
                        left: rows[-1][-1]
                    }
                left += width
        self._open_tables -= 1
        repeated = (index for index, row in enumerate(printed) if not is_on(row.find(f"{W}trPr/{W}tblHeader")))
        return self.tables.blocks(rows, next(repeated, 0))


def _children(element: Any, name: str) -> Iterator[Any]:
    """Rows and cells may be wrapped in content controls."""
    for child in element:
        if child.tag == W + name:
            yield child
        elif child.tag in (f"{W}sdt", f"{W}sdtContent", f"{W}customXml"):
            yield from _children(child, name)


def _level(style: str, outline: int) -> int:
    if style.startswith("heading ") and style[-1].isdecimal():
        return int(style[-1])
    return 1 if style == "title" else outline + 1 if outline < LEVELS else 0
