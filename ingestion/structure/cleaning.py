"""Text as a person would retype it: no control characters, ligatures or disguised addresses."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ingestion.structure.markers import indent_of
from rag.documents import Block

REPLACEMENTS = (
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\u2010": "-", "\u2011": "-"}
    | dict(zip("０１２３４５６７８９．％", "0123456789.%", strict=True))
    # Word's Symbol and Wingdings bullets are in the private use area.
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076\uf0a8", "•")
    | {"\uf0fc": "✓", "\uf0fb": "✗", "\uf0fe": "☑", "✅": "✓", "✔": "✓", "❌": "✗", "✘": "✗", "✖": "✗", "\ufe0f": ""}
    | dict.fromkeys("\x0b\x0c\x85\u2028\u2029", "\n")
)
INVISIBLE = "\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\ud800-\udfff"
TERMINAL_COLOUR = r"\x1b\[[0-9;]*m"
ODD = re.compile(f"{TERMINAL_COLOUR}|[{INVISIBLE}{''.join(REPLACEMENTS)}]")
_AT = r" ?(?:[\[({] ?at ?[\])}]|@) ?"
_DOT = r"(?: ?[\[({] ?dot ?[\])}] ?|\.)"
SPLIT_AMOUNT = re.compile(r"[$£€]?\d[\d,]*\.\d \d")
SPACED_WORD = re.compile(r"[A-Z](?: [a-z]){3,}")
"""A word in a column so narrow that each letter has a line."""
PADDED_AMOUNT = re.compile(r"[$£€]? ?\d+[,.][\d,.]*\d\d\)")
DISGUISE = re.compile(r"[\[({] ?(?:at|dot) ?[\])}]", re.IGNORECASE)
DISGUISED_ADDRESS = re.compile(rf"\b[\w+-]{{1,64}}(?:{_DOT}[\w+-]+){{0,5}}{_AT}[\w-]+(?:{_DOT}[\w-]+)+", re.IGNORECASE)


def clean_line(text: str) -> str:
    text = " ".join(_visible(text).split())
    if SPACED_WORD.fullmatch(text):
        text = text.replace(" ", "")
    if DISGUISE.search(text):
        text = DISGUISED_ADDRESS.sub(_plain_address, text)
    return text.replace("mailto:", "")


def clean_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Blocks with clean text. Those that are left with no letter or digit are dropped."""
    for block in blocks:
        if block.table:
            rows = [_without_padding_brackets(_with_whole_amounts(_clean_row(row))) for row in block.table.rows]
            yield block.model_copy(update={"table": block.table.model_copy(update={"rows": rows})})
        elif any(map(str.isalnum, text := _clean_text(block))):
            yield block.model_copy(update={"text": text})


def _clean_row(row: list[str]) -> list[str]:
    """Most rows need nothing, and one look at the whole row is far cheaper than one at each cell."""
    joined = "|".join(row)
    is_trim = not ("| " in joined or " |" in joined)
    return (
        row
        if is_trim and clean_line(joined) == joined and not SPACED_WORD.match(joined)
        else list(map(clean_line, row))
    )


def _with_whole_amounts(row: list[str]) -> list[str]:
    """Among amounts with two decimals, "1,236.7 5" is one whose last digit was set apart."""
    if not any(cell[-2:-1] == " " and SPLIT_AMOUNT.fullmatch(cell) for cell in row):
        return row
    has_cents = any(cell[-3:-2] == "." and cell[-2:].isdecimal() for cell in row)
    return [cell.replace(" ", "") if has_cents and SPLIT_AMOUNT.fullmatch(cell) else cell for cell in row]


def _without_padding_brackets(row: list[str]) -> list[str]:
    """An accounting format leaves room for a negative's bracket, which some spreadsheets print after every amount."""
    if not row[-1].endswith(")") or any(cell.startswith("(") or cell.endswith("(") for cell in row):
        return row
    return [cell[:-1] if PADDED_AMOUNT.fullmatch(cell) else cell for cell in row]


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", ODD.sub(lambda found: REPLACEMENTS.get(found[0], ""), text))


def _clean_text(block: Block) -> str:
    if block.type == "heading":
        return clean_line(block.text)
    text = _visible(block.text)
    if block.type == "code":
        return text.strip("\n")
    lines = [(indent_of(line) if block.type == "list" else 0, clean_line(line)) for line in text.split("\n")]
    return "\n".join(" " * indent + line for indent, line in lines if line)


def _plain_address(found: re.Match[str]) -> str:
    if not DISGUISE.search(found[0]):
        return found[0]
    return re.sub(_DOT, ".", re.sub(_AT, "@", found[0], flags=re.IGNORECASE), flags=re.IGNORECASE)
