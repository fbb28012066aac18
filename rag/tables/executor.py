"""Runs a plan on whole tables."""

from __future__ import annotations

from collections.abc import Callable

from rag.answers import Answer
from rag.tables import arithmetic, listing
from rag.tables.defaults import is_filled, is_nil
from rag.tables.plans import PAIRED, Operation, Plan, Refused
from rag.tables.sheets import Fact
from rag.tables.wording import cite, join
from rag.text.values import Unreadable

_RUNNERS: dict[Operation, Callable[[Plan], Answer]] = {
    **dict.fromkeys((Operation.LOOKUP, Operation.LIST), listing.show),
    Operation.COUNT: listing.count,
    **dict.fromkeys((Operation.HIGHEST, Operation.LOWEST), arithmetic.extreme),
    **dict.fromkeys((Operation.SUM, Operation.AVERAGE), arithmetic.aggregate),
    **dict.fromkeys((Operation.DIFFERENCE, Operation.PERCENT_CHANGE), arithmetic.change),
    **dict.fromkeys((Operation.SHARE, Operation.RATIO), arithmetic.quotient),
    Operation.PRODUCT: arithmetic.product,
}


def execute(plan: Plan) -> Answer:
    """Raises Refused where the cells do not suit the operation."""
    if not plan.facts:
        raise Refused("The plan names no cells.")
    if plan.operation in PAIRED and len(plan.facts) != 2:
        raise Refused("The plan does not name exactly two cells to compare.")
    if plan.operation != Operation.COUNT and (gap := _needed_but_missing(plan)):
        return _missing(gap)
    return _RUNNERS[plan.operation](plan)


def _needed_but_missing(plan: Plan) -> Fact | None:
    """A blank or garbled cell is never read as a figure."""
    gaps = (fact for fact in plan.facts if not is_filled(fact) or isinstance(fact.value, Unreadable))
    if plan.operation in PAIRED:
        return next((fact for fact in gaps if not is_nil(fact)), None)
    readable = any(is_filled(fact) and not isinstance(fact.value, Unreadable) for fact in plan.facts)
    return None if readable else plan.facts[0]


def _missing(fact: Fact) -> Answer:
    name = " for ".join(filter(None, [join(fact.column_name), join(fact.row_name)]))
    if isinstance(fact.value, Unreadable):
        text = f"{name} could not be read. Please check the document."
    else:
        text = f"{name} is not listed" + (f": the table shows “{fact.raw}”." if fact.raw else ".")
    return Answer(status="not_found", text=text, citations=cite([fact]))
