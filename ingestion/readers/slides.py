"""PowerPoint files, with the speaker's notes. A slide is a page."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import Progress, text_block
from ingestion.readers.cells import Cell, Tables
from ingestion.readers.colours import shade
from ingestion.readers.drawn_text import RELATION, A, body_blocks, stamp_on, whole_number
from ingestion.readers.links import with_address
from ingestion.structure.status import stamped_status
from rag.documents import Block, Document
from rag.errors import Refusal

MARGINS = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
MAIN_TEXT = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
MAX_ORDERED_SHAPES = 200


def read_slides(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    slides = list(pptx.Presentation(io.BytesIO(data)).slides)
    if len(slides) > options.max_pages:
        raise Refusal(f"It has more than {options.max_pages:,} slides, the limit (POLICYBOT_MAX_PAGES).")
    tables = Tables(options)
    blocks: list[Block] = []
    warnings = []
    for page, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            warnings.append(f"Slide {page} is hidden, and was not read.")
            continue
        if own := _slide_blocks(slide, page, tables):
            blocks += own
        elif len(slide.shapes):
            warnings.append(f"Slide {page} has no text that could be read.")
        progress(page, len(slides))
    tables.explain_colours(blocks)
    first = [(slide, slide.slide_layout, slide.slide_layout.slide_master) for slide in slides[:1]]
    status = stamped_status(
        " ".join(stamp_on(shape.element) for layers in first for it in layers for shape in it.shapes)
    )
    return Document(name=name, blocks=blocks, pages=len(slides), warnings=warnings, status=status)


def _links(slide: Any) -> dict[str, str]:
    return {key: link.target_ref for key, link in slide.part.rels.items() if link.is_external}


def _slide_blocks(slide: Any, page: int, tables: Tables) -> list[Block]:
    links, title = _links(slide), slide.shapes.title
    heading = " ".join(block.text for block in _text_blocks(title, links)) if title is not None else ""
    shapes = [shape for shape in slide.shapes if title is None or shape.element is not title.element]
    blocks = list(_shape_blocks(shapes, links, tables))
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
        blocks += body_blocks(notes.text_frame._txBody, _links(slide.notes_slide))
    if heading or blocks:
        blocks.insert(0, Block(type="heading", text=heading or f"Slide {page}", level=1))
    return [block.model_copy(update={"page": page}) for block in blocks]


def _shape_blocks(shapes: list[Any], links: dict[str, str], tables: Tables) -> Iterator[Block]:
    for shape in _in_reading_order(shapes):
        is_hidden = shape.element.xpath("./*[1]/*[1][@hidden='1']")
        if is_hidden or stamp_on(shape.element) or (shape.is_placeholder and shape.placeholder_format.type in MARGINS):
            continue
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(list(shape.shapes), links, tables)
        elif getattr(shape, "has_table", False):
            rows = [[_cell(cell, links) for cell in row.cells if not cell.is_spanned] for row in shape.table.rows]
            yield from tables.blocks(rows)
        else:
            yield from _text_blocks(shape, links)


def _text_blocks(shape: Any, links: dict[str, str]) -> list[Block]:
    body = shape.element.find("{*}txBody")
    if body is None:
        return []
    is_main = shape.is_placeholder and shape.placeholder_format.type in MAIN_TEXT
    blocks = body_blocks(body, links, bulleted=is_main and len(body.findall(f"{A}p")) > 1)
    click = shape.element.find(f"*/*/{A}hlinkClick")
    if blocks and click is not None and click.getparent().tag.endswith("cNvPr"):
        blocks[-1] = text_block(with_address(blocks[-1].text, links.get(click.get(RELATION), "")))
    return blocks


def _cell(cell: Any, links: dict[str, str]) -> Cell:
    element = cell._tc
    fill = element.find(f"{A}tcPr/{A}solidFill/{A}srgbClr")
    blocks = [block for body in element.iterchildren(f"{A}txBody") for block in body_blocks(body, links)]
    down, across = (max(whole_number(element, name), 1) for name in ("rowSpan", "gridSpan"))
    return Cell(blocks, down, across, "" if fill is None else shade(fill.get("val")))


def _in_reading_order(shapes: list[Any]) -> list[Any]:
    """Down the slide, but where shapes stand in columns that no shape crosses, down each column in turn."""
    placed = sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    if len(placed) > MAX_ORDERED_SHAPES:
        return placed
    bands: list[list[Any]] = [[]]
    for shape in placed:
        columns = _columns(bands[-1])
        crosses = len(_columns([*bands[-1], shape])) < len(columns)
        is_under_one = len(columns) == 1 and all(
            (it.top or 0) + (it.height or 0) / 2 < (shape.top or 0) for it in bands[-1]
        )
        if crosses or is_under_one:
            bands.append([])
        bands[-1].append(shape)
    return [shape for band in bands for column in _columns(band) for shape in sorted(column, key=placed.index)]


def _columns(shapes: list[Any]) -> list[list[Any]]:
    columns: list[list[Any]] = []
    reach = -float("inf")
    for shape in sorted(shapes, key=lambda shape: shape.left or 0):
        left, width = shape.left or 0, shape.width or 0
        if left + width / 10 >= reach:
            columns.append([])
        columns[-1].append(shape)
        reach = max(reach, left + width)
    return columns
