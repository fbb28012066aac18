"""The parts of an .xlsx file that openpyxl's fast reader passes over: notes, text boxes, check boxes and rich text."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_rels_path
from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.utils.cell import coordinate_to_tuple

from ingestion.readers.colours import shade
from ingestion.readers.drawn_text import body_blocks, stamp_on
from ingestion.readers.workbook.sheet import Sheet
from ingestion.structure.status import stamped_status
from ingestion.structure.ticks import TICKED, UNTICKED

THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))
SYSTEM_COLOURS = 64
REVIEW_THREAD = "tc="
"""How the author begins of the note that stands in for a reviewers' conversation."""
SPECIAL_RUN = re.compile(rb"<(?:\w+:)?(?:strike|rFont val=\"(?:Wingdings|Webdings|Marlett|Symbol)|vertAlign)")


class Run(NamedTuple):
    text: str
    font: str
    struck: bool | None
    """None where the cell's own look decides."""


@dataclass(frozen=True)
class RichText:
    runs: list[Run]


def rich_text(element: Any) -> RichText:
    runs = []
    for run in element.findall("{*}r"):
        looks = {look.tag.rpartition("}")[2]: look.get("val", "1") for look in run.findall("{*}rPr/*")}
        text = run.findtext("{*}t") or ""
        text = f" ({text})" if looks.get("vertAlign") == "superscript" and text.isdigit() else text
        runs.append(Run(text, looks.get("rFont", ""), looks.get("strike") in ("1", "true") if looks else None))
    return RichText(runs)


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive, self._names = archive, set(archive.namelist())

    @cached_property
    def asks_for_calculation(self) -> bool:
        return any(it.get("fullCalcOnLoad") in ("1", "true") for it in self._xml("xl/workbook.xml").iter("{*}calcPr"))

    def rich_strings(self) -> dict[str, RichText]:
        """By index, the shared strings of which a part is struck out, raised or in a font of symbols."""
        path = "xl/sharedStrings.xml"
        if path not in self._names or not SPECIAL_RUN.search(self._archive.read(path)):
            return {}
        texts = enumerate(map(rich_text, self._xml(path).iterchildren("{*}si")))
        return {str(index): text for index, text in texts if text.runs}

    def shade(self, colour: Any) -> str:
        if colour.type == "indexed":
            return shade(COLOR_INDEX[colour.indexed]) if 0 <= colour.indexed < SYSTEM_COLOURS else ""
        digits = (
            self._theme.get(colour.theme, "") if colour.type == "theme" else colour.rgb if colour.type == "rgb" else ""
        )
        if not re.fullmatch("[0-9A-Fa-f]{6,8}", digits):
            return ""
        towards, share = 255 * (colour.tint > 0), abs(colour.tint)
        return shade(bytes(round(it + (towards - it) * share) for it in bytes.fromhex(digits[-6:])).hex())

    @cached_property
    def _theme(self) -> dict[int, str]:
        theme = self._xml("xl/theme/theme1.xml")
        colours = (theme.find(f".//{{*}}clrScheme/{{*}}{name}/*") for name in THEME_ORDER)
        return {index: it.get("lastClr") or it.get("val", "") for index, it in enumerate(colours) if it is not None}

    def has_filtered_table(self, path: str) -> bool:
        tables = (self._xml(target) for _, kind, target in self._relations(path) if kind == "table")
        return any(table.find(".//{*}filterColumn/*") is not None for table in tables)

    def links(self, path: str) -> dict[str, str]:
        return {key: target for key, kind, target in self._relations(path) if kind == "hyperlink"}

    def add_attachments(self, path: str, sheet: Sheet) -> None:
        for _, kind, target in self._relations(path):
            if kind == "comments":
                _add_notes(self._xml(target), sheet)
            elif kind == "drawing":
                _add_text_boxes(self._xml(target), self.links(target), sheet)
            elif kind == "vmlDrawing":
                _add_check_boxes(self._xml(target), sheet)

    def _relations(self, path: str) -> list[tuple[str, str, str]]:
        """The id, kind and target of each."""
        found = []
        for relation in self._xml(get_rels_path(path)):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")
            found.append((relation.get("Id"), relation.get("Type", "").rpartition("/")[2], target))
        return found

    def _xml(self, path: str) -> Any:
        # Excel's old drawings are not always well-formed.
        parser = etree.XMLParser(resolve_entities=False, recover=True, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self._archive.read(path) or b"<none/>", parser) if path in self._names else None
        return etree.Element("none") if root is None else root


def _add_notes(root: Any, sheet: Sheet) -> None:
    authors = {str(index): author.text or "" for index, author in enumerate(root.iter("{*}author"))}
    for note in root.iter("{*}comment"):
        author = authors.get(note.get("authorId"), "")
        text = "".join(part.text or "" for part in note.iter("{*}t")).removeprefix(f"{author}:")
        if text.strip() and not author.startswith(REVIEW_THREAD):
            row, column = coordinate_to_tuple(note.get("ref", "A1").partition(":")[0])
            sheet.notes[row - 1, column - 1] = text


def _add_text_boxes(root: Any, links: dict[str, str], sheet: Sheet) -> None:
    sheet.has_pictures = True
    for shape in root.iter("{*}sp"):
        is_hidden = (
            shape.find("*/*[@hidden='1']") is not None or next(shape.iterancestors("{*}Fallback"), None) is not None
        )
        if stamp := stamp_on(shape):
            sheet.status = sheet.status or stamped_status(stamp)
        elif not is_hidden:
            sheet.boxes += [block for body in shape.iterchildren("{*}txBody") for block in body_blocks(body, links)]


def _add_check_boxes(root: Any, sheet: Sheet) -> None:
    for control in root.iter("{*}ClientData"):
        corners = re.findall(r"\d{1,7}", control.findtext("{*}Anchor") or "")
        if control.get("ObjectType") in ("Checkbox", "Radio") and len(corners) == 8:
            # It is anchored by the cells of its two corners, and often overhangs the one that it is meant for.
            row, column = (int(corners[2]) + int(corners[6])) // 2, int(corners[0])
            box = TICKED if (control.findtext("{*}Checked") or "").strip() == "1" else UNTICKED
            label = " ".join(text for it in control.getparent().iter("{*}textbox") for text in it.itertext())
            sheet.put(row, column, " ".join([box, *label.split(), sheet.text.get(row, {}).get(column, "")]).strip())
