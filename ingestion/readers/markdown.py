"""Markdown. Lists and tables go to the plain-text reader, since real files seldom keep CommonMark's rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import Progress, table_block, text_block
from ingestion.readers.browser import MIN_CONTENTS_ENTRIES
from ingestion.readers.cells import Tables
from ingestion.readers.decoding import decode
from ingestion.readers.html import cell_text, html_blocks
from ingestion.readers.site_markup import EFFECTIVE, UPDATED, plain_markdown
from ingestion.readers.text import line_blocks
from ingestion.structure.markers import ITEM, indent_of, without_marker
from rag.documents import Block, Document

INLINE_MARKUP = re.compile(r"[*_`\[<&\\~]")
ALL_BOLD = re.compile(r"(?:\d+(?:\.\d+)*\.?\s+)?(\*\*|__)(?:(?!\1).)+\1:?")
KNOWN_TAG = re.compile(
    r"<!--|</?(?:a|abbr|b|big|br|center|code|del|details|div|em|font|i|img|input|ins|kbd|li|mark|ol|p|s|small|"
    r"span|strike|strong|sub|summary|sup|u|ul)\b",
    re.IGNORECASE,
)
PLAIN_TOKENS = {"text", "code_inline", "strong_open", "strong_close", "em_open", "em_close"}
CONTENTS_ENTRY = re.compile(r"[*_]{0,2}\[[^\[\]]+\]\(#[^()]*\)[*_]{0,2}")
MAX_MARKED_UP_CHARS = 20_000

_blocks = MarkdownIt("commonmark").disable(["list", "code", "inline"])
_inline = MarkdownIt("commonmark").enable("strikethrough")


def read_markdown(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    page, tables = plain_markdown(decode(data)), Tables(options)
    blocks = _MarkdownReader(page.text, tables).blocks()
    tables.explain_colours(blocks)
    unfilled = f"Values that a template fills in ({page.variables:,}) are not in the file, and stand as “…”."
    return Document(
        name=name,
        title=page.fields.get("title", ""),
        blocks=blocks,
        status=page.status,
        effective=page.day(EFFECTIVE),
        updated=page.day(UPDATED),
        warnings=[unfilled] if page.variables else [],
    )


class _MarkdownReader:
    def __init__(self, text: str, tables: Tables) -> None:
        self._lines = text.split("\n")
        self._tables = tables
        self._references: dict[str, Any] = {}
        self._tokens = _blocks.parse(text, self._references)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for block in self._blocks():
            # An indented paragraph is more of the item above it.
            if block.type == "paragraph" and block.text.startswith("  ") and blocks and blocks[-1].type == "list":
                blocks[-1] = blocks[-1].model_copy(update={"text": f"{blocks[-1].text} {' '.join(block.text.split())}"})
            else:
                blocks.append(block)
        return blocks

    def _blocks(self) -> Iterator[Block]:
        html = ""
        for index, token in enumerate(self._tokens):
            # An empty line ends a block of HTML, even inside a table.
            if token.type == "html_block" or html:
                html += token.content + "\n"
                if html.count("<table") <= html.count("</table") or index == len(self._tokens) - 1:
                    yield from html_blocks(html, self._tables)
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
        if len(lines) >= MIN_CONTENTS_ENTRIES and all(CONTENTS_ENTRY.fullmatch(without_marker(it)) for it in lines):
            return
        indent = "" if ITEM.match(first) else first[: indent_of(first)].expandtabs()
        for block in line_blocks([line.removesuffix("\\") for line in lines], self._tables.budget):
            if block.table:
                rows = [[self._plain(cell, in_cell=True) for cell in row] for row in block.table.rows]
                yield table_block(rows, block.table.header_rows)
            elif block.type == "paragraph" and "\n" in block.text:
                yield text_block("\n".join(map(self._plain, block.text.split("\n"))))
            elif block.type == "paragraph" or ALL_BOLD.fullmatch(block.text):
                yield text_block(indent + self._plain(block.text), bold=ALL_BOLD.fullmatch(block.text) is not None)
            else:
                yield block.model_copy(update={"text": "\n".join(map(self._item, block.text.split("\n")))})

    def _item(self, line: str) -> str:
        start = found.end() if (found := ITEM.match(line)) else 0
        return line[:start] + self._plain(line[start:]).replace("\n", " ")

    def _plain(self, source: str, *, in_cell: bool = False) -> str:
        """The text as a browser would show it."""
        if len(source) > MAX_MARKED_UP_CHARS or not INLINE_MARKUP.search(source):
            return source
        tokens = _inline.parseInline(source, self._references)[0].children or []
        for token in tokens:
            if token.type == "html_inline" and not KNOWN_TAG.match(token.content):
                token.type = "text"  # As in "Dear <name>".
        if not in_cell and all(token.type == "image" for token in tokens):
            return ""
        if all(token.type in PLAIN_TOKENS for token in tokens):
            return "".join(token.content for token in tokens)
        return cell_text(_inline.renderer.render(tokens, _inline.options, {}))
