"""Finds the cell or sentence that each value of a statement stands in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rag.answers import Question
from rag.tables.sheets import Fact
from rag.text.values import Code, Contact, DateSpan
from rag.text.words import stems
from rag.verification.agreement import periods_in, same_terms, same_value
from rag.verification.cells import Wording, judge_cell
from rag.verification.evidence import Sentence, Source, cell_figures, years_in
from rag.verification.figures import Figure, figures_in, is_idiom
from rag.verification.labels import Cues
from rag.verification.sentences import is_misplaced
from rag.verification.verdict import Fault
from rag.verification.wording import has_name, is_in, is_negative, names_in, renames, subjects

_ASSENT = re.compile(r"(?i)(?:yes|correct|that(?: is|['’]s) (?:right|correct))\b")


@dataclass(frozen=True, eq=False)
class Statement:
    """One sentence of the answer."""

    text: str
    lead: str
    """What comes before it in its claim, and what introduces its list."""
    source: Source
    quote: str

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for figure in figures_in(self.text) if not is_idiom(figure)]

    @property
    def assents(self) -> bool:
        return bool(_ASSENT.match(self.text))

    def meaning(self, question: Question) -> str:
        """A "yes" also says what the question says."""
        return f"{self.text} {question.text}" if self.assents else self.text


@dataclass(frozen=True)
class Binding:
    place: Fact | Sentence
    figure: Figure | None = None
    """As the source has it."""
    fault: Fault | None = None


class Binder:
    """A value must be in a passage that the answer cites. Its rivals may be in any that the model was shown."""

    def __init__(self, question: Question, statements: Sequence[Statement], shown: Sequence[Source]) -> None:
        self._question, self._statements, self._shown = question, statements, shown
        self._asked = f"{question.text}\n{question.background}"
        self._cues = Cues(question.text)
        self.cited = list(dict.fromkeys(statement.source for statement in statements))

    def bind(self, figure: Figure, statement: Statement) -> Binding | None:
        """The first place that holds, else one that does not with its fault, else None."""
        failed: list[Binding] = []
        for source in dict.fromkeys((statement.source, *self.cited)):
            for binding in self._bindings(figure, statement, source):
                if not binding.fault:
                    return binding
                failed.append(binding)
        return min(failed, key=lambda binding: binding.fault is not Fault.OFF_QUESTION, default=None)

    def bind_words(self, statement: Statement, rows: Sequence[Fact]) -> Iterator[Binding]:
        """The cells of text that a statement gives, such as a name, but for those in `rows`, which are bound."""
        meant = statement.meaning(self._question)
        said = self._cells_in(meant, statement.source)
        known = {cell for fact in rows for cell in fact.sheet.grid[fact.row]}
        wording = self._wording("", f"{statement.lead} {meant}")
        for text in dict.fromkeys(cell.raw for cell in said if cell.raw not in known):
            is_asked = set(stems(text)) <= set(stems(self._asked))
            if is_asked and (rows or is_negative(statement.text)):
                continue
            judged = [
                Binding(cell, fault=judge_cell(cell, statement.source, wording, strict=False))
                for cell in said
                if cell.raw == text
            ]
            best = min(judged, key=lambda binding: (bool(binding.fault), binding.fault is not Fault.OFF_QUESTION))
            # The asker's own word may be put in the wrong row, but is no evidence.
            if not is_asked or best.fault is Fault.MISPLACED:
                yield best

    def _bindings(self, figure: Figure, statement: Statement, source: Source) -> Iterator[Binding]:
        for cell, found in self._cells_with(figure, source):
            yield Binding(cell, found, self._judge_cell(figure, statement, cell, found, source))
        for sentence, found in self._sentences_with(figure, source):
            yield Binding(sentence, found, self._judge_sentence(figure, statement, sentence, found))

    def _years(self, source: Source) -> str:
        """A date with no year, in a passage with none, recurs every year."""
        return source.years or f"{self._asked} {self._question.today.year}"

    def _cells_with(self, figure: Figure, source: Source) -> Iterator[tuple[Fact, Figure]]:
        for cell in source.cells:
            for found in cell_figures(cell):
                if same_value(figure, found, f"{source.preamble}\n{_labels(cell)}", self._years(source)):
                    yield cell, found

    def _sentences_with(self, figure: Figure, source: Source) -> Iterator[tuple[Sentence, Figure]]:
        for sentence in source.sentences:
            for found in sentence.figures:
                if same_value(figure, found, found.clause, self._years(source)):
                    yield sentence, found

    @staticmethod
    def _cells_in(text: str, source: Source) -> list[Fact]:
        """Of two that it may be giving, such as "Officer" and "Chief Officer", only the longer."""
        words = set(stems(text))
        cells = [cell for cell in source.cells if cell.sheet.columns[cell.column].kind == "text"]
        said = {cell: own for cell in cells if (own := set(stems(cell.raw))) <= words and _says_something(cell)}
        return [cell for cell, own in said.items() if not any(own < other for other in said.values())]

    @cached_property
    def _stated_cells(self) -> set[Fact]:
        stated: set[Fact] = set()
        for statement in self._statements:
            stated.update(self._cells_in(statement.text, statement.source))
            for figure in statement.figures:
                if not figure.only_labels:
                    stated.update(cell for source in self.cited for cell, _ in self._cells_with(figure, source))
        return stated

    def _wording(self, clause: str, statement: str) -> Wording:
        return Wording(Cues(clause), Cues(statement), self._cues, self._question.today, self._stated_cells)

    def _judge_cell(
        self, figure: Figure, statement: Statement, cell: Fact, found: Figure, source: Source
    ) -> Fault | None:
        labels = _labels(cell)
        nearest = (cell.raw, " ".join(label.text for label in cell.labels), labels)
        around = f"{source.preamble}\n{source.text}\n{self._asked}"
        if not same_terms(figure, found, next(filter(periods_in, nearest), ""), around):
            return Fault.UNIT
        rest = f"{statement.lead} {statement.text[: figure.start]} … {statement.text[figure.end :]}"
        if isinstance(figure.value, Contact) and not (
            self._owns(figure, statement, labels, source) and _names_row(f"{rest} {self._asked}", cell)
        ):
            return Fault.MISPLACED
        strict = not cell.sheet.columns[cell.column].names or figure.kind != "number"
        return judge_cell(cell, source, self._wording(figure.clause, rest), strict=strict)

    def _judge_sentence(self, figure: Figure, statement: Statement, sentence: Sentence, found: Figure) -> Fault | None:
        source = sentence.source
        if not same_terms(figure, found, sentence.context, f"{source.text}\n{self._asked}"):
            return Fault.UNIT
        if isinstance(figure.value, Contact) and not self._owns(figure, statement, sentence.paragraph, source):
            return Fault.MISPLACED
        if isinstance(figure.value, DateSpan) and not figure.value.year and self._is_for_another_year(source):
            return Fault.MISPLACED
        alone = sum(other.kind == figure.kind for each in self._statements for other in each.figures) == 1
        about = f"{figure.clause}\n{self._question.text}" if alone else figure.clause
        topic = subjects(f"{statement.lead} {statement.text} {self._asked}")
        if not any(is_in(word, f"{source.heading}\n{sentence.paragraph}") for word in topic):
            return Fault.MISPLACED
        if any(renames(text, sentence.text, source.text, self._asked) for text in (figure.clause, self._question.text)):
            return Fault.MISPLACED
        stated = [each for other in statement.figures for _, each in self._sentences_with(other, source)]
        return Fault.MISPLACED if is_misplaced(figure, found, sentence, about, self._shown, stated) else None

    def _is_for_another_year(self, source: Source) -> bool:
        asked = years_in(self._question.text).split()
        return bool(asked and source.years) and not any(year in source.years for year in asked)

    def _owns(self, contact: Figure, statement: Statement, block: str, source: Source) -> bool:
        """Whoever is named with a contact, or is asked about and named nowhere, must be in its row or block."""
        around = f"{source.heading}\n{block}"
        if _is_fax(block, contact) and not is_in("fax", f"{statement.lead} {statement.text} {self._asked}"):
            return False
        answer = "\n".join(each.text for each in self._statements)
        asked = [name for name in names_in(self._question.text) if " " in name and not has_name(name, answer)]
        named = [*names_in(contact.clause, opening=not contact.before[:1].isspace()), *asked]
        return all(name.isupper() or has_name(name, around) for name in named)


def _labels(cell: Fact) -> str:
    """Its column's are the last line."""
    labels = [*cell.sheet.scope, *cell.sheet.labels_of(cell.row)]
    return "\n".join([*(label.text for label in labels), cell.sheet.columns[cell.column].name])


def _names_row(text: str, cell: Fact) -> bool:
    """Whether it has at least half the words of some cell in the row, as a first name is half of a name."""
    labels = [subjects(label.text) for label in cell.sheet.labels_of(cell.row) if label.axis != cell.column]
    return not any(labels) or any(2 * len(words & subjects(text)) >= len(words) > 0 for words in labels)


def _says_something(cell: Fact) -> bool:
    return bool(subjects(cell.raw)) or isinstance(cell.value, Code)


def _is_fax(block: str, contact: Figure) -> bool:
    if contact.kind != "phone":
        return False
    marked = [found for found in figures_in(block) if re.search(r"(?i)\bfax\W*$", block[: found.start])]
    return any(found.value == contact.value for found in marked) or block.rpartition("\n")[2].lower().startswith("fax")
