"""Proposes an answer from the whole tables of the documents that a search found."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Sequence
from itertools import islice

from cachetools import LRUCache

from rag.answers import Answer, Passage, Proposal, Question
from rag.calendars.answerer import propose_from_calendars
from rag.calendars.options import CalendarOptions
from rag.library.view import Content, LibraryView
from rag.tables.candidates import Search, Source
from rag.tables.check import check
from rag.tables.executor import execute
from rag.tables.gaps import NotCovered
from rag.tables.planning.draft import Draft
from rag.tables.planning.planner import draft_plans
from rag.tables.plans import Refused
from rag.tables.query import Query
from rag.tables.rates import propose_from_prose
from rag.tables.shortfall import choices, coming_change, not_covered, other_rate
from rag.tables.strength import strength
from rag.tables.wording import LONGEST_CAPTION, clip
from rag.tables.workbook import Workbook

DECISIVE, FAINTEST = 0.8, 0.3
MOST_DOCUMENTS = 12
CACHED_CELLS = 3_000_000
WARMED_DOCUMENTS, WARMED_CELLS = 200, 30_000
CELLS_A_DOCUMENT = 5_000
"""What a workbook costs to keep even with no tables, since it holds its document."""
TOP_PRIOR, PRIOR_DECAY, DOCUMENT_SHARE = 0.8, 0.7, 0.6
GAP_BONUS = 0.3
"""How far a plan that passes the check may trail one that names what its table lacks, and still be taken."""


class TableAnswerer:
    def __init__(self, options: CalendarOptions) -> None:
        self._options = options
        self._workbooks: LRUCache[str, Workbook] = LRUCache(
            CACHED_CELLS, lambda workbook: min(CACHED_CELLS, workbook.cells + CELLS_A_DOCUMENT)
        )
        self._lock = threading.Lock()

    async def propose(self, question: Question, passages: Sequence[Passage], view: LibraryView) -> Proposal | None:
        """`passages` are the reranked candidates, best first."""
        contents = [await view.content(id_) for id_ in dict.fromkeys(passage.version_id for passage in passages)]
        return await asyncio.to_thread(self._propose, question, passages, contents)

    async def warm(self, question: Question, view: LibraryView) -> None:
        """Parse the labels of the first documents' tables now, which the first question on each would wait for."""
        cells = 0
        for version_id in islice(view.versions, WARMED_DOCUMENTS):
            content = await view.content(version_id)
            cells += sum(len(block.table.rows) * block.table.width for block in content.document.blocks if block.table)
            if cells > WARMED_CELLS:
                return
            await asyncio.to_thread(self._warm, question, content)

    def _warm(self, question: Question, content: Content) -> None:
        workbook = self.workbook(content)
        for sheet in workbook.sheets:
            Search(Query(question), [Source(workbook, sheet, 0.0)])

    async def search(self, question: Question, passages: Sequence[Passage], view: LibraryView) -> Search:
        """The question bound to the passages' tables, for another planner to select from and be checked against."""
        ids = list(dict.fromkeys(passage.version_id for passage in passages))[:MOST_DOCUMENTS]
        return await asyncio.to_thread(self._search, question, passages, [await view.content(id_) for id_ in ids])

    def _propose(self, question: Question, passages: Sequence[Passage], contents: Sequence[Content]) -> Proposal | None:
        dated = propose_from_calendars(question, passages, contents, self._options)
        if dated and dated.strength >= DECISIVE:
            return dated
        search = self._search(question, passages, contents)
        proposals = [dated, _propose_from_tables(search, passages), propose_from_prose(search.query, passages)]
        hopeful = (proposal for proposal in proposals if proposal and proposal.strength >= FAINTEST)
        return max(hopeful, key=lambda proposal: proposal.strength, default=None)

    def _search(self, question: Question, passages: Sequence[Passage], contents: Sequence[Content]) -> Search:
        sources = [
            source for content in contents[:MOST_DOCUMENTS] for source in _sources(self.workbook(content), passages)
        ]
        return Search(Query(question), sources)

    def workbook(self, content: Content) -> Workbook:
        """Cached by version."""
        with self._lock:
            workbook = self._workbooks.get(content.version.id)
        if workbook is None:
            workbook = Workbook(content)
            with self._lock:
                self._workbooks[content.version.id] = workbook
        return workbook


def _sources(workbook: Workbook, passages: Sequence[Passage]) -> list[Source]:
    """A table is as likely as the best passage from its family, and somewhat likely for any from its document."""
    found = [
        (TOP_PRIOR * PRIOR_DECAY**rank, range(*passage.chunk.blocks))
        for rank, passage in enumerate(passages)
        if passage.version_id == workbook.content.version.id
    ]
    families: dict[tuple[str, ...], float] = {}
    for sheet in workbook.sheets:
        priors = [prior * (1.0 if sheet.number in blocks else DOCUMENT_SHARE) for prior, blocks in found]
        families[sheet.schema] = max([*priors, families.get(sheet.schema, 0.0)])
    return [Source(workbook, sheet, families[sheet.schema]) for sheet in workbook.sheets]


def _propose_from_tables(search: Search, passages: Sequence[Passage]) -> Proposal | None:
    best: tuple[float, Draft, Answer] | None = None
    for draft in draft_plans(search):
        if best and draft.score + GAP_BONUS <= best[0]:
            break
        try:
            check(draft.plan, search)
            answer = choices(draft.plan, search.query.text) or execute(draft.plan)
            score, answer = draft.score, _explained(answer, draft, search)
        except NotCovered as gap:
            score, answer = draft.score + GAP_BONUS, not_covered(gap, search)
            draft.used += [index for index in search.query.asked if search.query.terms[index].text in gap.asked]
        except Refused:
            continue
        if not best or score > best[0]:
            best = score, draft, answer
    return _proposal(best[2], strength(best[1], search, passages)) if best else None


def _explained(answer: Answer, draft: Draft, search: Search) -> Answer:
    """With the cells that picked its rows but are not their names, and with a change that is on its way."""
    picks = _picks(draft, search) if len(draft.operands) == 1 and answer.status == "answered" else []
    text = f"{answer.text} ({'; '.join(picks[:2])}.)" if picks else answer.text
    text += other_rate(draft.plan, search) if answer.status == "answered" else ""
    return answer.model_copy(update={"text": text, "notes": coming_change(draft.plan, search)})


def _picks(draft: Draft, search: Search) -> list[str]:
    lead, shown = draft.operands[0], draft.plan.facts[0].column
    named = {index for match in lead.row_matches if match.label.names for index in match.hits}
    if any(search.query.terms[index].whole for index in named):
        named |= {index for index in search.query.values if search.query.terms[index].whole}
    picks = []
    for match in lead.row_matches:
        label = match.label
        if label.heading and not label.names and label.axis != shown and match.hits.keys() - named:
            cells = {lead.sheet.grid[row][label.axis] for row in lead.rows}
            asked = " ".join(dict.fromkeys(search.query.terms[index].text for index in sorted(match.hits)))
            picks.append(f"{label.heading}: {clip(cells.pop(), LONGEST_CAPTION) if len(cells) == 1 else asked}")
    return picks


def _proposal(answer: Answer, strength: float) -> Proposal:
    confidence = strength if answer.status == "answered" else 0.0
    return Proposal(answer=answer.model_copy(update={"confidence": round(confidence, 2)}), strength=strength)
