"""What site generators add to Markdown: front matter, template tags, call-outs, task lists and footnotes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from ingestion.readers.symbols import icon
from ingestion.structure.status import stamped_status
from ingestion.structure.ticks import TICKED, UNTICKED
from rag.text.values import DateSpan, find_values

MAX_FRONT_LINES = 200
MAX_FIELD_CHARS = 200
FIELD = re.compile(r"([\w-][\w -]{0,40}?) ?[:=](.*)")
UPDATED = re.compile(r"(?:last[_ -]?)?(?:updated?|modified|mod|reviewed|revised)(?:[_ -]?(?:at|on|date))?")
EFFECTIVE = re.compile(r"effective(?:[_ -]?(?:date|from))?")
FENCE = re.compile(r"\s{0,40}(```|~~~)")
TAG = re.compile(
    r"(`[^`\n]{1,200}`)|\{\{[<%][^{}]{0,500}[>%]\}\}|\{%[^{}]{0,500}%\}|\{[:#][^{}\n]{0,200}\}|(\{\{[^{}\n]{0,200}\}\})"
)
TAG_TITLE = re.compile(r"\b(?:title|summary|header)=\"([^\"]+)\"")
TAG_NAME = re.compile(r"\"([^\"/.]+)\" ?[%>]")
UNSHOWN = {"<del>": "</del>", "<s>": "</s>", "<strike>": "</strike>", "{%comment%}": "{%endcomment%}", "%%": "%%"}
CALL_OUT = re.compile(r"(?:!!!|\?\?\?\+?|:{3,5}|> ?\[!\w+\][+-]?)(?: ?\{?[a-z][\w-]*\}?)?(?: ?\[?(.*?)\]?)?")
TAB = re.compile(r'=== "(.+)"')
NOT_TEXT = re.compile(r"\[\[?_?toc_?\]\]?|[-*] toc|import \S.{0,200} from ['\"]\S+['\"];?", re.IGNORECASE)
TASK = re.compile(r"^(\s{0,40})(?:[-*+]|\d{1,3}[.)]) {1,4}\[([ xX])\] +")
NUMBER = re.compile(r"^( {0,40})(\d{1,3})(?=[.)] )")
FOOTNOTE = re.compile(r"\[\^([\w-]{1,40})\](?::(?= ))?")
WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]{1,200}\|)?([^\[\]|]{1,200})\]\](?!\()")
EMOJI = re.compile(r"(?<!\w):([a-z_]{1,30}):")


@dataclass
class Page:
    """Plain Markdown, and what the front matter said about it."""

    text: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    variables: int = 0
    """How many values a template was to fill in."""

    @property
    def status(self) -> str:
        flags = [name for name in ("draft", "archived", "deprecated") if self.fields.get(name, "").lower() == "true"]
        return stamped_status(" ".join([self.fields.get("status", ""), *flags]))

    def day(self, name: re.Pattern[str]) -> date | None:
        texts = (
            text.replace("T", " ") if text[:1].isdigit() else text
            for key, text in self.fields.items()
            if name.fullmatch(key)
        )
        values = (found.value for text in texts for found in find_values(text))
        return next((value.first for value in values if isinstance(value, DateSpan) and value.year and value.day), None)


def plain_markdown(text: str) -> Page:
    page, lines = Page(), text.split("\n")
    lines = lines[_read_front_matter(lines, page) :]
    parts: list[str] = []
    for is_code, run in _by_fence(lines):
        parts += (
            run if is_code else _shown_lines(TAG.sub(lambda tag: _tag_text(tag, page), "\n".join(_uncommented(run))))
        )
    page.text = "\n".join(_counted(parts))
    return page


def _read_front_matter(lines: list[str], page: Page) -> int:
    """How many lines it takes. Between two rules there may also be plain text, which is not fields."""
    fence = lines[0].rstrip()
    end = next((at for at, line in enumerate(lines[1:MAX_FRONT_LINES], 1) if line.rstrip() == fence), 0)
    outer = [line for line in lines[1:end] if line[:1] not in ("", " ", "\t", "-", "#", "[", "]")]
    fields = [FIELD.fullmatch(line) for line in outer]
    if fence not in ("---", "+++") or not end or not all(fields) or (not fields and any(lines[1:end])):
        return 0
    page.fields = {found[1].lower(): found[2].strip(" \"'")[:MAX_FIELD_CHARS] for found in fields if found}
    return end + 1


def _by_fence(lines: list[str]) -> Iterator[tuple[bool, list[str]]]:
    run: list[str] = []
    opened = ""
    for line in lines:
        fence = found[1] if (found := FENCE.match(line)) and line.count(found[1]) == 1 else ""
        if fence and not opened:
            yield False, run
            run, opened = [line], fence
        elif fence and fence == opened:
            yield True, [*run, line]
            run, opened = [], ""
        else:
            run.append(line)
    yield bool(opened), run


def _uncommented(lines: list[str]) -> Iterator[str]:
    """Without the paragraphs between a line that opens a comment or a strike-out and the line that closes it."""
    held: list[str] = []
    closing = ""
    for line in lines:
        bare = line.replace(" ", "").replace("-", "").lower()
        if closing and bare.endswith(closing):
            held, closing = [], ""
        elif closing or (closing := UNSHOWN.get(bare, "")):
            held.append(line)
        elif not (bare.startswith("{%comment%}") and bare.endswith("{%endcomment%}")):
            yield line
    yield from held


def _tag_text(tag: re.Match[str], page: Page) -> str:
    if tag[1]:
        return tag[1]
    if tag[2]:
        if value := page.fields.get(tag[2].strip("{} ").lower().removeprefix("page.")):
            return value
        is_in_an_address = tag.string[max(tag.start() - 2, 0) : tag.start()] == "]("
        page.variables += not is_in_an_address
        return "…"
    if title := TAG_TITLE.search(tag[0]):
        return f"\n{title[1]}\n"
    # A tag in a sentence, with a name for its argument, is there to show that name.
    name = TAG_NAME.search(tag[0])
    is_inline = tag.string[max(tag.start() - 1, 0) : tag.start()] == " "
    return name[1] if name and is_inline else ""


def _shown_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        bare = line.strip()
        if len(bare) <= MAX_FIELD_CHARS and (call_out := CALL_OUT.fullmatch(bare)):
            yield from ("", (call_out[1] or "").strip('"'), "")
        elif tab := TAB.fullmatch(bare):
            yield from ("", f"**{tab[1]}**", "")
        elif not NOT_TEXT.fullmatch(bare):
            line = TASK.sub(lambda task: f"{task[1]}{UNTICKED if task[2] == ' ' else TICKED} ", line)
            line = WIKI_LINK.sub(r"\1", FOOTNOTE.sub(r" \\[\1\\]", line).removeprefix(" " * line.startswith("[^")))
            yield EMOJI.sub(lambda emoji: icon(emoji[1]) or emoji[0], line)


def _counted(lines: list[str]) -> list[str]:
    """Authors number every step "1.", and the page counts for them."""
    lists: list[list[tuple[int, re.Match[str]]]] = []
    open_lists: dict[int, list[tuple[int, re.Match[str]]]] = {}
    in_code = [is_code for is_code, run in _by_fence(lines) for _ in run]
    for index, line in enumerate(lines):
        item, indent = NUMBER.match(line), len(line) - len(line.lstrip())
        if in_code[index] or not line.strip():
            continue
        if item or not lines[index - 1].strip() or line[indent] in "#-*":
            open_lists = {depth: items for depth, items in open_lists.items() if depth < indent + bool(item)}
        if item:
            if indent not in open_lists:
                lists.append(open_lists.setdefault(indent, []))
            open_lists[indent].append((index, item))
    counted = list(lines)
    for items in (items for items in lists if len({item[2] for _, item in items}) == 1):
        for number, (index, item) in enumerate(items, int(items[0][1][2])):
            counted[index] = f"{item[1]}{number}{item.string[item.end() :]}"
    return counted
