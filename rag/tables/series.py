"""A document's tables taken together: which are one series, and which have a question's words."""

import threading
from collections.abc import Iterable
from itertools import chain

from cachetools import LRUCache, cached

from rag.library.view import Content
from rag.tables.terms import undated
from rag.text.words import subject_stems, words

CACHED_VERSIONS, COMPARED_ROWS, GRID_COLUMNS = 256, 40, 4
Family = tuple[str, ...]


@cached(LRUCache(CACHED_VERSIONS), lambda content: content.version.id, threading.Lock())
def families(content: Content) -> dict[int, Family]:
    """By block. Equal for the tables of one series, a grade, a year or a page each, though a column may come or go."""
    found, names = dict[int, Family](), dict[Family, set[str]]()
    for number, block in enumerate(content.document.blocks):
        if table := block.table:
            own = tuple(undated(levels[-1]) if levels else "" for levels in table.column_labels())
            rows = {row[0] for row in table.rows[table.header_rows : COMPARED_ROWS]}
            shared = ((it, len({*it} & {*own} - {""})) for it in names if names[it] & rows)
            found[number] = next((it for it, n in shared if n >= max(GRID_COLUMNS, len({*it, *own}) / 2)), own)
            names.setdefault(found[number], rows)
    return found


def are_editions(contents: Iterable[Content]) -> bool:
    """Whether they are one document, or files whose names differ only in their figures."""
    return len({"".join(filter(str.isalpha, each.version.name)) for each in contents}) == 1


@cached(LRUCache(CACHED_VERSIONS), lambda content: content.version.id, threading.Lock())
def row_words(content: Content) -> frozenset[str]:
    """The words that name the first rows of its tables of figures."""
    tables = [it for block in content.document.blocks if (it := block.table) and "number" in it.kinds]
    names = (row[c] for it in tables for row in it.rows[it.header_rows : COMPARED_ROWS] for c in it.naming_columns)
    return frozenset(word for name in names for word in words(name))


def grids_named(content: Content, text: str) -> list[int]:
    """The grids of figures whose headers and titles have a third of a text's words, those with the most first."""
    asked = subject_stems(text)
    counts = {number: len(asked & labels) for number, labels in _labels(content).items()}
    return sorted((number for number in counts if 3 * counts[number] >= len(asked)), key=lambda it: -counts[it])


@cached(LRUCache(CACHED_VERSIONS), lambda content: content.version.id, threading.Lock())
def _labels(content: Content) -> dict[int, frozenset[str]]:
    return {
        number: subject_stems(" ".join([*block.path[-1:], it.caption, *it.context, *chain(*it.column_labels())]))
        for number, block in enumerate(content.document.blocks)
        if (it := block.table) and it.kinds.count("number") >= GRID_COLUMNS
    }
