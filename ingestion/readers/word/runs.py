"""The text of a Word paragraph as it shows: changes accepted, and links, fields, symbols and equations spelled out."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ingestion.readers.equations import M, equation_text
from ingestion.readers.links import LINK_FIELD, with_address
from ingestion.readers.paragraphs import raised
from ingestion.readers.symbols import as_shown, icon
from ingestion.readers.word.styles import Properties, Styles, W, is_on, number, properties, value
from ingestion.structure.ticks import TICKED, UNTICKED

W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
NOT_IN_FORCE = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}sdtPr", FALLBACK}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


@dataclass
class Line:
    """One paragraph, as it is gathered."""

    style: str
    links: dict[str, str]
    parts: list[str] = field(default_factory=list)
    bold: bool = True
    boxes: list[Any] = field(default_factory=list)
    """Text boxes that are anchored in it."""
    notes: list[tuple[int, str, str]] = field(default_factory=list)
    """The number, kind and id of each footnote and endnote."""

    def link(self, start: int, target: str) -> None:
        self.parts[start:] = [with_address("".join(self.parts[start:]), target)]


@dataclass
class _Field:
    """Its instruction and its result lie in separate runs, which may be in separate paragraphs."""

    line: Line
    start: int
    form: Any
    instruction: str = ""
    has_result: bool = False

    @property
    def hides_text(self) -> bool:
        return not self.has_result or self.instruction.split()[:1] == ["TOC"]


class Runs:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._fields: list[_Field] = []
        self._notes = 0
        self.pictures = self.embedded = 0

    def read(self, element: Any, line: Line) -> None:
        for child in element:
            start = len(line.parts)
            if child.tag == f"{W}r":
                self._run(child, line)
            elif child.tag == f"{M}oMath":
                line.parts.append(equation_text(child))
            elif child.tag == f"{W}sdt" and (shown := control_text(child)) is not None:
                line.parts.append(shown)
            elif child.tag not in NOT_IN_FORCE:
                self.read(child, line)
                if child.tag == f"{W}hyperlink":
                    anchor = child.get(f"{W}anchor")
                    line.link(start, line.links.get(child.get(RELATION), "") + (f"#{anchor}" if anchor else ""))
                elif found := LINK_FIELD.match(child.get(f"{W}instr", "")):
                    line.link(start, found[1])

    def _run(self, run: Any, line: Line) -> None:
        own = properties(run.find(f"{W}rPr"))
        look = self._styles.of(line.style, "rPr") | self._styles.of(value(own.get("rStyle")), "rPr") | own
        is_shown = not any(is_on(look.get(name)) for name in ("strike", "dstrike", "vanish"))
        for child in run:
            name = str(child.tag).removeprefix(W)
            if name == "fldChar":
                self._field_mark(child, line)
            elif name == "instrText" and self._fields:
                self._fields[-1].instruction += child.text or ""
            elif name != "rPr" and is_shown and not any(it.hides_text for it in self._fields):
                text = self._content(child, name, look, line)
                line.parts.append(text)
                line.bold &= is_on(look.get("b")) or name != "t" or not any(map(str.isalpha, text))

    def _content(self, element: Any, name: str, look: Properties, line: Line) -> str:
        if name == "t":
            text = as_shown(element.text or "", value(look.get("rFonts"), attribute="ascii"))
            return raised(text) if value(look.get("vertAlign")) == "superscript" else text
        if name == "sym":
            code = value(element, attribute="char")
            return (
                as_shown(chr(int(code, 16)), value(element, attribute="font"))
                if re.fullmatch("[0-9A-Fa-f]{4}", code)
                else ""
            )
        if name in ("footnoteReference", "endnoteReference"):
            self._notes += 1
            line.notes.append((self._notes, name.removesuffix("Reference"), value(element, attribute="id")))
            return f" [{self._notes}]"
        return self._drawing(element, line) if len(element) else CHARACTERS.get(name, "")

    def _drawing(self, element: Any, line: Line) -> str:
        shown = element[0] if element.find(FALLBACK) is not None else element
        inner = {nested for box in shown.iter(f"{W}txbxContent") for nested in box.iterdescendants(box.tag)}
        boxes = [box for box in shown.iter(f"{W}txbxContent") if box not in inner]
        labels = [it.get(key, "") for it in shown.iter("{*}docPr") for key in ("descr", "title")]
        if boxes:
            line.boxes += boxes
        elif mark := max(map(icon, labels), default=""):
            return mark
        elif element.tag == f"{W}object":
            self.embedded += 1
        elif (
            shown.find(".//{*}blip") is not None
            or shown.find(".//{*}chart") is not None
            or shown.find(".//{*}relIds") is not None
        ):
            self.pictures += 1
        return ""

    def _field_mark(self, mark: Any, line: Line) -> None:
        kind = value(mark, attribute="fldCharType")
        if kind == "begin":
            self._fields.append(_Field(line, len(line.parts), mark.find(f"{W}ffData")))
        elif kind == "separate" and self._fields:
            self._fields[-1].has_result = True
        elif self._fields:
            ended = self._fields.pop()
            start = ended.start if ended.line is line else 0
            if found := LINK_FIELD.match(ended.instruction):
                line.link(start, found[1])
            elif ended.form is not None and (chosen := _form_text(ended.form)):
                line.parts[start:] = [chosen]

    def end_paragraph(self) -> None:
        """A field that is never closed must not hide the rest of the file."""
        self._fields = [it for it in self._fields if it.has_result]


def control_text(control: Any) -> str | None:
    """What a content control shows in place of its content: a box, or nothing for a prompt or a list of contents."""
    if (box := control.find(f"{W}sdtPr/{W14}checkbox")) is not None:
        state = box.find(f"{W14}checked")
        return f"{TICKED if state is not None and state.get(f'{W14}val', '1') in ('1', 'true') else UNTICKED} "
    is_contents = value(control, "w:sdtPr/w:docPartObj/w:docPartGallery") == "Table of Contents"
    return "" if is_contents or is_on(control.find(f"{W}sdtPr/{W}showingPlcHdr")) else None


def _form_text(form: Any) -> str:
    if (box := form.find(f"{W}checkBox")) is not None:
        states = properties(box)
        return f"{TICKED if is_on(states.get('checked', states.get('default'))) else UNTICKED} "
    entries = [value(entry) for entry in form.iter(f"{W}listEntry")]
    chosen = number(form, "w:ddList/w:result", number(form, "w:ddList/w:default"))
    return entries[chosen] if chosen < len(entries) else ""
