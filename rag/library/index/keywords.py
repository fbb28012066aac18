"""BM25 vectors. Qdrant splits "O-3" and drops "IT" as a stop word, so identifiers get tokens of their own."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qdrant_edge import Bm25, SparseVector

AVERAGE_TOKENS = 100.0

# "O-3", "GS 12", "L4", "IT-03".
_CODE = re.compile(r"\b([A-Za-z]{1,4})[-–.]?0*(\d{1,4}[A-Za-z]?)\b|\b([A-Z]{1,4}) 0*(\d{1,3})\b")
# Capitals that would otherwise be dropped as stop words: "IT", "US", "WHO".
_ACRONYM = re.compile(r"\b[A-Z]{2,4}\b")
# "9.02", "1,500", "555-0100".
_JOINED_DIGITS = re.compile(r"\b\d+(?:[.,-]\d+)+\b")


@cache
def _bm25() -> Bm25:
    from qdrant_edge import Bm25, Bm25Config

    return Bm25(Bm25Config(avg_len=AVERAGE_TOKENS, ascii_folding=True))


@cache
def _is_stop_word(word: str) -> bool:
    return not _bm25().embed_query(word).indices


def identifiers(text: str) -> list[str]:
    """Each as one token that ends in a digit or starts with one, so that no word can be mistaken for it."""
    tokens = ["".join(groups).lower() for groups in _CODE.findall(text)]
    tokens += [f"0{word.lower()}0" for word in _ACRONYM.findall(text) if _is_stop_word(word)]
    return tokens + [re.sub("[,-]", "", digits).replace(".", "p") for digits in _JOINED_DIGITS.findall(text)]


def _with_identifiers(text: str) -> str:
    return " ".join([text.encode(errors="replace").decode(), *identifiers(text)])


def passage_keywords(text: str) -> SparseVector:
    return _bm25().embed_document(_with_identifiers(text))


def query_keywords(text: str) -> SparseVector:
    return _bm25().embed_query(_with_identifiers(text))
