"""Exact answers from the whole tables of the documents that a search found."""

import math
from collections.abc import Mapping, Sequence

from rag.answers import Answer
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.tables.bind import Binder, Pick
from rag.tables.check import Signs, limits, read_signs, strength
from rag.tables.contacts import find_contact
from rag.tables.operations import choose_operation
from rag.tables.plan import TIE, Plan, make_plan
from rag.tables.render import render, render_missing
from rag.tables.request import Request
from rag.tables.series import grids_named
from rag.tables.sheets import Cell, Sheet, sheet_of
from rag.text.values import periods_in

MOST_FOUND, MOST_TABLES = 10, 40
MOST_TERMS, SHORT_SUBJECT = 80, 2
MOST_PLANNED = 3
RANK_COST = 0.35
LEAST_STRENGTH = 0.65


def look_up(ask: Ask, found: Sequence[Candidate]) -> Answer | None:
    """`found` is what the search gave, best first."""
    if len(ask.tokens) > MOST_TERMS:
        return None
    request = request_for(ask, found)
    if (best := consider(request, found)) and (chance := strength(best[1])) >= LEAST_STRENGTH:
        return best[0].model_copy(update={"confidence": chance * (best[0].status == "answered")})
    return find_contact(request, found)


def request_for(ask: Ask, found: Sequence[Candidate]) -> Request:
    """People write a date such as 1/7/2030 as their documents do."""
    return Request(ask, found[0].content.document.day_first if found else None)


def consider(request: Request, found: Sequence[Candidate]) -> tuple[Answer, Signs] | None:
    """The best answer that ignores no limit, however unlikely."""
    ranks = _tables(request, found)
    picks = [pick for sheet in ranks for pick in Binder(request, sheet).picks() if pick.said]
    if not _is_promising(request, picks) or not (plans := _plans(request, picks, ranks)):
        return None
    # A table that cannot answer gives way only to one that accounts for all that it does.
    first = plans[0][1]
    stops = {plan: limits(plan) for _, plan in plans if _says_as_much(plan, first)}
    able = [plan for plan in stops if not stops[plan]] or [first]
    # Of two that fit, the one that names its row beats the one that shows them all.
    scores = [(score - RANK_COST * math.log(1 if p.picks[0].keys else p.rows), p) for score, p in plans]
    top, plan = max((pair for pair in scores if pair[1] in able), key=lambda pair: pair[0])
    values = set(map(_value, plan.cells))
    rivals = [(score, other) for score, other in scores if score <= top and _value(other.cells[0]) not in values]
    # The search's order is no reason to prefer one of two tables that name the row equally well.
    ties = (it.picks[0] for _, it in rivals if it in able and plan.rows == len(plan.picks) == it.rows)
    if any(pick.keys and pick.score >= plan.picks[0].score - TIE for pick in ties):
        return None
    lead, ignored = min((top - score for score, _ in rivals), default=1), stops[plan]
    answer = render_missing(plan, ignored[0]) if len(ignored) == 1 else None if ignored else render(plan)
    return (answer, read_signs(plan, found, ranks[plan.picks[0].sheet], max(1 - lead, 0))) if answer else None


def _tables(request: Request, found: Sequence[Candidate]) -> dict[Sheet, int]:
    """The tables in or next to the passages, and those with the same columns, each with its best passage's rank."""
    ranks: dict[Sheet, int] = {}
    starts: dict[tuple[str, int], int] = {}
    for passage in found:
        content, (start, end) = passage.content, passage.chunk.blocks
        # The many passages of one long table push the others down by only one.
        rank = starts.setdefault((content.version.id, start), len(starts))
        if rank >= MOST_FOUND:
            break
        for number in range(max(start - 1, 0), min(end + 1, len(content.document.blocks))):
            if content.document.blocks[number].table and (sheet := sheet_of(content, number)) not in ranks:
                for kin in sheet.kin[:MOST_TABLES] if len(ranks) < MOST_TABLES else [number]:
                    ranks.setdefault(sheet_of(content, kin), rank)
    # A grid of figures means little to a search, so a step is also looked for by the labels of the best documents.
    documents = {each.content.version.id: each.content for each in found[:MOST_FOUND] if request.wording.counters}
    for content in documents.values():
        for number in grids_named(content, request.ask.text)[:MOST_PLANNED]:
            for kin in sheet_of(content, number).kin[:MOST_TABLES]:
                ranks[sheet_of(content, kin)] = min(ranks.get(sheet_of(content, kin), 1), 1)
    return {sheet: rank for sheet, rank in ranks.items() if sheet.rows and not (sheet.is_form or sheet.is_a_month)}


def _is_promising(request: Request, picks: Sequence[Pick]) -> bool:
    """Planning is slow, and comes to nothing where no table has even a third of a longer question's subject."""
    subject = {place for place, term in enumerate(request.terms) if not term.is_stop}
    subject -= {*request.light, *request.dates, *request.counts}
    return len(subject) <= SHORT_SUBJECT or any(3 * len(subject & pick.said.keys()) >= len(subject) for pick in picks)


def _value(cell: Cell) -> object:
    return number.total if (number := cell.number) else cell.text


def _says_as_much(plan: Plan, other: Plan) -> bool:
    return all(plan.said.get(place, 0) >= other.said[place] for place in other.said.keys() - plan.request.light)


def _plans(request: Request, picks: Sequence[Pick], ranks: Mapping[Sheet, int]) -> list[tuple[float, Plan]]:
    """A plan for each of the likeliest families of tables, with its score, the best first."""
    merits = [(pick.score - RANK_COST * math.log(1 + ranks[pick.sheet]), pick) for pick in picks]
    leaders: dict[tuple[str, ...], tuple[float, Pick]] = {}
    for merit, pick in sorted(merits, key=lambda pair: -pair[0]):
        leaders.setdefault(pick.sheet.family, (merit, pick))
    plans = []
    for family, (merit, best) in list(leaders.items())[:MOST_PLANNED]:
        if plan := make_plan(request, best, [pick for pick in picks if pick.sheet.family == family]):
            choose_operation(plan)
            more = sum(request.weights[place] for place in plan.said.keys() - best.said.keys())
            # A salary is a year's or a month's, unless the asker says otherwise.
            periods = set(periods_in(" ; ".join(plan.cells[0].all_labels))) - set(periods_in(request.ask.text))
            is_a_wage = request.says("salary") and bool(periods - {"year", "month"})
            plans.append((merit + more - is_a_wage, plan))
    return sorted(plans, key=lambda pair: -pair[0])
