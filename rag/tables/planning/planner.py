"""The plans that a question's own words suggest."""

from __future__ import annotations

from rag.tables.candidates import HOPELESS, Candidate, Search
from rag.tables.planning.draft import Draft
from rag.tables.planning.one import plan_one
from rag.tables.planning.selection import Selection
from rag.tables.planning.several import plan_joined, plan_pair

MOST_LEADS = 5


def draft_plans(search: Search) -> list[Draft]:
    """Best first."""
    drafts = [
        draft
        for lead in _leads(search)
        for draft in (plan_one(Selection(search, lead)), plan_pair(search, lead), plan_joined(search, lead))
        if draft
    ]
    return sorted(drafts, key=lambda draft: -draft.score)


def _leads(search: Search) -> list[Candidate]:
    """The best candidate of each family of tables, and of each of its tables that the question tells apart."""
    leads: dict[object, Candidate] = {}
    for candidate in search.candidates:
        if len(leads) == MOST_LEADS or candidate.score < search.candidates[0].score - HOPELESS:
            break
        named = frozenset(index for index in candidate.binding.scope if not search.query.terms[index].whole)
        leads.setdefault((candidate.sheet.version.id, candidate.sheet.schema, named), candidate)
    return list(leads.values())
