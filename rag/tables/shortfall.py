"""What is said beside a figure or in its place: what the table covers, what is coming, the choices left open."""

from __future__ import annotations

from collections.abc import Sequence

from rag.answers import Answer, Choice
from rag.tables import wording
from rag.tables.candidates import Search
from rag.tables.defaults import over_time, start
from rag.tables.english import RATE_WORDS
from rag.tables.gaps import NotCovered
from rag.tables.labels import Label
from rag.tables.matching import aims_at
from rag.tables.plans import Operation, Plan
from rag.tables.rates import rate_units
from rag.tables.sheets import SCANNED_LABELS, Fact
from rag.tables.terms import Term
from rag.text.values import DateSpan

MOST_NAMED = 6
MOST_CHOICES = 8
MOST_TABLES_SHOWN = 2


def not_covered(gap: NotCovered, search: Search) -> Answer:
    sheet = gap.fact.sheet
    covered = _covered(gap.term, gap.fact, search) if gap.term else list(dict.fromkeys(map(wording.spell, gap.rivals)))
    if len(covered) > MOST_NAMED:
        covered = [f"{covered[0]} to {covered[-1]}"] if gap.term else [*covered[:MOST_NAMED], "and others"]
    among = len({other.caption for other in search.sources if other.version == sheet.version}) > 1
    own_axis = gap.term and any(aims_at(gap.term, label) for label in gap.fact.labels)
    name = sheet.version.name if among and not own_axis else f"The table “{wording.title(sheet)}”"
    text = f"{name} has nothing for {gap.asked}." + (f" It covers {', '.join(covered)}." if covered else "")
    citation = wording.cite([gap.fact])[0].model_copy(update={"quote": "", "row": None, "column": None})
    return Answer(status="not_found", text=text, citations=[citation])


def _covered(asked: Term, fact: Fact, search: Search) -> list[str]:
    """The labels on the axis that lacks the term, in the table or else across its family."""
    sheet = fact.sheet
    if len(sheet.rows) > SCANNED_LABELS:
        return []
    family = [other for other in search.sources[sheet].workbook.sheets if other.schema == sheet.schema]
    for labels in (sheet.axis_labels, [label for other in family for label in other.scope if label.origin != "prose"]):
        if names := _rivals(asked, labels):
            return list(dict.fromkeys(names))
    if asked.whole and isinstance(fact.value, DateSpan):
        return [sheet.grid[row][fact.column] for row in sheet.rows]
    return []


def _rivals(asked: Term, labels: Sequence[Label]) -> list[str]:
    if asked.kind.startswith("code"):
        return [term.text for label in labels for term in label.terms if term.kind.startswith("code")]
    rivals = [label for label in labels if aims_at(asked, label)]
    if not asked.whole:
        return [wording.spell(label) if label.text.isdigit() else label.text for label in rivals]
    dates = {term.value: term.text for label in rivals for term in label.terms if isinstance(term.value, DateSpan)}
    return [dates[span] for span in sorted(dates, key=lambda span: span.first) if span.year or asked.kind != "year"]


def coming_change(plan: Plan, search: Search) -> list[str]:
    """A note of the next rate, where one in force is given and the table already has its successor."""
    if len(plan.facts) != 1 or not plan.facts[0].effective or not search.query.now:
        return []
    fact = plan.facts[0]
    since = max(start(fact), search.query.today)
    later = [other for other in over_time(fact, search.family(fact)) if start(other) > since]
    first = [other for other in later if start(other) == start(later[0])]
    return [f"It becomes {wording.value(other)}, {wording.effective(other)}." for other in first[-1:]]


def other_rate(plan: Plan, search: Search) -> str:
    """An annual figure must not pass for the monthly one that was asked for."""
    asked = {
        term.text.lower() for term in search.query.terms if term.text.lower() in RATE_WORDS and term.text.endswith("ly")
    }
    given = {unit for fact in plan.facts[:MOST_CHOICES] for unit in rate_units(fact)} & set(RATE_WORDS.values())
    lacking = sorted(word for word in asked if given and RATE_WORDS[word] not in given)
    return f" The table gives no {lacking[0]} figure." if lacking and len(asked) == 1 else ""


def choices(plan: Plan, question: str) -> Answer | None:
    """Where a look-up fits many tables of a family alike, one question to settle which."""
    tables: Sequence[str] = list(dict.fromkeys(wording.title(fact.sheet) for fact in plan.facts))
    if plan.operation != Operation.LOOKUP or len(tables) <= MOST_TABLES_SHOWN or not plan.facts[0].number:
        return None
    options = [
        Choice(label=table, question=f"{question.rstrip('? ')}, for {table}?") for table in tables[:MOST_CHOICES]
    ]
    more = f" There are {len(tables)} in all: name yours if it is not here." if len(tables) > MOST_CHOICES else ""
    return Answer(status="clarify", text=f"Which of these do you mean?{more}", choices=options)
