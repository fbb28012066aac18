"""Binds a question's terms to one table's titles, rows and columns."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rag.tables.match import EXACT, LIKELY, LOOSE, WITHIN, Wording
from rag.tables.request import SYNONYMS, Request
from rag.tables.sheets import LONGEST_LABEL, SHORT_AXIS, Axis, Cell, Sheet
from rag.tables.terms import Term, read_terms, years_in
from rag.text.values import Code, Interval, Number
from rag.text.words import stems

_ALTERNATIVES = re.compile(" and | or | & |/|; ")
MOST_LABELS_TRIED = 400
MOST_GROUPS = 40
LISTED = 0.25
"""In a list of wardens, one whose title goes on for longer is no less a warden."""
WHOLE, MORE, PART = 0.4, 0.3, 0.15
"""What a label adds to a pick's score: when all of it was said, for each word more, and at most when only some was."""


class Mention(NamedTuple):
    """A label that the question names. Labels that it names in the same way have equal mentions."""

    whole: bool
    coverage: float
    said: tuple[tuple[int, float], ...]
    column: int | None
    """The column that the label stands in or heads."""
    heads: bool
    opposed: bool
    is_bare: bool
    """Whether it is only a figure, on an axis that is known."""


@dataclass(frozen=True)
class Pick:
    """Rows and columns that fit the question equally well."""

    sheet: Sheet
    places: list[int]
    columns: list[int]
    """Empty where the question names none."""
    said: dict[int, float]
    """Each term that is accounted for, with how well."""
    named: dict[int, Mention]
    """Those of them that chose a row or a column."""
    score: float

    @property
    def first_cell(self) -> Cell:
        return Cell(self.sheet, self.places[0], (self.columns or [0])[0])

    @property
    def keys(self) -> list[int]:
        """The columns by whose cells the rows were chosen."""
        return sorted({each.column for each in self.named.values() if not each.heads and each.column is not None})


class Binder:
    def __init__(self, request: Request, sheet: Sheet) -> None:
        self._request, self._sheet = request, sheet
        terms = _with_row_numbers(request.terms, sheet)
        self._wording = request.wording if terms == request.terms else Wording(terms, SYNONYMS)
        series = sheet.series
        self._homes = {place: series[word] for place, word in self._wording.counters.items() if word in series}
        self._homes |= {p: sheet.numbering[0] for p, term in enumerate(terms) if term is not request.terms[p]}
        self._titled: dict[int, float] = {}

    def picks(self) -> Iterator[Pick]:
        sheet, fit, terms = self._sheet, self._wording.fit, self._request.terms
        for title in (*sheet.titles, *map(sheet.header, sheet.naming)):
            said = {} if (own := fit(title[: 4 * LONGEST_LABEL])).opposed else own.said
            # Some figure of a title is always "over 12".
            said = {p: q for p, q in said.items() if q == EXACT or not isinstance(terms[p].value, Interval)}
            # The 3 of "step 3" is not that of a title's "3% rise".
            said = {p: q for p, q in said.items() if p not in self._wording.counted or p - 1 in said}
            # Nor is that of "3rd notch". But the 5th of a title's "5th scale" is not the row 5.
            said = {p: q for p, q in said.items() if not terms[p].is_ordinal or _has_pair(title, terms[p : p + 2])}
            self._homes |= {p: None for p in said if terms[p].is_ordinal}
            _merge(self._titled, ((p, q) for p, q in said.items() if q > LOOSE or len(terms[p].word) > 2))
        columns = defaultdict(list)
        for column, levels in enumerate(sheet.headers):
            # Under "30 June" and "2030", the upper header does not answer for 30 June 2029.
            years = [level for level in levels if years_in(level)]
            barred = [p for p in self._request.dates if years and not any(p in fit(level).said for level in years)]
            mentions = tuple(each for level in levels if (each := self._mention(level, column, True, barred)))
            if mentions and column in sheet.value_columns and not any(each.opposed for each in mentions):
                columns[tuple(each._replace(column=None) for each in mentions)].append(column)
        # A column of dates can give those in a month, but the asker's own day is no answer.
        gives_dates = not self._request.names_a_day or self._request.ask.wants == "verdict"
        for row_mentions, places in self._row_groups():
            base = self._pick(places, [], row_mentions)
            yield base
            for mentions, group in columns.items():
                if group := [c for c in group if c not in base.keys or (gives_dates and sheet.kinds[c] == "date")]:
                    pick = self._pick(places, group, (*row_mentions, *mentions))
                    if pick.score > base.score and (pick.keys or not base.keys):
                        yield pick

    def _mention(self, label: str, column: int | None, heads: bool, barred: Collection[int]) -> Mention | None:
        request, fit = self._request, self._wording.fit(label[: 4 * LONGEST_LABEL])
        said = {p: q for p, q in fit.said.items() if q >= min(WITHIN, self._titled.get(p, 0)) and p not in barred}
        said = {p: q for p, q in said.items() if q > LOOSE or p not in request.light}
        said = {p: q for p, q in said.items() if self._is_at_home(p, column) or p - 1 in said}
        if not said or (fit.opposed and fit.coverage < 0.5):
            return None
        if not heads and column in self._sheet.ranking and not any(request.terms[p].value for p in said):
            return None
        is_name = column is None or column in (*self._sheet.naming, *self._sheet.ranking)
        # "Step 4" is not named by "step" and the 4 of "band 4".
        is_taken = bool(self._homes.keys() & fit.said.keys()) and not any(self._wording.terms[p].value for p in said)
        whole, coverage = fit.whole and not is_taken, round(fit.coverage / (1 + is_taken), 2)
        telling = [p for p in said if self._titled.get(p, 0) < said[p]]
        if heads:
            unsaid = self._wording.fit(label.partition(" (")[0]).missing
            if unsaid and not is_taken and all(it.is_remark for it in unsaid):
                whole, coverage = True, 1
        elif is_name and all(p in request.dates or request.terms[p] != self._wording.terms[p] for p in said):
            whole, coverage = True, 1  # Every row of a period is in it, whatever else its name says.
        else:
            # "Cars and vans" is named in full by either.
            alternatives = _ALTERNATIVES.split(label[:LONGEST_LABEL])
            whole |= not is_taken and any(self._wording.fit(each).whole for each in alternatives)
            whole &= is_name or not said.keys() <= request.light
            # In a list of stewards, the "Steward Emeritus" is one too.
            whole &= bool(telling) or request.ask.wants != "list"
            if request.ask.wants == "list" and not whole:
                coverage = min(coverage, LISTED)
            telling = [place for place in telling if place not in request.light and said[place] >= LIKELY]
            telling = [place for place in telling if is_name or coverage > 0.2 or not request.terms[place].value]
        if not (whole or telling):
            return None
        most = 1 if len(label) <= LONGEST_LABEL and (heads or is_name or whole) else LOOSE + coverage / 2
        is_figure = label.upper() == label and all(term.value for term in read_terms(label))
        is_bare = self._sheet.has_known_axes and (is_figure or not any(map(str.isalpha, label)))
        pairs = tuple((place, min(quality, most)) for place, quality in sorted(said.items()))
        return Mention(whole, coverage, pairs, column, heads, fit.opposed, is_bare)

    def _is_at_home(self, place: int, column: int | None) -> bool:
        """The 10 of "band 10" stands only in the column of bands, and the 4 of "step 4" then does not."""
        if place in self._homes:
            return column is not None and self._homes[place] == column
        return place not in self._wording.counters or column is None or column not in self._homes.values()

    def _row_groups(self) -> list[tuple[tuple[Mention, ...], list[int]]]:
        asker = [p for p, term in enumerate(self._request.terms) if term.word in ("i", "my") and not term.value]
        found, shut_out = defaultdict(list), set[int]()
        for axis in self._sheet.axes:
            own = {it: each for it in self._candidates(axis) if (each := self._mention(it, axis.column, False, asker))}
            # Where the "Night Porter" is named in full, no other porter is meant.
            names = [dict(it.said).keys() for it in own.values() if it.whole and it.said[1:] and not it.opposed]
            for label, mention in own.items():
                if mention.opposed:
                    shut_out.update(axis.rows[label])
                    _merge(self._titled, ((p, LOOSE) for p, _ in mention.said if self._wording.terms[p].denied))
                elif mention.whole or not any(dict(mention.said).keys() <= name for name in names):
                    for place in axis.rows[label]:
                        found[place].append(mention)
        groups = defaultdict(list)
        for place in sorted(found.keys() - shut_out):
            groups[tuple(found[place])].append(place)
        weights = self._request.weights
        best = sorted(groups, key=lambda group: -sum(weights[p] for p in {p for each in group for p, _ in each.said}))
        every = [place for place in range(len(self._sheet.rows)) if place not in shut_out]
        return [*((group, groups[group]) for group in best[:MOST_GROUPS]), *([((), every)] if every else [])]

    def _candidates(self, axis: Axis) -> Iterable[str]:
        """All labels of a short axis. Of a long one, those that have one of the question's rarer words."""
        kind = "text" if axis.column is None else self._sheet.kinds[axis.column]
        if kind == "date" and axis.column not in self._dating:
            return ()
        is_band = kind == "band" or (kind == "number" and axis.column in self._sheet.bounds)
        if len(axis.rows) <= SHORT_AXIS or is_band or (kind == "date" and self._request.dates):
            return axis.rows
        keys = {key for term in self._wording.terms if not term.is_stop for key in (*stems(term.text), term.word)}
        sharing = sorted((axis.index.get(key, []) for key in sorted(keys)), key=len)
        return dict.fromkeys(label for labels in sharing if len(labels) <= MOST_LABELS_TRIED for label in labels)

    @cached_property
    def _dating(self) -> list[int]:
        """The columns that a date in the question may be in: those that it names, else those that date the rows."""
        sheet = self._sheet
        every = [column for column in sheet.label_columns if sheet.kinds[column] == "date"]
        fits = {column: self._wording.fit(sheet.header(column)).said for column in every}
        near = [c for c in every if any(p + step in fits[c] for p in self._request.dates for step in (-1, -2))]
        periods = [c for c in every if any(term.until for term in years_in(sheet.rows[0].cells[c]))]
        own = periods or [c for c in every if not every[1:] or c in (*sheet.naming, *sheet.bounds[:1])]
        return near or own + [c for c in every if fits[c] and not sheet.bounds]

    def _pick(self, places: list[int], columns: list[int], mentions: Iterable[Mention]) -> Pick:
        """A term serves one label, the one that was said most fully. A date may serve a year and a month."""
        said, named, bonus = dict(self._titled), dict[int, Mention](), 0.0
        for mention in sorted(mentions, key=lambda each: (each.whole, each.coverage, len(each.said)), reverse=True):
            free = [(p, q) for p, q in mention.said if p not in named or (p in self._request.dates and mention.whole)]
            # In a list of a town's schools, the one with "School" in its name is no more meant than the others.
            if self._request.ask.wants == "list" and not mention.whole and all(p in self._titled for p, _ in free):
                continue
            # The II of "Clerk II" is not step 2 as well.
            figures = {p for p, _ in mention.said if self._wording.terms[p].value}
            if free and (not figures or figures & dict(free).keys()):
                whole = mention.whole and len(free) == len(mention.said)
                share = mention.coverage * len(free) / len(mention.said)
                bonus += WHOLE + MORE * (len(free) - 1) - PART * (share < LOOSE) if whole else PART * share
                named = dict.fromkeys((place for place, _ in free), mention) | named
                _merge(said, free)
                # Where steps are only numbered, the asker has to call them something.
                _merge(said, ((p - 1, LOOSE) for p, _ in free if p in self._wording.counters and mention.is_bare))
                if mention.column is not None:
                    header = self._wording.fit(self._sheet.header(mention.column)).said
                    _merge(said, header.items())
                    # "Kent county" is the Kent in the column of counties, and not the town.
                    is_headed = whole and not mention.heads and header.get(free[-1][0] + 1) == free[-1][1] == EXACT
                    bonus += WHOLE + 2 * PART if is_headed else PART * (mention.column in self._sheet.naming)
        # "Level 10" is one name, and not the row 10 of every level.
        bonus -= sum(p in named and named.get(p - 1, named[p]) != named[p] for p in self._wording.counters)
        score = bonus + sum(self._request.weights[place] * quality for place, quality in said.items())
        return Pick(self._sheet, places, columns, said, named, score)


def _has_pair(label: str, pair: tuple[Term, ...]) -> bool:
    return any(a.value == pair[0].value and b.stem == pair[-1].stem for a, b in pairwise(read_terms(label)))


def _merge(said: dict[int, float], more: Iterable[tuple[int, float]]) -> None:
    for place, quality in more:
        said[place] = max(said.get(place, 0), quality)


def _with_row_numbers(terms: tuple[Term, ...], sheet: Sheet) -> tuple[Term, ...]:
    """Under the title "AB pay scale", the code AB-7 is the row numbered 7."""
    words = {term.stem for title in sheet.titles for term in read_terms(title) if sheet.numbering}
    # A table that spells such codes out needs no help.
    names = (name for row in sheet.rows[:SHORT_AXIS] for name in (*row.sections, *row.cells[:2]) if words)
    words -= {stems(term.text)[0] for name in names for term in read_terms(name) if isinstance(term.value, Code)}
    parts = [stems(term.text) if isinstance(term.value, Code) else () for term in terms]
    return tuple(
        replace(term, value=Number(Decimal(own[1]))) if len(own) == 2 and own[0] in words else term
        for term, own in zip(terms, parts, strict=True)
    )
