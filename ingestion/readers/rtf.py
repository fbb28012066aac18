"""Rich Text Format. The libraries for it give bare text, in which struck-out and hidden words read as live."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import Progress
from ingestion.readers.cells import Cell, Tables
from ingestion.readers.colours import shade
from ingestion.readers.links import LINK_FIELD, with_address
from ingestion.readers.paragraphs import margin_blocks, paragraph_blocks, raised, with_tabbed_tables
from ingestion.readers.symbols import as_shown
from ingestion.structure.status import stamped_status
from ingestion.structure.ticks import TICKED, UNTICKED
from rag.documents import Block, Document
from rag.errors import Refusal

MAX_DEPTH = 500
UNSET_RESULT = 25
TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})+)|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
CHARACTERS = {
    "tab": "\t",
    "line": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "nestcell": " | ",
    "nestrow": "; ",
}
CHARACTERS |= {
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "~": " ",
    "_": "-",
    "\\": "\\",
    "{": "{",
    "}": "}",
}
SKIPPED = {"info", "pict", "stylesheet", "nonesttables", "shprslt", "objdata", "xe", "tc", "listtable", "mmathPict"}
GATHERED = {"fonttbl", "colortbl", "fldinst", "listtext", "pntext", "ffl", "sn", "sv"}
"""Groups whose text is not part of the paragraph, and is looked at when they close."""
APART = {"footnote", "shptxt", "header", "headerr", "headerf", "footer", "footerr", "footerf"}
READ_THOUGH_OPTIONAL = {"formfield", "shpinst", "nesttableprops", "moMath", *GATHERED, *APART}
HIDING = ("strike", "striked", "v", "deleted")


@dataclass
class _Flow:
    """The body, or a note, text box or header: its blocks so far, and its open paragraph and table."""

    blocks: list[Block] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    bold: bool = True
    marker: str = ""
    waiting: list[Block] = field(default_factory=list)
    in_cell: list[Block] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    shapes: list[dict[str, int]] = field(default_factory=lambda: [{}])
    """The settings of each cell of the row."""
    rows: list[list[tuple[list[Block], dict[str, int]]]] = field(default_factory=list)


@dataclass
class _Group:
    flow: _Flow
    letters: dict[str, int] = field(default_factory=dict)
    """Settings such as `b` and `f`. These two are shared with the outer group, so never changed in place."""
    paragraph: dict[str, int] = field(default_factory=dict)
    skipped: bool = False
    gathered: list[str] | None = None
    kind: str = ""


@dataclass
class _Field:
    start: int
    instruction: str = ""
    entries: list[str] = field(default_factory=list)
    settings: dict[str, int] = field(default_factory=dict)


def read_rtf(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    reader = _Reader(Tables(options))
    blocks = list(with_tabbed_tables(reader.read(data.decode("latin-1"))))
    reader.tables.explain_colours(blocks)
    running, status = margin_blocks(reader.margins)
    return Document(name=name, blocks=blocks + running, status=reader.status or status)


class _Reader:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.status = tables, ""
        self.margins: list[Block] = []
        self._groups = [_Group(_Flow())]
        self._fields: list[_Field] = []
        self._fonts: dict[int, str] = {}
        self._colours: list[str] = []
        self._encoding, self._property = "cp1252", ""
        self._stand_ins = 0
        """How many characters still follow that are only there for programs without Unicode."""

    def read(self, source: str) -> list[Block]:
        is_optional = False
        for word, number, coded, sign, brace, text in map(re.Match.groups, TOKEN.finditer(source)):
            group = self._groups[-1]
            if brace == "{":
                if len(self._groups) > MAX_DEPTH:
                    raise Refusal("Its markup is nested too deeply to read.")
                self._groups.append(replace(group, kind=""))
            elif brace and len(self._groups) > 1:
                self._close()
            elif group.skipped:
                continue
            elif word:
                group.skipped = word in SKIPPED or (is_optional and word not in READ_THOUGH_OPTIONAL)
                self._control(group, word, int(number or 1))
            elif sign in ("\n", "\r"):
                self._end_paragraph(group)
            elif sign:
                self._write(group, CHARACTERS.get(sign, ""))
            elif coded or text:
                raw = bytes.fromhex(coded.replace("\\'", "")) if coded else text.encode("latin-1")
                raw, self._stand_ins = raw[self._stand_ins :], max(self._stand_ins - len(raw), 0)
                self._write(group, self._decoded(raw, group))
            is_optional = sign == "*"
        if len(self._groups) > 1:
            raise Refusal("It is truncated or damaged. Save it again and upload the new copy.")
        return self._finish(self._groups[0])

    def _decoded(self, raw: bytes, group: _Group) -> str:
        font, letters = self._fonts.get(group.letters.get("f", -1), ""), raw.decode("latin-1")
        if group.kind != "fonttbl" and (shown := as_shown(letters, font)) != letters:
            return shown
        try:
            return raw.decode(self._encoding, "replace")
        except LookupError:
            return letters

    def _control(self, group: _Group, word: str, number: int) -> None:
        flow = group.flow
        if word in CHARACTERS:
            self._write(group, CHARACTERS[word])
        elif word == "u":
            self._write(group, as_shown(chr(number & 0xFFFF), self._fonts.get(group.letters.get("f", -1), "")))
            self._stand_ins = group.letters.get("uc", 1)
        elif word in ("b", "f", "uc", "super", "red", "green", "blue", *HIDING):
            group.letters = group.letters | {word: number}
        elif word in ("plain", "nosupersub"):
            group.letters = {
                key: it for key, it in group.letters.items() if key == "uc" or (word != "plain" and key != "super")
            }
        elif word in ("pard", "intbl", "outlinelevel", "ilvl"):
            group.paragraph = {} if word == "pard" else group.paragraph | {word: number}
        elif word in ("par", "sect") and group.gathered is None:
            self._end_paragraph(group)
        elif word in GATHERED:
            group.kind, group.gathered = word, []
        elif word in APART:
            group.kind, group.flow, group.paragraph, group.gathered = word, _Flow(), {}, None
        elif word == "field":
            group.kind = word
            self._fields.append(_Field(len(flow.parts)))
        elif word in ("ffres", "ffdefres") and self._fields:
            self._fields[-1].settings[word] = number
        elif word == "ansicpg":
            self._encoding = f"cp{number}"
        else:
            self._table_control(group, word, number)

    def _table_control(self, group: _Group, word: str, number: int) -> None:
        flow = group.flow
        if word == "cell":
            group.paragraph = group.paragraph | {"intbl": 1}
            self._end_paragraph(group)
            flow.cells, flow.in_cell = [*flow.cells, flow.in_cell], []
        elif word == "row":
            flow.rows.append(list(zip(flow.cells, flow.shapes + [{}] * len(flow.cells), strict=False)))
            flow.cells = []
        elif word == "trowd":
            flow.shapes = [{}]
        elif word in ("clvmrg", "clmrg", "clcbpat", "cellx"):
            flow.shapes[-1][word] = number
            flow.shapes += [{}] if word == "cellx" else []

    def _write(self, group: _Group, text: str) -> None:
        letters = group.letters
        if group.gathered is not None:
            group.gathered.append(text)
            if any(it.kind == "fonttbl" for it in self._groups[-2:]):
                self._fonts[letters.get("f", 0)] = self._fonts.get(letters.get("f", 0), "") + text.rstrip(";")
            elif group.kind == "colortbl":
                self._colours += [
                    bytes(letters.get(it, 255) & 255 for it in ("red", "green", "blue")).hex()
                ] * text.count(";")
        elif not any(map(letters.get, HIDING)) and not any(
            it.instruction.split()[:1] == ["TOC"] for it in self._fields
        ):
            group.flow.parts.append(raised(text) if letters.get("super") else text)
            group.flow.bold &= bool(letters.get("b")) or not any(map(str.isalpha, text))

    def _close(self) -> None:
        group, self._stand_ins = self._groups.pop(), 0
        outer, text = self._groups[-1].flow, "".join(group.gathered or ()) if group.kind else ""
        if len(self._groups) == 1:
            self._groups[0].paragraph = group.paragraph
        if group.kind in ("listtext", "pntext"):
            outer.marker = text.strip() if any(map(str.isalnum, text)) and text.strip() != "o" else "•"
        elif group.kind == "fldinst" and self._fields:
            self._fields[-1].instruction = text
        elif group.kind == "ffl" and self._fields:
            self._fields[-1].entries.append(text)
        elif group.kind == "field":
            _end_field(self._fields.pop(), outer.parts)
        elif group.kind in ("sn", "sv"):
            self.status = self.status or (stamped_status(text) if self._property == "gtextUNICODE" else "")
            self._property = text
        elif group.kind in APART:
            (self.margins if group.kind.startswith(("head", "footer")) else outer.waiting).extend(self._finish(group))

    def _end_paragraph(self, group: _Group) -> None:
        flow, settings = group.flow, group.paragraph
        text = "".join(flow.parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        level = (settings.get("outlinelevel", -1) + 1) % 10
        own = paragraph_blocks(
            text, level=level, bold=flow.bold, marker=flow.marker, depth=settings.get("ilvl", 0) % 10
        )
        if "intbl" in settings:
            flow.in_cell += own
        else:
            flow.blocks += [*self._table(flow), *own, *flow.waiting]
            flow.waiting = []
        flow.parts, flow.bold, flow.marker = [], True, ""

    def _finish(self, group: _Group) -> list[Block]:
        self._end_paragraph(replace(group, paragraph={}))
        return group.flow.blocks + group.flow.in_cell

    def _table(self, flow: _Flow) -> list[Block]:
        """A cell is as many columns wide as there are cell edges in it, counting those of all rows."""
        printed, flow.rows = flow.rows, []
        edges = sorted({shape["cellx"] for row in printed for _, shape in row if "cellx" in shape})
        ends = {edge: number for number, edge in enumerate(edges, 1)}
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in printed:
            rows.append([])
            left = 0
            for blocks, shape in row:
                width = max(ends.get(shape.get("cellx", 0), 0) - left, 1)
                if "clvmrg" in shape and left in above:
                    above[left].rows += 1
                elif "clmrg" in shape and rows[-1]:
                    rows[-1][-1].columns += width
                else:
                    fill = "".join(self._colours[shape.get("clcbpat", 0) :][:1])
                    above[left] = Cell(blocks, columns=width, shade=shade(fill))
                    rows[-1].append(above[left])
                left += width
        return self.tables.blocks(rows) if rows else []


def _end_field(ended: _Field, parts: list[str]) -> None:
    chosen = ended.settings.get("ffres", UNSET_RESULT)
    chosen = ended.settings.get("ffdefres", 0) if chosen == UNSET_RESULT else chosen
    if found := LINK_FIELD.match(ended.instruction):
        parts[ended.start :] = [with_address("".join(parts[ended.start :]), found[1])]
    elif "FORMCHECKBOX" in ended.instruction:
        parts[ended.start :] = [f"{TICKED if chosen else UNTICKED} "]
    elif 0 <= chosen < len(ended.entries):
        parts[ended.start :] = [ended.entries[chosen]]
