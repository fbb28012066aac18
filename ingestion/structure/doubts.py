"""Columns whose values will not mean what their author meant, for the uploader to mend."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ingestion.structure.headers import SAMPLE_ROWS
from rag.documents import Block

DATE_LABEL = re.compile(r"(?<!to )\b(?:dates?|deadline)\b", re.IGNORECASE)
DAY_SERIAL = re.compile(r"[345]\d{4}")
"""A spreadsheet's count of days, for 1982 to 2064."""


def doubts_about(blocks: Sequence[Block]) -> Iterator[str]:
    for table in (block.table for block in blocks if block.table):
        header, body = table.rows[: table.header_rows][-1:], table.rows[table.header_rows : SAMPLE_ROWS]
        for label, *cells in zip(*header, *body, strict=True) if header else ():
            values = list(filter(None, cells))
            if DATE_LABEL.search(label) and values and all(map(DAY_SERIAL.fullmatch, values)):
                yield f'The column "{label}" has numbers such as {values[0]} in place of dates. Format it as dates.'
