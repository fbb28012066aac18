"""Text in Office's drawings: a slide's shapes and tables, and a sheet's text boxes."""

from __future__ import annotations

from typing import Any

from ingestion.readers.equations import equation_text
from ingestion.readers.links import with_address
from ingestion.readers.paragraphs import counter, paragraph_blocks, raised
from ingestion.readers.symbols import as_shown
from ingestion.structure.status import is_stamp_word
from rag.documents import Block

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
COUNTERS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
MAX_DEPTH = 8
MAX_STAMP_WORDS = 4
QUARTER_TURN = 5_400_000


def body_blocks(body: Any, links: dict[str, str], *, bulleted: bool = False) -> list[Block]:
    """`bulleted` is whether its paragraphs have bullets unless they say otherwise, as in a slide's main text."""
    blocks: list[Block] = []
    counts: dict[int, int] = {}
    for paragraph in body.iterchildren(f"{A}p"):
        text, bold = _text(paragraph, links)
        look = paragraph.find(f"{A}pPr")
        depth = min(whole_number(look, "lvl"), MAX_DEPTH)
        counts = {above: count for above, count in counts.items() if above <= depth}
        marker = (
            "•"
            if (bulleted and paragraph.find(f"{A}pPr/{A}buNone") is None)
            or paragraph.find(f"{A}pPr/{A}buChar") is not None
            else ""
        )
        if (numbered := paragraph.find(f"{A}pPr/{A}buAutoNum")) is not None and text.strip():
            counts[depth] = counts.get(depth, whole_number(numbered, "startAt", 1) - 1) + 1
            marker = counter(counts[depth], COUNTERS.get(numbered.get("type", "")[:7], "1")) + "."
        elif text.strip():
            counts.pop(depth, None)
        is_box = text.lstrip().startswith(("☐", "☑", "☒"))
        blocks += paragraph_blocks(text, bold=bold, marker="" if is_box else marker, depth=depth)
    return blocks


def whole_number(element: Any, attribute: str, default: int = 0) -> int:
    text = "" if element is None else element.get(attribute, "")
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else default


def stamp_on(shape: Any) -> str:
    """The text of a shape that is a watermark: a word such as DRAFT, slanted or see-through."""
    words = "".join(text.text or "" for text in shape.iter(f"{A}t")).split()
    is_slanted = whole_number(shape.find(f"*/{A}xfrm"), "rot") % QUARTER_TURN != 0
    is_faint = shape.find(f".//{A}rPr//{A}alpha") is not None
    is_stamp = (is_slanted or is_faint) and len(words) <= MAX_STAMP_WORDS and any(map(is_stamp_word, words))
    return " ".join(words) if is_stamp else ""


def _text(paragraph: Any, links: dict[str, str]) -> tuple[str, bool]:
    """Its text, and whether all of it is bold."""
    parts: list[tuple[str, str]] = []
    bold = True
    for child in paragraph:
        look = child.find(f"{A}rPr")
        look = child.makeelement("none") if look is None else look
        if child.tag == f"{A}br":
            text = "\n"
        elif child.find(".//{*}oMath") is not None:
            text = equation_text(child.find(".//{*}oMath"))
        elif look.get("strike", "noStrike") == "noStrike" and child.get("type") != "slidenum":
            text = child.findtext(f"{A}t") or ""
            font = look.find(f"{A}sym" if text >= "\uf000" else f"{A}latin")
            text = text if font is None else as_shown(text, font.get("typeface", ""))
            text = raised(text) if whole_number(look, "baseline") > 0 else text
            bold &= look.get("b") in ("1", "true") or not text.strip()
        else:
            continue
        link = look.find(f"{A}hlinkClick")
        target = "" if link is None else links.get(link.get(RELATION), "")
        parts.append((parts.pop()[0] + text if parts and parts[-1][1] == target else text, target))
    return "".join(with_address(text, target) if target else text for text, target in parts), bold
