"""Cells shown as they are: one value, a row, a list or a count."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rag.answers import Answer
from rag.tables.plans import Operation, Plan
from rag.tables.sheets import Fact
from rag.tables.wording import LONGEST_TEXT, MOST_SPOKEN, answered, clip, footing, itemise, join, shared_and_own, title

MOST_SHOWN_ROWS = 100
SMALLEST_TABLE = 3
"""Fewer cells than this read better as a sentence."""


def show(plan: Plan) -> Answer:
    facts = _kept(plan)
    if not facts:
        sample = plan.facts[:MOST_SHOWN_ROWS]
        text = f"none of the {len(plan.facts):,} is in that range{footing(sample)}."
        return answered(shared_and_own(sample)[0], text, sample)
    if len(facts) == 1:
        return answered("", f"{itemise(facts).removesuffix('.')}{_in_millions(facts[0])}.", facts)
    shown = facts[: MOST_SHOWN_ROWS * len({fact.column for fact in facts})]
    rows = len({(fact.sheet, fact.row) for fact in facts})
    size = f"{rows if rows > 1 else len(facts):,} in all"
    shared = shared_and_own(shown)[0]
    opening = f"{shared}{footing(shown)}".strip()
    text = ". ".join(filter(None, [opening, itemise(shown)])) + (
        f" ({size})." if plan.operation == Operation.LIST and (rows > 1 or len(facts) > SMALLEST_TABLE) else "."
    )
    if len(facts) <= 2 * MOST_SPOKEN and len(text) <= LONGEST_TEXT:
        return answered("", text, shown, table=_table(shown) if len(shown) >= SMALLEST_TABLE else None)
    cut = f", of which the first {MOST_SHOWN_ROWS} are shown" if len(shown) < len(facts) else ""
    return answered(f"{shared or title(facts[0].sheet)}{footing(shown)}", f"{size}{cut}.", shown, table=_table(shown))


def _in_millions(fact: Fact) -> str:
    """One figure's footing, with "(in millions)" as the plainer "million"."""
    return re.sub(r"^ \(in (m|b)illions\)$", r" \1illion", footing([fact]))


def count(plan: Plan) -> Answer:
    facts = [fact for fact in _kept(plan) if fact.raw]
    shown = facts[:MOST_SHOWN_ROWS]
    if not facts:
        return answered("", f"{title(plan.facts[0].sheet)} lists none.", plan.facts[:1])
    shared, names = ("", [fact.raw for fact in shown]) if shown[0].header.cells else shared_and_own(shown)
    listed = f": {clip('; '.join(names), LONGEST_TEXT // 2)}" if len(facts) <= MOST_SPOKEN else ""
    text = f"{shared or title(facts[0].sheet)} lists {len(facts):,}{listed}{footing(shown)}."
    return answered("", text, shown, table=_table(shown) if MOST_SPOKEN < len(facts) <= MOST_SHOWN_ROWS else None)


def _kept(plan: Plan) -> list[Fact]:
    if not (band := plan.where):
        return list(plan.facts)
    return [fact for fact in plan.facts if (number := fact.number) and band.contains(number.total)]


def _table(facts: Sequence[Fact]) -> list[list[str]]:
    """The cells as the document lays them out, beside their rows' names."""
    several = len({fact.sheet for fact in facts}) > 1
    names: dict[tuple[int, str], None] = {}
    columns: dict[tuple[int, str], None] = {}
    rows: dict[object, dict[tuple[int, str], str]] = {}
    for fact in facts:
        cells = {(-2, "Table"): title(fact.sheet)} if several else {}
        cells |= {(label.axis, label.heading): label.text for label in fact.row_name}
        names |= dict.fromkeys(cells)
        column = (fact.column, join(fact.column_name))
        columns[column] = None
        rows.setdefault((fact.sheet, fact.row), {}).update(cells | {column: fact.raw})
    header = sorted(names | columns)
    return [[name for _, name in header], *([cells.get(key, "") for key in header] for cells in rows.values())]
