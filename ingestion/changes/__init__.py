"""What a new version says differently, clause by clause and cell by cell, in words for its readers."""

from __future__ import annotations

import re

from ingestion.changes.cells import table_changes
from ingestion.changes.clauses import clause_changes
from rag.documents import Document

MAX_CHANGES = 100
CHANGED_FIGURE = re.compile(r"\d[^:]*→|→[^:]*\d")


def describe_changes(old: Document, new: Document) -> list[str]:
    """A line for each change, those to figures first. Layout, order and numbering are not changes."""
    changes = list(dict.fromkeys([*clause_changes(old, new), *table_changes(old, new)]))
    changes.sort(key=lambda change: not CHANGED_FIGURE.search(change))
    if old.status != new.status:
        changes.insert(0, f"Status: {old.status or 'none'} → {new.status or 'none'}")
    if len(changes) > MAX_CHANGES:
        return [*changes[: MAX_CHANGES - 1], f"And {len(changes) - MAX_CHANGES + 1:,} more changes."]
    return changes
