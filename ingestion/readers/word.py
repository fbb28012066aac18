"""Word documents, through unstructured. What it would skip is first moved to where it looks."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsmap, qn
from docx.text.paragraph import Paragraph
from lxml import etree

from ingestion.options import ReadingOptions
from ingestion.readers.aligned import table_at
from ingestion.readers.blocks import CellBudget, Progress, table_block, text_block
from ingestion.readers.partitioning import element_blocks, keep_offline
from rag.documents import Block, Document

NAMESPACES = {"w": nsmap["w"], "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006"}
IS_ON = "not(@w:val='0' or @w:val='false' or @w:val='off')"
NOT_IN_FORCE = (
    f".//w:tr[w:trPr/w:del] | .//w:del | .//w:moveFrom | .//mc:Fallback | .//w:sdt[w:sdtPr/w:showingPlcHdr]"
    f" | .//w:r[w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][{IS_ON}]] | .//w:lastRenderedPageBreak"
)
WRAPPERS = ("w:ins", "w:moveTo", "w:sdt", "w:sdtContent", "w:smartTag", "w:fldSimple", "w:customXml")
PAGE_NUMBER = re.compile(r"\bpage\s*\d*(?:\s*(?:of|/)\s*\d*)?|^\W*\d+\W*$", re.IGNORECASE)
MAX_STYLE_ANCESTORS = 10
MAX_OUTLINE_LEVEL = 9


def read_word(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    keep_offline()
    from unstructured.partition.docx import partition_docx

    file = docx.Document(io.BytesIO(data))
    body = file.element.body
    _accept_changes(body)
    _lift_text_boxes(body)
    _inline_notes(file)
    _spell_out_styles(file)
    title = next((paragraph.text for paragraph in file.paragraphs[:20] if _style_name(paragraph) == "Title"), "")
    warnings = _unread_parts(body)
    prepared = io.BytesIO()
    file.save(prepared)
    elements = partition_docx(file=prepared, include_page_breaks=False, languages=[""])

    budget = CellBudget(options)
    margins = dict.fromkeys(element.text for element in elements if element.category in ("Header", "Footer"))
    text = (element for element in elements if element.category not in ("Header", "Footer"))
    blocks = [*_with_tabbed_tables(list(element_blocks(text, budget)))]
    # Headers and footers often hold the only version number or date.
    blocks += [text_block(PAGE_NUMBER.sub("", margin)) for margin in margins]
    return Document(name=name, title=title, blocks=blocks, warnings=warnings)


def _find(element: Any, path: str) -> list[Any]:
    return list(etree.XPath(path, namespaces=NAMESPACES)(element))


def _accept_changes(root: Any) -> None:
    """Leaves the text that is in force: insertions in, and deleted, hidden and struck-out words gone."""
    for element in _find(root, NOT_IN_FORCE):
        element.getparent().remove(element)
    etree.strip_elements(root, qn("w:sdtPr"), qn("w:sdtEndPr"), with_tail=False)
    etree.strip_tags(root, *map(qn, WRAPPERS))
    # Run together, 500 with a raised 1 would read as 5001.
    for raised in _find(root, ".//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t"):
        if (raised.text or "").isdigit():
            raised.text = f" ({raised.text})"


def _lift_text_boxes(body: Any) -> None:
    for box in reversed(_find(body, ".//w:txbxContent")):
        for anchor in _find(box, "ancestor::w:p[1]"):
            for child in reversed(list(box)):
                anchor.addnext(child)


def _inline_notes(file: WordFile) -> None:
    """Puts each footnote and endnote after the paragraph or table that refers to it."""
    body, number = file.element.body, 0
    for kind, relation in (("footnote", RELATIONSHIP_TYPE.FOOTNOTES), ("endnote", RELATIONSHIP_TYPE.ENDNOTES)):
        references = _find(body, f".//w:{kind}Reference")
        parts = [link.target_part for link in file.part.rels.values() if link.reltype == relation]
        if not references or not parts:
            continue
        root = parse_xml(parts[0].blob)
        _accept_changes(root)
        notes = {note.get(qn("w:id")): " ".join("".join(_find(p, ".//w:t/text()")) for p in note) for note in root}
        for offset, reference in reversed(list(enumerate(references, number + 1))):
            reference.getparent().add_t(f" [{offset}]")
            note = OxmlElement("w:p")
            Paragraph(note, file).add_run(f"[{offset}] {notes.get(reference.get(qn('w:id')), '')}")
            next(above for above in reference.iterancestors() if above.getparent() is body).addnext(note)
        number += len(references)


def _style_name(paragraph: Paragraph) -> str:
    return (paragraph.style.name if paragraph.style else None) or ""


def _spell_out_styles(file: WordFile) -> None:
    """unstructured knows only Word's own heading styles, and only bold that is set on the text itself."""
    styles = {style.get(qn("w:styleId")): style for style in _find(file.styles.element, "w:style")}
    looks = {key: _look(style, styles) for key, style in styles.items()}
    for paragraph in file.paragraphs:
        level, bold = looks.get(paragraph._p.style, (None, False))
        level = next(map(int, _find(paragraph._p, "w:pPr/w:outlineLvl/@w:val")), level)
        is_heading = level is not None and level < MAX_OUTLINE_LEVEL
        for run in paragraph.runs:
            if run.bold is None and (is_heading or bold or looks.get(run._r.style, (None, False))[1]):
                run.bold = True


def _look(style: Any, styles: dict[str, Any]) -> tuple[int | None, bool]:
    """A style's outline level and whether it is bold, either of which may be inherited."""
    levels, weights = [], []
    for _ in range(MAX_STYLE_ANCESTORS):
        levels += _find(style, "w:pPr/w:outlineLvl/@w:val")
        weights += [bool(_find(weight, f"self::*[{IS_ON}]")) for weight in _find(style, "w:rPr/w:b")]
        parents = _find(style, "w:basedOn/@w:val")
        if not parents or (style := styles.get(parents[0])) is None:
            break
    return next(map(int, levels), None), weights[:1] == [True]


def _unread_parts(body: Any) -> list[str]:
    embedded = len(_find(body, ".//w:object | .//w:altChunk"))
    pictures = len(_find(body, ".//w:drawing[not(.//w:txbxContent)]"))
    counts = {"embedded file": embedded, "picture or chart": pictures}
    return [f"Any text in {_counted(count, thing)} was not read." for thing, count in counts.items() if count]


def _counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing.replace(' or ', 's or ')}s"


def _with_tabbed_tables(blocks: list[Block]) -> Iterator[Block]:
    """Paragraphs that were lined up with Tab are a table."""
    lines = [
        block.text if block.type in ("paragraph", "heading") and "\n" not in block.text else "" for block in blocks
    ]
    index = 0
    while index < len(blocks):
        if "\t" in lines[index] and (table := table_at(lines, index)):
            yield table_block(table.rows)
            index = table.end
        else:
            yield blocks[index]
            index += 1
