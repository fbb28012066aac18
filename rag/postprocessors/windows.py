"""The part of a passage that the cross-encoder reads. Its time goes by the token, so it gets only what bears."""

from __future__ import annotations

import re

from rag.documents import Chunk
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import clauses_of
from rag.text.words import WORD, searchable

WINDOW_CHARACTERS = 420
HEADING_CHARACTERS = 64
TABLE_CHARACTERS = 260
FIGURES_A_ROW = 2
_NUMBERING = re.compile(r"^(?:(?i:article|section|part|chapter) \w+[:.]|\d[\d.]*[A-Z]?\.?|[IVX]+\.|[A-Z]\.) +")
_LINK = re.compile(r"https?://\S+")
_TOKEN = re.compile(r"[^\W\d]{1,8}|\d{1,3}|\S")


def estimated_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def heading_of(chunk: Chunk) -> str:
    """The nearest headings, and the title where there is room."""
    parts = [_NUMBERING.sub("", part) for part in dict.fromkeys((chunk.title.split(" (")[0], *chunk.path)) if part]
    parts = list(dict.fromkeys(parts))
    while len(parts) > 1 and len(", ".join(parts)) > HEADING_CHARACTERS:
        parts.pop(0)
    return ", ".join(parts)[: 2 * HEADING_CHARACTERS]


def window(chunk: Chunk, ask: Ask) -> str:
    body = _table_window(chunk.text, ask) if chunk.type == "table" else _prose_window(chunk.text, ask)
    return glossed(f"{heading_of(chunk)}: {_LINK.sub('link', body)}", ask)


def glossed(text: str, ask: Ask) -> str:
    """With the asker's word after the document's word for it, since the cross-encoder knows few synonyms."""
    stemmed = searchable(text)
    for term in ask.terms:
        if term.role in ("background", "frame") or f" {term.key} " in stemmed:
            continue
        if key := next((key for key in term.synonyms if f" {key} " in stemmed), None):
            words = list(WORD.finditer(text))
            last = stemmed[: stemmed.index(f" {key} ")].count(" ") + key.count(" ")
            text = f"{text[: words[last].end()]} ({term.text}){text[words[last].end() :]}"
            stemmed = searchable(text)
    return text


def _prose_window(text: str, ask: Ask) -> str:
    return _most_telling([clause.text for clause in clauses_of(text)], ask, WINDOW_CHARACTERS)


def _most_telling(pieces: list[str], ask: Ask, room: int) -> str:
    """The pieces that together cover most of the question, then those nearest the best, in their own order."""
    if sum(map(len, pieces)) <= room:
        return " ".join(pieces)
    credits = [[term.weight * term.credit(searchable(piece)) for term in ask.terms] for piece in pieces]
    held = [0.0] * len(ask.terms)
    chosen: list[int] = []

    def gain(position: int) -> float:
        new = sum(max(0.0, credit - had) for credit, had in zip(credits[position], held, strict=True))
        distance = abs(position - chosen[0] - 0.25) if chosen else position
        return new + 0.3 * sum(credits[position]) - 0.01 * distance

    left = list(range(len(pieces)))
    while left:
        best = max(left, key=gain)
        chosen.append(best)
        held = list(map(max, held, credits[best]))
        room -= len(pieces[best])
        left = [position for position in left if position != best and len(pieces[position]) <= room]
    return " ".join(pieces[position] for position in sorted(chosen))[: WINDOW_CHARACTERS * 5 // 4]


def _table_window(text: str, ask: Ask) -> str:
    lines = [_row_words(line, ask) for line in text.split("\n")]
    return _most_telling([f"{line[: TABLE_CHARACTERS * 2 // 3]}." for line in lines if line], ask, TABLE_CHARACTERS)


def _row_words(line: str, ask: Ask) -> str:
    """A row without most of its figures, which cost many tokens and do not say what it is about."""
    kept, figures = [], 0
    for cell in dict.fromkeys(cell.strip() for cell in line.split("|")):
        if not any(map(str.isalnum, cell)):
            continue
        if not any(map(str.isalpha, cell)) and not ask.coverage(cell):
            figures += 1
            if figures > FIGURES_A_ROW:
                continue
        kept.append(cell)
    return ", ".join(kept)
