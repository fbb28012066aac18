"""What was read but may not mean what its author meant, for the uploader to mend."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ingestion.structure.headers import SAMPLE_ROWS
from rag.documents import Block, Table

DATE_LABEL = re.compile(r"(?<!to )\b(?:dates?|deadline)\b", re.IGNORECASE)
DAY_SERIAL = re.compile(r"[345]\d{4}")
"""A spreadsheet's count of days, for 1982 to 2064."""
GARBLED = re.compile("\\w[\ufffd\ue000-\uf8ff]\\w|[\ufffd\ue000-\uf8ff]{3}|\\(cid:\\d|â€.|Ã[\xa0-\xbf]|Â[£°§]")
"""A character that a font or an encoding could not spell, or UTF-8 that was saved again as Windows-1252."""
MAX_NAMED = 3
QUOTED_CHARS = 20
SAMPLE_CHARS = 20_000


def doubts_about(blocks: Sequence[Block]) -> Iterator[str]:
    tables = [(block, block.table) for block in blocks if block.table]
    for _, table in tables:
        yield from _day_counts(table)
    if bare := [_place(block) for block, table in tables if _lacks_a_header(table)]:
        some = "A table of figures has" if len(bare) == 1 else f"{len(bare):,} tables of figures have"
        yield f"{some} no header that could be read{_listed(bare)}, so answers cannot tell the columns apart."
    if garbled := [(block, found) for block in blocks if (found := GARBLED.search(block.text[:SAMPLE_CHARS]))]:
        first = garbled[0][1]
        sample = " ".join(first.string[max(first.start() - QUOTED_CHARS, 0) : first.end() + QUOTED_CHARS].split())
        places = _listed([_place(block) for block, _ in garbled])
        yield f"Some text came out garbled{places}, as in “{sample}”. Export the file again from its original."


def _day_counts(table: Table) -> Iterator[str]:
    header, body = table.rows[: table.header_rows][-1:], table.rows[table.header_rows : SAMPLE_ROWS]
    for label, *cells in zip(*header, *body, strict=True) if header else ():
        values = list(filter(None, cells))
        if DATE_LABEL.search(label) and values and all(map(DAY_SERIAL.fullmatch, values)):
            yield f'The column "{label}" has numbers such as {values[0]} in place of dates. Format it as dates.'


def _lacks_a_header(table: Table) -> bool:
    """Names beside one column of figures need none."""
    return not table.header_rows and len(table.rows) > 1 and table.kinds[1:].count("number") > 1


def _place(block: Block) -> str:
    return f"page {block.page}" if block.page else f'under "{block.path[-1]}"' if block.path else ""


def _listed(places: Sequence[str]) -> str:
    named = list(dict.fromkeys(filter(None, places)))
    return f" ({', '.join(named[:MAX_NAMED])}{' and more' * (len(named) > MAX_NAMED)})" if named else ""
