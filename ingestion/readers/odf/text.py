"""OpenDocument text and slides (.odt, .odp), as LibreOffice and Google Docs save them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import Progress, text_block
from ingestion.readers.cells import Cell, Tables
from ingestion.readers.colours import shade
from ingestion.readers.odf.file import MAX_REPEATS, NOT_TEXT, OpenDocument, attributes, count, tag
from ingestion.readers.paragraphs import counter, margin_blocks, paragraph_blocks, with_tabbed_tables
from ingestion.structure.status import stamped_status
from rag.documents import Block, Document
from rag.errors import Refusal

MARGINS = ("{*}header", "{*}footer", "{*}header-first", "{*}footer-first")


def read_opendocument(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    file = OpenDocument(data)
    reader = _Reader(file, Tables(options))
    slides = list(file.content.iter("{*}page"))
    if len(slides) > options.max_pages:
        raise Refusal(f"It has more than {options.max_pages:,} slides, the limit (POLICYBOT_MAX_PAGES).")
    blocks = [] if slides else [it for body in file.content.iterchildren("{*}body") for it in reader.blocks(body)]
    for page, slide in enumerate(slides, 1):
        if file.look_of(slide).get("visibility") != "hidden":
            blocks += [block.model_copy(update={"page": page}) for block in reader.blocks(slide)]
    blocks = list(with_tabbed_tables(blocks))
    reader.tables.explain_colours(blocks)
    margins = [] if slides else list(file.common.iter(*MARGINS))
    art = [shape for margin in margins for shape in margin.iter("{*}custom-shape")]
    stamp = stamped_status(" ".join(text for shape in art for text in shape.itertext()))
    for shape in art:
        shape[:] = []
    running, status = margin_blocks([block for margin in margins for block in reader.blocks(margin)])
    return Document(name=name, blocks=blocks + running, pages=len(slides) or None, status=stamp or status)


class _Reader:
    def __init__(self, file: OpenDocument, tables: Tables) -> None:
        self._file, self.tables = file, tables
        schemes = (it for root in (file.common, file.content) for it in root.iter("{*}list-style", "{*}outline-style"))
        self._schemes = {
            attributes(it).get("name", "") if tag(it) == "list-style" else "Outline": {
                count(level, "level"): attributes(level) for level in it
            }
            for it in schemes
        }
        self._counts: dict[str, dict[int, int]] = {}

    def blocks(self, holder: Any, scheme: str = "", depth: int = 0) -> Iterator[Block]:
        is_first = tag(holder) == "list-item"
        for child in holder:
            name, own = tag(child), attributes(child)
            if name in ("p", "h"):
                yield from self._paragraph(child, self._marker(scheme, depth) if is_first else "", depth)
            elif name == "table":
                yield from self._table(child)
            elif name == "list":
                if not depth and "continue-list" not in own and own.get("continue-numbering") != "true":
                    self._counts.pop(own.get("style-name", ""), None)
                yield from self.blocks(child, own.get("style-name", scheme), depth + 1)
            elif name == "frame" and own.get("class") == "title":
                yield Block(type="heading", text=" ".join(it.text for it in self.blocks(child)), level=1)
            elif name not in NOT_TEXT and own.get("display") != "none" and own.get("class") != "page-number":
                yield from self.blocks(child, scheme, depth)
            is_first = False

    def _paragraph(self, element: Any, marker: str, depth: int) -> Iterator[Block]:
        text, bold = self._file.text(element, {})
        anchored, self._file.anchored = self._file.anchored, []
        level = count(element, "outline-level") if tag(element) == "h" else int("title" in self._file.look_of(element))
        if tag(element) == "h" and not depth and attributes(element).get("is-list-header") != "true":
            marker = self._marker("Outline", level)
        yield from paragraph_blocks(text, level=level, bold=bold, marker=marker, depth=max(depth - 1, 0))
        for other in anchored:
            if tag(other) == "note":
                yield text_block(
                    " ".join([f"[{other.findtext('{*}note-citation')}]", *(it.text for it in self.blocks(other))])
                )
            else:
                yield from self.blocks(other)

    def _marker(self, scheme: str, depth: int) -> str:
        levels = self._schemes.get(scheme, {})
        level = levels.get(depth, {})
        if not level.get("num-format"):
            return "" if scheme == "Outline" or "num-format" in level else "•"
        counts = {above: number for above, number in self._counts.get(scheme, {}).items() if above <= depth}
        start = level.get("start-value", "1")
        counts[depth] = counts[depth] + 1 if depth in counts else int(start) if start.isdecimal() else 1
        self._counts[scheme] = counts
        shown = level.get("display-levels", "1")
        above = range(max(depth - int(shown[:2] if shown.isdecimal() else 1), 0) + 1, depth + 1)
        numbers = [counter(counts.get(it, 1), levels.get(it, {}).get("num-format", "1")) for it in above]
        return level.get("num-prefix", "") + ".".join(numbers) + level.get("num-suffix", "")

    def _table(self, table: Any) -> list[Block]:
        printed = [row for row in table.iter("{*}table-row") if next(row.iterancestors("{*}table")) is table]
        rows = [[cell for it in row.iterchildren("{*}table-cell") for cell in self._cells(it)] for row in printed]
        header_rows = sum(tag(row.getparent()) == "table-header-rows" for row in printed)
        return self.tables.blocks(rows, header_rows if header_rows < len(rows) else 0)

    def _cells(self, cell: Any) -> list[Cell]:
        down, across = (max(count(cell, f"number-{lines}-spanned"), 1) for lines in ("rows", "columns"))
        fill = shade(self._file.look_of(cell).get("background-color"))
        return [Cell(list(self.blocks(cell)), down, across, fill)] * min(
            count(cell, "number-columns-repeated"), MAX_REPEATS
        )
