"""However a table is labelled, laid out or surrounded, a question gets its own cell or nothing."""

import random
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import pytest

from rag.documents import Block, Document, Table
from tests.support.tables import Shelf

SEEDS = range(25)
SYLLABLES = ["bor", "zan", "kel", "mup", "vix", "dro", "quo", "lim", "gaf", "nur", "wob", "pyx"]


@dataclass
class Axis:
    heading: str
    labels: list[str]
    said: list[str]
    """How a question names each label."""


def invent(rng, count):
    return [
        (one + two).title() + "ok" for one, two in rng.sample([(a, b) for a in SYLLABLES for b in SYLLABLES], count)
    ]


def axes(rng):
    """Two axes of different kinds, under invented names."""
    word, other, *names = invent(rng, 7)
    series, numbers = word[:2].upper(), sorted(rng.sample(range(1, 25), 5))
    bounds = sorted(rng.sample(range(2, 40, 3), 6))
    kinds = [
        Axis(
            "Class",
            [f"{series}-{n:02}" for n in numbers],
            [rng.choice([f"{series}{n}", f"{series}-{n:02}"]) for n in numbers],
        ),
        Axis("", [f"{other} {n}" for n in numbers], [f"{other.lower()} {n}" for n in numbers]),
        Axis("Site", names, [name.lower() for name in names]),
        Axis("Year", [str(2005 + n) for n in numbers], [f"in {2005 + n}" for n in numbers]),
        Axis(
            "Service",
            [f"{low}-{high - 1} years" for low, high in pairwise(bounds)],
            [f"with {low + 1} years" for low in bounds[:-1]],
        ),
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

    def block(self, subject, *, transposed=False, shuffled=False, without=None):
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
        table = Table(rows=grid, header_rows=1, caption=f"{subject} allowance")
        return Block(type="table", text="\n".join(" | ".join(line) for line in grid), table=table)

    def shelf(self, look_alikes=False, without=None, **layout):
        blocks = [self.block(self.subject, without=without, **layout)]
        if look_alikes:
            blocks += [self.block(subject, **layout) for subject in self.others]
            self.rng.shuffle(blocks)
        return Shelf(Document(name="rates.md", blocks=blocks))

    def stated(self, answer):
        """The table's amounts that an answer gives."""
        figures = {int(figure.replace(",", "")) for figure in re.findall(r"\d\d,\d{3}", answer.text)}
        return figures & set(self.amounts.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_the_named_cell_is_found_in_any_layout(seed):
    case = Case(seed)
    for layout in ({}, {"transposed": True}, {"shuffled": True}, {"look_alikes": True, "shuffled": True}):
        answer = case.shelf(**layout).ask(case.question)
        assert (answer.status, case.stated(answer)) == ("answered", {case.expected}), (case.question, layout)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_changed_value_changes_the_answer(seed):
    case = Case(seed)
    case.amounts[case.subject, case.row, case.column] = 99_999
    assert case.stated(case.shelf().ask(case.question)) == {99_999}


@pytest.mark.parametrize("seed", SEEDS)
def test_without_its_row_there_is_no_figure(seed):
    case = Case(seed)
    for layout in ({}, {"transposed": True}, {"look_alikes": True}):
        answer = case.shelf(without=case.row, **layout).ask(case.question)
        assert (answer.status, case.stated(answer)) == ("not_found", set()), (case.question, layout)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_difference_agrees_with_plain_subtraction(seed):
    case = Case(seed)
    down, across = case.down.said, case.across.said
    question = f"{case.subject} allowance {across[case.column]}: difference between {down[0]} and {down[case.row]}"
    expected = abs(Decimal(case.amounts[case.subject, 0, case.column]) - case.expected)
    for layout in ({}, {"transposed": True, "look_alikes": True}):
        assert re.search(rf"(?<![\d,]){expected:,} (more|less)", case.shelf(**layout).ask(question).text), question


CELLS = [
    *("", "—", "0", "1", "2", "3", "2030", "12%", "$ (3.5)", "#REF!", "Total", "Step 1", "Step 2", "Over 2", "A-1"),
    *("Effective 1 May 2030", "29 Feb", "From", "To", "Name", "212-555-0100", "% change", "Other:", "9" * 40),
]
WORDS = ["how many", "which", "who", "change", "%", "and", "than", "highest", "average", "total", "next", "list all"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jumbled_table_gives_an_answer_with_its_source_or_nothing(seed):
    rng = random.Random(seed)
    width = rng.randint(1, 5)
    rows = [rng.choices(CELLS, k=width) for _ in range(rng.randint(2, 6))]
    block = Block(type="table", text="", table=Table(rows=rows, header_rows=rng.randint(0, 2)))
    shelf = Shelf(Document(name="jumble.csv", blocks=[block]))
    for _ in range(10):
        proposal = shelf.propose(" ".join(rng.choices([*WORDS, *rows[0], *rows[-1]], k=4)))
        assert proposal is None or (proposal.answer.text and (proposal.answer.citations or proposal.answer.choices))
