"""PowerPoint files, through unstructured, with the speaker's notes. A slide is a page."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import pptx

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress, table_block, text_block
from ingestion.readers.partitioning import element_blocks, keep_offline
from rag.documents import Block, Document, Span
from rag.errors import Refusal


def read_slides(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    slides = list(pptx.Presentation(io.BytesIO(data)).slides)
    if len(slides) > options.max_pages:
        raise Refusal(f"It has more than {options.max_pages:,} slides, the limit (POLICYBOT_MAX_PAGES).")
    keep_offline()
    from unstructured.partition.pptx import partition_pptx

    elements = partition_pptx(file=io.BytesIO(data), include_slide_notes=True, languages=[""])
    budget = CellBudget(options)
    by_slide: dict[int | None, list[Block]] = {}
    # Tables are read from the slide itself: unstructured's HTML for them has no spans.
    for block in element_blocks((e for e in elements if e.category != "Table"), budget, paged=True):
        by_slide.setdefault(block.page, []).append(block)
    blocks: list[Block] = []
    warnings = []
    for page, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            warnings.append(f"Slide {page} is hidden, and was not read.")
            continue
        if own := [*by_slide.get(page, []), *_tables(slide.shapes, page, budget)]:
            blocks += _titled(own, slide, page)
        elif len(slide.shapes):
            warnings.append(f"Slide {page} has no text that could be read.")
        progress(page, len(slides))
    return Document(name=name, blocks=blocks, pages=len(slides), warnings=warnings)


def _titled(blocks: list[Block], slide: Any, page: int) -> Iterator[Block]:
    """Only the slide's title is a heading, though unstructured calls most short lines titles."""
    title = slide.shapes.title.text if slide.shapes.title is not None else ""
    yield Block(type="heading", text=title.strip() or f"Slide {page}", level=1, page=page)
    for block in blocks:
        if block.type != "heading":
            yield block
        elif "".join(block.text.split()) not in "".join(title.split()):
            yield text_block(block.text, page=page)


def _tables(shapes: Any, page: int, budget: CellBudget) -> Iterator[Block]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _tables(shape.shapes, page, budget)
        elif getattr(shape, "has_table", False):
            cells = [list(row.cells) for row in shape.table.rows]
            budget.spend(sum(map(len, cells)))
            spans = [
                Span(row=top, column=left, rows=cell.span_height, columns=cell.span_width)
                for top, row in enumerate(cells)
                for left, cell in enumerate(row)
                if cell.is_merge_origin and top + cell.span_height <= len(cells) and left + cell.span_width <= len(row)
            ]
            yield table_block([["" if cell.is_spanned else cell.text for cell in row] for row in cells], 0, spans, page)
