"""However a table is labelled, laid out or surrounded, a question gets its own cell or nothing."""

import random
import re
from dataclasses import dataclass
from itertools import pairwise

import pytest

from rag.documents import Block, Document, Table
from tests.support.tables import Shelf, markdown, read

SEEDS = range(25)
SYLLABLES = ["bor", "zan", "kel", "mup", "vix", "dro", "quo", "lim", "gaf", "nur", "wob", "pyx"]


@dataclass
class Axis:
    heading: str
    labels: list[str]
    said: list[str]
    """How a question names each label."""


def invent(rng, count):
    pairs = rng.sample([(one, two) for one in SYLLABLES for two in SYLLABLES], count)
    return [(one + two).title() + "ok" for one, two in pairs]


def axes(rng):
    """Two axes of different kinds, under invented names."""
    word, other, *names = invent(rng, 7)
    series, numbers = word[:2].upper(), sorted(rng.sample(range(1, 25), 5))
    bounds = sorted(rng.sample(range(2, 40, 3), 6))
    codes = [f"{series}-{n:02}" for n in numbers]
    bands = [f"{low}-{high - 1} years" for low, high in pairwise(bounds)]
    kinds = [
        Axis("Class", codes, [rng.choice([f"{series}{n}", f"{series}-{n:02}"]) for n in numbers]),
        Axis("Kind", [f"{other} {n}" for n in numbers], [f"{other.lower()} {n}" for n in numbers]),
        Axis("Site", names, [name.lower() for name in names]),
        Axis("Year", [str(2005 + n) for n in numbers], [f"in {2005 + n}" for n in numbers]),
        Axis("Service", bands, [f"with {low + 1} years" for low in bounds[:-1]]),
    ]
    return rng.sample(kinds, 2)


class Case:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.down, self.across = axes(rng)
        self.subject, *self.others = (word + "um" for word in invent(rng, 3))
        amounts = iter(rng.sample(range(10_000, 99_999), 75))
        self.amounts = {
            (subject, row, column): next(amounts)
            for subject in (self.subject, *self.others)
            for row in range(5)
            for column in range(5)
        }
        self.row, self.column = rng.randrange(1, 4), rng.randrange(1, 4)
        self.question = f"{self.subject} allowance {self.down.said[self.row]} {self.across.said[self.column]}?"
        self.expected = self.amounts[self.subject, self.row, self.column]

    def section(self, subject, *, transposed=False, shuffled=False, without=None):
        rows, columns = [row for row in range(5) if row != without], list(range(5))
        if shuffled:
            self.rng.shuffle(rows)
            self.rng.shuffle(columns)
        grid = [[self.down.heading, *(self.across.labels[column] for column in columns)]]
        for row in rows:
            grid.append([self.down.labels[row], *(f"{self.amounts[subject, row, column]:,}" for column in columns)])
        if transposed:
            grid[0][0] = self.across.heading
            grid = [list(line) for line in zip(*grid, strict=True)]
        return f"## {subject} allowance\n\n{markdown(grid)}\n"

    def shelf(self, look_alikes=False, without=None, **layout):
        sections = [self.section(self.subject, without=without, **layout)]
        if look_alikes:
            sections += [self.section(subject, **layout) for subject in self.others]
            self.rng.shuffle(sections)
        return Shelf(read("rates.md", "# Rates\n\n" + "".join(sections)))

    def stated(self, answer):
        """The table's amounts that an answer gives."""
        figures = re.findall(r"\d\d,\d{3}", answer.text) if answer else []
        return {int(figure.replace(",", "")) for figure in figures} & set(self.amounts.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_the_named_cell_is_found_in_any_layout(seed):
    case = Case(seed)
    for layout in ({}, {"transposed": True}, {"shuffled": True}, {"look_alikes": True, "shuffled": True}):
        assert case.stated(case.shelf(**layout).ask(case.question)) == {case.expected}, (case.question, layout)


@pytest.mark.parametrize("seed", SEEDS)
def test_without_its_row_there_is_no_figure(seed):
    case = Case(seed)
    for layout in ({}, {"transposed": True}, {"look_alikes": True}):
        assert not case.stated(case.shelf(without=case.row, **layout).ask(case.question)), (case.question, layout)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_limit_that_the_table_lacks_is_never_ignored(seed):
    case = Case(seed)
    word, shelf = invent(case.rng, 1)[0].lower() + "ix", case.shelf()
    for limit in (f"for {word}", f"excluding {word}", "on Mondays", "above $70"):
        assert not case.stated(shelf.ask(f"{case.question[:-1]} {limit}?")), (case.question, limit)
    assert not case.stated(shelf.ask(f"{word} {case.question}"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_difference_agrees_with_plain_subtraction(seed):
    case = Case(seed)
    down, across = case.down.said, case.across.said
    question = f"{case.subject} allowance {across[case.column]}: difference between {down[0]} and {down[case.row]}"
    expected = abs(case.amounts[case.subject, 0, case.column] - case.expected)
    for layout in ({}, {"transposed": True, "look_alikes": True}):
        assert case.shelf(**layout).ask(question).values == [f"{expected:,}"], question


CELLS = [
    *("", "—", "0", "1", "2", "3", "2030", "12%", "$ (3.5)", "#REF!", "Total", "Step 1", "Step 2", "Over 2", "A-1"),
    *("Effective 1 May 2030", "29 Feb", "From", "To", "Name", "212-555-0100", "% change", "Other:", "9" * 40, "Yes"),
]
WORDS = ["how many", "which", "who", "change", "%", "and", "than", "highest", "average", "total", "next", "list all"]
WORDS += ["before", "after", "not", "since", "until", "now", "last year", "contact", "3 days", "number of"]


@pytest.mark.parametrize("seed", range(60))
def test_a_jumbled_table_gives_an_answer_with_its_source_or_nothing(seed):
    rng = random.Random(seed)
    width = rng.randint(1, 5)
    rows = [rng.choices(CELLS, k=width) for _ in range(rng.randint(2, 6))]
    stored = Block(type="table", text="", table=Table(rows=rows, header_rows=rng.randint(0, 2)))
    for document in (Document(name="jumble.csv", blocks=[stored]), read("jumble.md", f"# Jumble\n\n{markdown(rows)}")):
        shelf = Shelf(document)
        for _ in range(15):
            answer = shelf.ask(" ".join(rng.choices([*WORDS, *(2 * [*rows[0], *rows[-1]])], k=rng.randint(1, 5))))
            assert answer is None or (answer.text and (answer.citations or answer.choices))
