"""Markdown. Lists and tables go to the plain-text reader, since real files seldom keep CommonMark's rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress, table_block, text_block
from ingestion.readers.decoding import decode
from ingestion.readers.html import html_blocks, with_address
from ingestion.readers.text import line_blocks
from ingestion.structure.markers import ITEM, indent_of
from rag.documents import Block, Document

FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t-]).*\n|\n){0,60}?)---[ \t]*\n")
FRONT_TITLE = re.compile(r"^title:\s*[\"']?(.*?)[\"']?\s*$", re.MULTILINE | re.IGNORECASE)
INLINE_MARKUP = re.compile(r"[*_`\[<&\\~]")
ALL_BOLD = re.compile(r"(?:\d+(?:\.\d+)*\.?\s+)?(\*\*|__)(?:(?!\1).)+\1:?")
KNOWN_TAG = re.compile(
    r"<!--|</?(?:a|abbr|b|big|center|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|s|small|span|strike|"
    r"strong|sub|summary|sup|u|ul)\b",
    re.IGNORECASE,
)
MAX_MARKED_UP_CHARS = 20_000

_blocks = MarkdownIt("commonmark").disable(["list", "code", "inline"])
_inline = MarkdownIt("commonmark").enable("strikethrough")


def read_markdown(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    text, title, blocks = decode(data), "", []
    if front := FRONT_MATTER.match(text):
        title = found[1] if (found := FRONT_TITLE.search(front[1])) else ""
        blocks.append(text_block(FRONT_TITLE.sub("", front[1])))
        text = text[front.end() :]
    blocks += _MarkdownReader(text, CellBudget(options)).blocks()
    return Document(name=name, title=title, blocks=blocks)


class _MarkdownReader:
    def __init__(self, text: str, budget: CellBudget) -> None:
        self._lines = text.split("\n")
        self._budget = budget
        self._references: dict[str, Any] = {}
        self._tokens = _blocks.parse(text, self._references)

    def blocks(self) -> Iterator[Block]:
        html = ""
        for index, token in enumerate(self._tokens):
            # An empty line ends a block of HTML, even inside a table.
            if token.type == "html_block" or html:
                html += token.content + "\n"
                if html.count("<table") <= html.count("</table") or index == len(self._tokens) - 1:
                    yield from html_blocks(html, self._budget)
                    html = ""
            elif token.type == "fence":
                yield Block(type="code", text=token.content)
            elif token.type == "heading_open":
                yield from self._heading(token, self._tokens[index + 1].content)
            elif token.type == "paragraph_open":
                yield from self._paragraph(token, self._tokens[index + 1].content)

    def _heading(self, opening: Token, content: str) -> Iterator[Block]:
        # Dashes under a list or a table are a rule, though CommonMark would make a heading of it all.
        if "\n" in content or (opening.markup == "-" and content.startswith(("- ", "* ", "|"))):
            yield from self._paragraph(opening, content)
        else:
            yield Block(type="heading", text=self._plain(content).strip("* "), level=int(opening.tag[1]))

    def _paragraph(self, opening: Token, content: str) -> Iterator[Block]:
        first = self._lines[opening.map[0]] if opening.map else ""
        lines = (first[: indent_of(first)] + content).split("\n")
        for block in line_blocks([line.removesuffix("\\") for line in lines], self._budget):
            if block.table:
                rows = [[self._plain(cell) for cell in row] for row in block.table.rows]
                yield table_block(rows, block.table.header_rows)
            elif block.type == "paragraph" and "\n" in block.text:
                yield text_block("\n".join(map(self._plain, block.text.split("\n"))))
            elif block.type == "paragraph" or ALL_BOLD.fullmatch(block.text):
                yield text_block(self._plain(block.text), bold=ALL_BOLD.fullmatch(block.text) is not None)
            else:
                yield block.model_copy(update={"text": "\n".join(map(self._item, block.text.split("\n")))})

    def _item(self, line: str) -> str:
        start = found.end() if (found := ITEM.match(line)) else 0
        return line[:start] + self._plain(line[start:]).replace("\n", " ")

    def _plain(self, source: str) -> str:
        """The text as a browser would show it, less what is struck out."""
        if len(source) > MAX_MARKED_UP_CHARS or not INLINE_MARKUP.search(source):
            return source
        parts: list[str] = []
        link_start, address, struck_from = 0, "", 0
        for token in _inline.parseInline(source, self._references)[0].children or []:
            if token.type in ("text", "code_inline", "image"):
                parts.append(token.content)
            elif token.type == "html_inline" and not KNOWN_TAG.match(token.content):
                parts.append("\n" if token.content.lower().startswith("<br") else token.content)
            elif token.type == "link_open":
                link_start, address = len(parts), str(token.attrs["href"])
            elif token.type == "link_close":
                parts[link_start:] = [with_address("".join(parts[link_start:]), address)]
            elif token.type == "s_open":
                struck_from = len(parts)
            elif token.type == "s_close":
                del parts[struck_from:]
        return "".join(parts)
