"""Short ways to read a test document."""

from ingestion.options import ReadingOptions
from ingestion.reading import read_document


def read(content, name="policy.md", **limits):
    data = content.encode() if isinstance(content, str) else content
    return read_document(data, name, ReadingOptions(**limits))


def tables(document):
    return [block.table for block in document.blocks if block.table]


def texts(document, kind=None):
    return [block.text for block in document.blocks if kind in (None, block.type)]


def markdown_table(*rows):
    """From rows written as "a|b|c"."""
    lines = [f"|{row}|" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0].split("|")), *lines[1:]]) + "\n"
