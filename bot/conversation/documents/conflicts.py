"""Where two documents say the same thing with different figures, and how much of one is in the other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from rag.documents import Document
from rag.text.sentences import sentences
from rag.text.values import Number, find_values
from rag.text.words import WORD, is_stop, stem

MOST_STATEMENTS = 5000
LONGEST_STATEMENT = 400
FEWEST_WORDS = 2
SAME_SUBJECT = 0.75
# A word in more statements than this tells none of them apart, and would make the comparison quadratic.
COMMON = 50
Figure = tuple[str, Decimal]


@dataclass(frozen=True)
class Statement:
    text: str
    words: frozenset[str]
    """Without its figures."""
    heading: frozenset[str]
    figures: frozenset[Figure]
    """Each with its unit or currency."""


@dataclass(frozen=True)
class Comparison:
    conflicts: list[tuple[str, str]]
    """What the new document says, and what the other does."""
    overlap: float
    """The share of the new document's statements that the other has too, whatever their figures."""


def statements(document: Document) -> list[Statement]:
    found = []
    for text, heading in islice(_sayings(document), MOST_STATEMENTS):
        if len(text) <= LONGEST_STATEMENT:
            has_digit = any(map(str.isdigit, text))
            numbers = [each.value for each in (find_values(text, intervals=False) if has_digit else [])]
            figures = {(n.currency or n.unit, n.total) for n in numbers if isinstance(n, Number) and not n.ordinal}
            if len(words := _words(text)) >= FEWEST_WORDS:
                found.append(Statement(text, words, _words(heading), frozenset(figures)))
    return found


def compare(new: list[Statement], old: list[Statement]) -> Comparison:
    having = defaultdict(list)
    for number, statement in enumerate(old):
        for word in statement.words if statement.figures else ():
            having[word].append(number)
    conflicts = []
    for statement in (each for each in new if each.figures):
        shared = Counter(number for word in statement.words if len(having[word]) <= COMMON for number in having[word])
        twins = [old[number] for number, _ in shared.most_common(COMMON) if _is_same_subject(statement, old[number])]
        # One twin that agrees is enough: the rest are its neighbours, such as other rows of a table.
        if twins and all(_disagree(statement, twin) for twin in twins):
            conflicts.append((statement.text, twins[0].text))
    known = {statement.words for statement in old}
    return Comparison(conflicts, sum(each.words in known for each in new) / max(len(new), 3))


def _sayings(document: Document) -> Iterator[tuple[str, str]]:
    """Each sentence and each table cell with its labels, and the heading above it."""
    for block in document.blocks:
        heading = block.path[-1] if block.path and block.path[-1] != document.title else ""
        if table := block.table:
            labels, naming = table.column_labels(), table.naming_columns or [0]
            for row in table.data_rows():
                name = " ".join(row.cells[column] for column in naming)
                for column, cell in enumerate(row.cells):
                    if column not in naming and cell:
                        yield f"{name}, {' '.join(labels[column])}: {cell}", heading
        elif block.type != "heading":
            yield from ((each, heading) for line in block.text.splitlines() for each in sentences(line))


def _words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in WORD.findall(text) if not (word[0].isdigit() or is_stop(word)))


def _is_same_subject(one: Statement, other: Statement) -> bool:
    """A sentence may leave to its heading what the other spells out. Under unrelated headings, they are two things."""
    if one.heading and other.heading and not one.heading & (other.heading | other.words):
        return False
    shared = (one.words & (other.words | other.heading)) | (other.words & one.heading)
    return len(shared) >= SAME_SUBJECT * len(one.words | other.words)


def _disagree(one: Statement, other: Statement) -> bool:
    """Each has a figure in some unit that the other does not."""
    return bool({unit for unit, _ in one.figures - other.figures} & {unit for unit, _ in other.figures - one.figures})
