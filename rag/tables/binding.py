"""Which terms of a question each label of a table explains."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from rag.tables.english import PERSON, Cue
from rag.tables.labels import Column, Kind, Label
from rag.tables.matcher import Credit, Match, Matcher, merge
from rag.tables.matching import EXACT, LIKELY, WEAK, aims_at
from rag.tables.query import Query
from rag.tables.sheets import Fact, Sheet
from rag.text.words import stem, stems

SCOPE_CREDIT, NEARBY_CREDIT = 0.5, 0.3
"""For a word of a table's caption or headings, and for one of the prose around it."""
CAPTION_BONUS = 0.15
"""For a caption said in full."""
KIND_CREDIT = 0.7
"""For a word that asks for what a column holds, as "when" asks for dates."""
MANY_ROWS, COMMON_SHARE, COMMON_CREDIT = 60, 0.25, 0.4
OWN_MONTH = 0.97
LEVEL = 0.05
"""Two credits this close are as good as each other."""

_KIND_WORDS: dict[Kind, str] = {
    "phone": "phone telephone call ring contact reach line",
    "email": "email contact reach",
    "link": "website link url",
    "date": "when date day",
}


class Binding:
    """One question against one sheet."""

    def __init__(self, query: Query, sheet: Sheet, nearby: frozenset[str]) -> None:
        self.query, self.sheet = query, sheet
        dated = any(query.terms[index].kind in ("year", "season") for index in query.values)
        labels = [*sheet.column_labels, *sheet.row_labels_with(query.words, dated), *sheet.scope]
        matcher = Matcher(query, sheet, labels)
        self.matches = {label: match for label in labels if (match := matcher.match(label))}
        self._discount_common_words()
        self.scope = merge([self._nearby(nearby), *(self._scope_credit(label) for label in sheet.scope)])
        """What every cell of the sheet explains."""
        self.columns = [
            merge([self._kind_credit(column), *(match.credit for match in self.of(column.labels))])
            for column in sheet.columns
        ]
        self._strays: dict[Label, bool] = {}

    def _discount_common_words(self) -> None:
        """In a long table, a word that many rows have says less than one that few have."""
        if len(self.sheet.rows) < MANY_ROWS:
            return
        in_rows = [match for label, match in self.matches.items() if label.origin == "row"]
        rows: Counter[int] = Counter()
        for match in in_rows:
            rows.update({index: len(match.label.places) for index in match.hits if self.query.terms[index].key})
        common = {index for index, count in rows.items() if count > COMMON_SHARE * len(self.sheet.rows)}
        for match in in_rows:
            match.credit |= {index: match.credit[index] * COMMON_CREDIT for index in common & match.hits.keys()}

    def of(self, labels: Iterable[Label]) -> list[Match]:
        return [self.matches[label] for label in labels if label in self.matches]

    def hits(self, label: Label) -> Credit:
        return self.matches[label].hits if label in self.matches else {}

    def own(self, fact: Fact) -> Credit:
        """What a cell's row and column explain."""
        row = [match.credit for match in self.beside(self.of(self.sheet.labels_of(fact.row)), fact.column)]
        return merge([*row, self.columns[fact.column], self.ends(fact.row).get(fact.column, {})])

    def beside(self, matches: Iterable[Match], column: int) -> list[Match]:
        """Of a row's matches, those that place its cell in a column. A cell does not name itself, but by its month."""
        kept = []
        for match in matches:
            if column in (match.label.axis, self.sheet.columns[match.label.axis].until):
                if dated := self._own_month(match):
                    kept.append(Match(match.label, dated, 1.0, dated))
            elif match.complete >= 1 or match.label.effective or self._adds_to(match, self.columns[column]):
                kept.append(match)
        return kept

    @staticmethod
    def _adds_to(match: Match, column: Credit) -> bool:
        """A word that the column explains does not also pick a row, unless it is better said of the row's name."""
        if match.label.names:
            return any(share > column.get(index, 0.0) - LEVEL for index, share in match.credit.items())
        return not match.hits.keys() <= column.keys()

    def _own_month(self, match: Match) -> Credit:
        """Pay dates "in March" are those that fall in March; those "for March" may be its pay period's."""
        column = self.sheet.columns[match.label.axis]
        if column.kind != "date" or column.names or column.until:
            return {}
        share = OWN_MONTH if self.query.says("in|during|this|next") else LIKELY
        terms = ((index, self.query.terms[index]) for index in match.hits)
        return {index: share for index, term in terms if term.value and term.whole and not term.whole.day}

    def ends(self, row: int) -> dict[int, Credit]:
        """By column: "top step" and "starting salary" name the ends of a row of numbered steps."""
        cues = self.query.cues
        if not self.sheet.steps or (Cue.LOWEST not in cues and Cue.HIGHEST not in cues):
            return {}
        facts = (Fact(self.sheet, row, column.index) for column in self.sheet.steps)
        ranked = sorted((number.total, fact.column) for fact in facts if (number := fact.number))
        places = {Cue.LOWEST: ranked[:1], Cue.HIGHEST: ranked[-1:]}
        return {column: dict.fromkeys(cues[cue], LIKELY) for cue in places if cue in cues for _, column in places[cue]}

    def strays(self, fact: Fact) -> list[Label]:
        """Its labels that are not the ones that the question names on their axes."""
        at_an_end = fact.column in self.ends(fact.row)
        labels = [label for label in self.placing(fact) if not (at_an_end and label.origin == "column")]
        return [
            label for label in labels if self._is_stray(label) and not (label.effective and Cue.NEXT in self.query.cues)
        ]

    def _is_stray(self, label: Label) -> bool:
        """Whether the question names a place on the label's axis, and it is not this one."""
        if label not in self._strays:
            hits = self.hits(label)
            aimed = [index for index in self.query.values if aims_at(self.query.terms[index], label)]
            asked = [index for index in aimed if index in self.query.asked]
            self._strays[label] = bool(asked) and not any(index in hits for index in aimed)
        return self._strays[label]

    def placing(self, fact: Fact) -> list[Label]:
        """A cell's labels, and those of its table that say something that they do not."""
        labels = fact.labels
        kinds = {kind for label in labels for kind in label.kinds} - {"number"}
        for label in self.sheet.scope:
            telling = label.kinds - kinds - {"season"}
            if telling and label.origin != "prose":
                labels.append(label)
                kinds |= label.kinds - {"number"}
        return labels

    def _scope_credit(self, label: Label) -> Credit:
        credit: Credit = {}
        for index, quality in self.hits(label).items():
            term = self.query.terms[index]
            placed = term.value or (term.whole and label.effective)
            if placed and label.origin != "prose" and not any(aims_at(term, own) for own in self.sheet.axis_labels):
                credit[index] = quality
            elif term.value:
                credit[index] = quality * NEARBY_CREDIT
            else:
                said = self.matches[label].complete if label is self.sheet.heading else 0.0
                credit[index] = quality * (SCOPE_CREDIT + CAPTION_BONUS * said**2)
        return credit

    def _nearby(self, words: frozenset[str]) -> Credit:
        """Words of the prose around the table, and the names of the axis that its rows are on."""
        axis = {word for column in self.sheet.columns if column.names for word in column.words}
        return {
            index: NEARBY_CREDIT
            for index, term in enumerate(self.query.terms)
            if term.weight and (term.key in words or term.key in axis)
        }

    def _kind_credit(self, column: Column) -> Credit:
        """A column answers to what it holds, whatever its header says."""
        words = dict.fromkeys(stems(_KIND_WORDS.get(column.kind, "")), KIND_CREDIT)
        if column.kind == "phone":
            words = {} if re.search(r"(?i)\bfax", column.name) else words | {stem("number"): EXACT}
        if column.kind == "text" and PERSON.search(column.name):
            words |= dict.fromkeys(stems("who whose name everyone everybody"), KIND_CREDIT) | {
                "contact": WEAK,
                "reach": WEAK,
            }
        elif column.kind == "text" and column.names:
            words["who"] = WEAK
        return {index: words[term.key] for index, term in enumerate(self.query.terms) if term.key in words}
