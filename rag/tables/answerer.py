"""Exact answers from the whole tables of the documents that a search found."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from rag.answers import Answer, Passage, Proposal
from rag.library.view import Content
from rag.question.ask import Ask
from rag.tables.bind import Binder, Pick
from rag.tables.check import Signs, limits, missing_label, read_signs, strays, strength
from rag.tables.plan import make_plan
from rag.tables.render import render
from rag.tables.request import Request
from rag.tables.sheets import Sheet, Sheets

MOST_FOUND, MOST_TABLES = 10, 40
MOST_TERMS = 80
MOST_PLANNED = 4
RANK_COST, CROWD_COST = 0.35, 0.3
LEAST_STRENGTH = 0.6


class TableAnswerer:
    def __init__(self) -> None:
        self._sheets = Sheets()

    def propose(self, ask: Ask, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Proposal | None:
        """`passages` are the search's candidates, best first, and `contents` their versions, by id."""
        found = self.consider(ask, passages, contents)
        if not found or (chance := strength(found[1])) < LEAST_STRENGTH:
            return None
        return Proposal(answer=found[0], strength=chance)

    def consider(
        self, ask: Ask, passages: Sequence[Passage], contents: Mapping[str, Content]
    ) -> tuple[Answer, Signs] | None:
        """The best answer that ignores no limit, however unlikely."""
        request, ranks = Request(ask), self._tables(passages, contents)
        if not ranks or len(request.terms) > MOST_TERMS:
            return None
        families: dict[tuple[str, ...], list[Pick]] = {}
        for sheet in ranks:
            families.setdefault(sheet.family, []).extend(Binder(request, sheet).picks())

        def merit(pick: Pick) -> float:
            return pick.score - RANK_COST * math.log(1 + ranks[pick.sheet])

        leaders = sorted((max(picks, key=merit) for picks in families.values() if picks), key=merit, reverse=True)
        plans = []
        for best in leaders[:MOST_PLANNED]:
            if plan := best.said and make_plan(request, best, families[best.sheet.family]):
                more = sum(request.weights[place] for place in plan.said.keys() - best.said.keys())
                plans.append((merit(best) + more - CROWD_COST * (plan.operation == "show" and plan.rows > 1), plan))
            elif not plans and best.score > leaders[:2][-1].score + RANK_COST:
                return None
        if not plans:
            return None
        (top, plan), *others = sorted(plans, key=lambda pair: -pair[0])
        texts = {cell.text for cell in plan.cells}
        lead = min((top - score for score, other in others if other.cells[0].text not in texts), default=1)
        sheet, answer = plan.picks[0].sheet, None
        if not (ignored := limits(plan, families[sheet.family])):
            answer = render(plan)
        elif len(ignored) == 1 and (series := missing_label(plan, ignored[0])):
            text = f"The table has no entry for {ignored[0].text}. It runs from {series[0]} to {series[-1]}."
            answer = Answer(status="not_found", text=text, citations=[plan.cells[0].evidence.citation()])
            plan.said[request.terms.index(ignored[0])] = 1
        is_exact = not strays(plan) and all(each.whole or each.heads for each in plan.picks[0].named.values())
        if not answer or (answer.status == "not_found" and not is_exact):
            return None
        return answer, read_signs(plan, ranks[sheet], max(1 - lead, 0))

    def _tables(self, passages: Sequence[Passage], contents: Mapping[str, Content]) -> dict[Sheet, int]:
        """The tables in or next to the passages, and those with the same columns, each with its best passage's rank."""
        ranks: dict[Sheet, int] = {}
        for rank, passage in enumerate(passages):
            if len(set(ranks.values())) >= MOST_FOUND or not (content := contents.get(passage.version_id)):
                continue
            blocks, (start, end) = content.document.blocks, passage.chunk.blocks
            near = range(max(start - 1, 0), min(end + 1, len(blocks)))
            for number in (number for number in near if blocks[number].table):
                if (sheet := self._sheets.get(content, number)) not in ranks:
                    for kin in sheet.kin[:MOST_TABLES] if len(ranks) < MOST_TABLES else [number]:
                        ranks.setdefault(self._sheets.get(content, kin), rank)
        return {sheet: rank for sheet, rank in ranks.items() if sheet.rows}
