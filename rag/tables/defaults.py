"""What is meant where a question leaves an axis open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date

from rag.tables.english import TOTAL
from rag.tables.sheets import Fact
from rag.text.values import Blank, DateSpan


def prefer(facts: Sequence[Fact], test: Callable[[Fact], object]) -> list[Fact]:
    """Those that pass, or all where none does."""
    return [fact for fact in facts if test(fact)] or list(facts)


def is_filled(fact: Fact) -> bool:
    return not isinstance(fact.value, Blank)


def is_nil(fact: Fact) -> bool:
    """Accounts print a dash for nothing, under a year. In a scale of rates it means that there is none."""
    return bool(fact.raw) and not fact.raw.strip("$£€ -–—") and bool(fact.period) and not fact.effective


def is_total(fact: Fact) -> bool:
    return fact.sheet.is_total(fact.row) or is_total_column(fact)


def is_total_column(fact: Fact) -> bool:
    return any(TOTAL.fullmatch(label.text) for label in fact.column_name)


def in_force(facts: Sequence[Fact]) -> list[Fact]:
    """Of cells that differ only in their effective date, the latest; the last in the document wins a tie."""
    latest: dict[object, Fact] = {}
    for fact in facts:
        key = undated(fact) if fact.effective else fact
        if key not in latest or _recency(fact) > _recency(latest[key]):
            latest[key] = fact
    return list(latest.values())


def _recency(fact: Fact) -> tuple[object, ...]:
    return start(fact), fact.sheet.version.uploaded_at, fact.sheet.number, fact.row, fact.column


def latest(facts: Sequence[Fact], today: date) -> list[Fact]:
    """Those for the latest year that has begun."""
    facts = prefer(facts, lambda fact: not _is_for_a_later_term(fact, today))
    years = {fact: period.year for fact in facts if (period := fact.period) and period.year and not fact.effective}
    if not years:
        return list(facts)
    year = max((year for year in years.values() if year <= today.year), default=min(years.values()))
    return [fact for fact in facts if years.get(fact, year if fact.effective else None) == year]


def _is_for_a_later_term(fact: Fact, today: date) -> bool:
    """Whether its table or column runs "from … to …", and that has not begun, though its year may have."""
    labels = (*fact.sheet.scope, *fact.header.labels)
    starts = (term.value for label in labels for term in label.terms if term.until)
    return any(isinstance(first, DateSpan) and first.year and first.first > today for first in starts)


def start(fact: Fact) -> date:
    return period.first if (period := fact.period) else date.min


def undated(fact: Fact) -> tuple[str, ...]:
    """What a cell is, whenever it is for."""
    return tuple(label.undated for label in (fact.sheet.heading, *fact.labels) if label and label.undated)


def over_time(fact: Fact, family: Sequence[Fact]) -> list[Fact]:
    """The same cell at each of its dates, earliest first."""
    sheet = fact.sheet
    across = (Fact(sheet, fact.row, column.index) for column in sheet.columns)
    down = (Fact(sheet, row, fact.column) for row in sheet.rows if sheet.dated_rows)
    key = undated(fact)
    twins = {other for other in (*across, *down, *family) if other.number and other.period and undated(other) == key}
    return sorted(twins, key=_recency)
