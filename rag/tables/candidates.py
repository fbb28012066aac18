"""The cells that a question may mean, best first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import filterfalse

from rag.tables.binding import Binding
from rag.tables.labels import Column
from rag.tables.matcher import Credit, Match, merge
from rag.tables.query import Query
from rag.tables.sheets import Fact, Sheet
from rag.tables.workbook import Workbook

OPEN_ROW_COST, OPEN_COLUMN_COST = 0.45, 0.25
UNSAID_COST = 0.35
"""For a row whose name the question hardly says."""
UNLIKELY_COST = 0.3
"""For a column of changes where none is asked for, or of the dates or numbers that name the rows."""
FOREIGN_COST = 1.0
"""For a document that never mentions a name which is in another's title."""
AMOUNT_BONUS = 0.2
"""For a column of amounts; against it, where the question asks for a date, a person or a place."""
MOST_SOURCES, MOST_SHEETS, MOST_ROW_GROUPS = 60, 20, 40
HOPELESS = 2.0
"""How far a sheet's labels, all together, may trail the best sheet's."""
TIE = 0.05

_NO_AMOUNT = (
    r"^when|^who|whose|^where|everyone|(?:what|which|pay) ?(?:date|day)|deadline|(?:when|who) (?:is|are|do|does)"
)


@dataclass(frozen=True)
class Source:
    """A sheet that a question may be about, and how likely the search makes that, from 0 to 1."""

    workbook: Workbook
    sheet: Sheet
    prior: float = 0.0


@dataclass(eq=False)
class Candidate:
    """The cells of one column in rows that the question cannot tell apart."""

    source: Source
    binding: Binding
    rows: Sequence[int]
    column: Column
    row_matches: list[Match]
    own: Credit
    """What its row and column explain."""
    credit: Credit
    """And with them, its table."""
    open_row: bool
    open_column: bool
    bias: float
    """What counts for or against it apart from the terms."""
    score: float

    @property
    def sheet(self) -> Sheet:
        return self.source.sheet

    @property
    def facts(self) -> list[Fact]:
        return [Fact(self.sheet, row, self.column.index) for row in self.rows]

    @cached_property
    def first(self) -> Fact:
        return Fact(self.sheet, self.rows[0], self.column.index)

    @cached_property
    def stray(self) -> bool:
        return bool(self.binding.strays(self.first))


def weigh(query: Query, credit: Credit) -> float:
    return sum(query.terms[index].weight * share for index, share in credit.items())


class Search:
    """A question bound to every sheet that it may be about."""

    def __init__(self, query: Query, sources: Sequence[Source]) -> None:
        self.query = query
        likely = sorted(sources, key=lambda source: -source.prior - len(source.sheet.scope_words & query.words) / 4)
        self.sources = {source.sheet: source for source in likely[:MOST_SOURCES]}
        self.bindings = {
            sheet: Binding(query, sheet, source.workbook.nearby(sheet)) for sheet, source in self.sources.items()
        }

    @cached_property
    def candidates(self) -> list[Candidate]:
        promise = {source: self._promise(source) for source in self.sources.values()}
        floor = max(promise.values(), default=0.0) - HOPELESS
        hopeful = sorted(
            (source for source in promise if promise[source] >= floor), key=lambda source: -promise[source]
        )
        found = [candidate for source in hopeful[:MOST_SHEETS] for candidate in self._within(source)]
        return sorted(found, key=lambda candidate: -round(candidate.score, 6))

    def _promise(self, source: Source) -> float:
        binding = self.bindings[source.sheet]
        own = (match.credit for match in binding.matches.values() if match.label not in source.sheet.scope)
        return weigh(self.query, merge([binding.scope, *own])) + source.prior

    def _within(self, source: Source) -> Iterator[Candidate]:
        sheet, binding = source.sheet, self.bindings[source.sheet]
        groups = self._row_groups(binding)
        targets = [column for column in sheet.columns if not column.names] or sheet.columns
        # A term in the title, or in every row or column, picks out none of them.
        titled = {index for label in sheet.scope if label.origin == "title" for index in binding.hits(label)}
        in_all_rows = titled | _common([merge(match.hits for match in matches) for matches, _ in groups])
        in_all_columns = titled | _common([binding.columns[column.index] for column in sheet.steps or targets])
        biases = {column: self._bias(source, column) for column in sheet.columns}
        for matches, rows in groups[:MOST_ROW_GROUPS]:
            ends = binding.ends(rows[0]) if len(rows) == 1 else {}
            for column in sheet.columns:
                in_column = binding.columns[column.index] | ends.get(column.index, {})
                if column not in targets and not in_column:
                    continue
                beside = binding.beside(matches, column.index)
                own = merge([in_column, *(match.credit for match in beside)])
                credit = merge([own, binding.scope])
                telling = [match for match in beside if match.label.effective or match.hits.keys() - in_all_rows]
                dated = any(match.label.effective for match in binding.of(column.labels))
                open_row = len(sheet.rows) > 1 and not telling
                open_column = len(targets) > 1 and in_column.keys() <= in_all_columns and not dated
                bias = biases[column] - UNSAID_COST * _unsaid(telling)
                bias -= OPEN_ROW_COST * open_row + OPEN_COLUMN_COST * open_column
                score = weigh(self.query, credit) + bias
                yield Candidate(source, binding, rows, column, beside, own, credit, open_row, open_column, bias, score)

    def _bias(self, source: Source, column: Column) -> float:
        sheet = source.sheet
        bias = source.prior - FOREIGN_COST * self._is_foreign(source)
        if column in sheet.amounts:
            bias += AMOUNT_BONUS if self._wants_amount else -AMOUNT_BONUS
        unasked = len(column.derived - self.query.cues.keys())
        return bias - UNLIKELY_COST * (unasked + (column.names and column.kind != "text"))

    @cached_property
    def _wants_amount(self) -> bool:
        return self.query.says("how (?:much|many|old)") or not self.query.says(_NO_AMOUNT)

    def _is_foreign(self, source: Source) -> bool:
        unknown = {index for index in self._names if self.query.terms[index].key not in source.workbook.vocabulary}
        matches = self.bindings[source.sheet].matches.values()
        return bool(unknown and unknown.difference(*(match.hits for match in matches)))

    @cached_property
    def _names(self) -> set[int]:
        """The question's capitalised words that are in some document's title."""
        titles = (label for sheet in self.sources for label in sheet.scope if label.origin == "title")
        words = {term.key for label in titles for term in label.terms if term.key}
        terms = enumerate(self.query.terms)
        return {
            index
            for index, term in terms
            if term.start and term.text[:1].isupper() and term.weight and term.key in words
        }

    def _row_groups(self, binding: Binding) -> list[tuple[list[Match], list[int]]]:
        """Rows with the same matching labels, the most promising and then the latest first."""
        profiles: dict[int, tuple[Match, ...]] = {}
        alike: dict[object, Match] = {}
        for label, match in binding.matches.items():
            if label.origin in ("row", "section"):
                # Every day of a month explains that month alike, and makes one group.
                likeness = (
                    label
                    if label.effective
                    else (label.axis, match.complete, *match.credit.items(), *match.hits.items())
                )
                first = alike.setdefault(likeness, match)
                for row in label.places:
                    profiles[row] = (*profiles.get(row, ()), first)
        groups: dict[tuple[Match, ...], list[int]] = defaultdict(list)
        for row in sorted(profiles):
            groups[profiles[row]].append(row)
        if len(profiles) < len(binding.sheet.rows):
            groups[()] = list(filterfalse(profiles.__contains__, binding.sheet.rows))

        def promise(matches: tuple[Match, ...]) -> tuple[float, date]:
            dates = [match.label.effective.first for match in matches if match.label.effective]
            return round(weigh(self.query, merge(match.credit for match in matches)), 6), max(dates, default=date.min)

        return [(list(matches), groups[matches]) for matches in sorted(groups, key=promise, reverse=True)]

    def ties(self, lead: Candidate, *, loosely: bool = False) -> list[Candidate]:
        """The candidates that the question fits as it fits this one, in its table or its family.

        `loosely` also takes longer labels with the same words, as a list of all "Managers" must.
        """
        return [
            other
            for other in self.candidates
            if other.credit.keys() == lead.credit.keys()
            and other.own.keys() == lead.own.keys()
            and (other.sheet is lead.sheet or other.sheet.schema == lead.sheet.schema)
            and (other.column in other.sheet.amounts) == (lead.column in lead.sheet.amounts)
            and self._level(other, lead, self.query.values if loosely and other.column is lead.column else lead.credit)
        ]

    def explained(self, facts: Iterable[Fact]) -> Credit:
        bindings = self.bindings
        return merge(
            credit for fact in facts for credit in (bindings[fact.sheet].own(fact), bindings[fact.sheet].scope)
        )

    def family(self, fact: Fact) -> list[Fact]:
        """Cells in its column's place in the other tables of its family."""
        sheet, name = fact.sheet, fact.sheet.columns[fact.column].name
        others = (other for other in self.candidates if other.sheet is not sheet and other.sheet.schema == sheet.schema)
        return [other.first for other in others if other.column.name == name]

    def _level(self, one: Candidate, two: Candidate, terms: Iterable[int]) -> bool:
        return weigh(self.query, {at: abs(one.credit.get(at, 0.0) - two.credit.get(at, 0.0)) for at in terms}) <= TIE


def _common(credits: Sequence[Credit]) -> set[int]:
    return set(credits[0]).intersection(*credits[1:]) if len(credits) > 1 else set()


def _unsaid(matches: Sequence[Match]) -> float:
    said = [1.0 if match.label.effective else match.complete for match in matches if match.label.origin == "row"]
    return 1 - max(said, default=0.0) if matches else 0.0
