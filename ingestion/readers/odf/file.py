"""An OpenDocument file: its parts and styles, and the text that a paragraph shows."""

from __future__ import annotations

import io
from typing import Any
from zipfile import ZipFile

from lxml import etree

from ingestion.readers.links import with_address
from ingestion.readers.paragraphs import raised
from ingestion.readers.symbols import as_shown, icon
from ingestion.structure.ticks import TICKED, UNTICKED
from rag.errors import Refusal

MAX_STYLE_ANCESTORS = 20
MAX_REPEATS = 256
NOT_TEXT = {"annotation", "tracked-changes", "table-of-content", "forms", "number", "page-number", "title", "desc"}
SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}

Look = dict[str, str]


def tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes(element: Any) -> dict[str, str]:
    """By name alone: the format has a namespace for each kind, and no two that matter here share a name."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def count(element: Any, name: str, default: int = 1) -> int:
    text = attributes(element).get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else default


class OpenDocument:
    """A file's parts and styles, and the text of its paragraphs."""

    def __init__(self, data: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(data))
        if b"encryption-data" in self._bytes("META-INF/manifest.xml"):
            raise Refusal("It is password-protected. Upload a copy saved without the password.")
        self.content, self.common = self._part("content.xml"), self._part("styles.xml")
        self._styles = {
            attributes(it).get("name"): it for root in (self.common, self.content) for it in root.iter("{*}style")
        }
        self._looks: dict[str, Look] = {}
        self._controls = {
            attributes(it).get("id"): it for it in self.content.iter("{*}checkbox", "{*}radio", "{*}listbox")
        }
        self.has_struck_text = False
        self.anchored: list[Any] = []
        """The text boxes and footnotes met since this was last emptied."""

    def _bytes(self, path: str) -> bytes:
        return self._archive.read(path) if path in self._archive.NameToInfo else b""

    def _part(self, path: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self._bytes(path) or b"<none/>", parser)

    def look(self, name: str) -> Look:
        if name not in self._looks:
            look: Look = {}
            style = self._styles.get(name)
            for _ in range(MAX_STYLE_ANCESTORS):
                if style is not None:
                    own = {key: value for properties in style for key, value in attributes(properties).items()}
                    if "text-line-through-type" in own:
                        own.setdefault("text-line-through-style", own["text-line-through-type"])
                    is_title = attributes(style).get("name") == "Title"
                    look = own | ({"title": "yes"} if is_title else {}) | look
                    style = self._styles.get(attributes(style).get("parent-style-name", ""))
            self._looks[name] = look
        return self._looks[name]

    def look_of(self, element: Any) -> Look:
        return self.look(attributes(element).get("style-name", ""))

    def text(self, element: Any, outer: Look) -> tuple[str, bool]:
        """What shows of a paragraph or a part of one, and whether all of it is bold."""
        look, name = outer | self.look_of(element), tag(element)
        if name in SPACES or name in NOT_TEXT:
            return SPACES.get(name, ""), True
        if (shown := self._object_text(element, name)) is not None:
            return shown, True
        parts = [self._run(element.text, look)]
        for child in element:
            parts += [self.text(child, look), self._run(child.tail, look)]
        text = "".join(part for part, _ in parts)
        return with_address(text, attributes(element).get("href", "")) if name == "a" else text, all(
            bold for _, bold in parts
        )

    def _run(self, text: str | None, look: Look) -> tuple[str, bool]:
        is_struck = look.get("text-line-through-style", "none") != "none"
        self.has_struck_text |= is_struck and bool(text)
        if not text or is_struck or look.get("display") == "none":
            return "", True
        text = as_shown(text.replace("\n", " "), look.get("font-name", ""))
        is_raised = look.get("text-position", "0").startswith(("super", *"123456789"))
        return raised(text) if is_raised else text, look.get("font-weight") == "bold" or not any(map(str.isalpha, text))

    def _object_text(self, element: Any, name: str) -> str | None:
        own = attributes(element)
        if name in ("note", "text-box", "custom-shape"):
            self.anchored.append(element)
            return f" [{element.findtext('{*}note-citation')}]" if name == "note" else ""
        if name == "image":
            return max(
                (icon(it.text or "") for it in element.getparent().iterchildren("{*}title", "{*}desc")), default=""
            )
        if name == "object":
            return _formula(self._part(own.get("href", "").removeprefix("./").rstrip("/") + "/content.xml"))
        if name == "control" and (control := self._controls.get(own.get("control"))) is not None:
            return _control_text(control)
        if name in ("fieldmark", "fieldmark-start") and own.get("type", "").endswith(("CHECKBOX", "DROPDOWN")):
            return _field_text(element)
        return None


def _formula(math: Any) -> str:
    name, parts = tag(math), [_formula(child) for child in math]
    if name in ("annotation", "document-content"):
        return ""
    joint = {"mfrac": " / ", "msup": "^", "msub": "_"}.get(name, "")
    parts = [f"({part})" if joint and any(sign in part for sign in "+-−×*/⋅") else part for part in parts]
    return "√" * (name == "msqrt") + (math.text or "").strip() + joint.join(parts)


def _control_text(control: Any) -> str:
    own = attributes(control)
    if tag(control) == "listbox":
        return ", ".join(it.get("label", "") for it in map(attributes, control) if it.get("current-selected") == "true")
    is_on = own.get("current-state") == "checked" or own.get("current-selected") == "true"
    return f"{TICKED if is_on else UNTICKED} {own.get('label', '')}"


def _field_text(field: Any) -> str:
    """A Word form's check box or drop-down, as LibreOffice keeps it."""
    settings = [(it.get("name"), it.get("value", "")) for it in map(attributes, field)]
    if entries := [value for name, value in settings if name == "Dropdown_ListEntry"]:
        chosen = dict(settings).get("Dropdown_Selected", "0")
        return next((entry for index, entry in enumerate(entries) if str(index) == chosen), "")
    return f"{TICKED if ('Checkbox_Checked', 'true') in settings else UNTICKED} "
