"""The structure pass, which every reader's output goes through."""

from __future__ import annotations

from ingestion.structure.captions import describe_tables
from ingestion.structure.cleaning import clean_blocks, clean_line
from ingestion.structure.contacts import group_contacts
from ingestion.structure.contents import drop_contents
from ingestion.structure.dating import doubts_about_effective, find_effective, find_updated, writes_day_first
from ingestion.structure.doubts import doubts_about
from ingestion.structure.front_matter import find_title
from ingestion.structure.headings import (
    demote_statements,
    drop_repeated_titles,
    find_headings,
    join_division_titles,
    unlink_headings,
    with_paths,
)
from ingestion.structure.joining import join_broken_lines, join_lists, mark_bare_lists
from ingestion.structure.status import find_status
from ingestion.structure.tables import shape_tables
from ingestion.structure.ticks import spell_out_boxes
from rag.documents import Document


def structure(document: Document) -> Document:
    blocks = list(clean_blocks(document.blocks))
    for step in (
        shape_tables,
        join_broken_lines,
        group_contacts,
        unlink_headings,
        join_division_titles,
        drop_repeated_titles,
        find_headings,
        mark_bare_lists,
        join_lists,
        drop_contents,
        spell_out_boxes,
        with_paths,
        demote_statements,
        describe_tables,
    ):
        blocks = step(blocks)
    effective = document.effective or find_effective(blocks)
    doubts = [*doubts_about(blocks), *([] if effective else doubts_about_effective(blocks))]
    return document.model_copy(
        update={
            "blocks": blocks,
            "warnings": list(dict.fromkeys([*document.warnings, *doubts])),
            "title": clean_line(document.title) or find_title(blocks, document.name),
            "effective": effective,
            "day_first": writes_day_first(blocks),
            "status": document.status or find_status(blocks),
            "updated": document.updated or find_updated(blocks),
        }
    )
