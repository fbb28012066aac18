"""Whether a claim took the cell next to the right one."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.tables.match import EXACT, LIKELY, WITHIN, Wording
from rag.tables.request import SYNONYMS
from rag.tables.terms import read_terms
from rag.text.values import Contact, DateSpan, Interval, parse_value
from rag.text.words import stems, subject_stems, words
from rag.verification.agreement import is_among
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.placing import words_about
from rag.verification.sources import Origin, Source, headers

NEAR_ROWS = 60
LONGEST_LABEL = 300
"""A longer cell is a description, which names nothing."""
_NAMES = re.compile(r" / |[()]")
"""Between the names of a label that has several."""


class Rival(NamedTuple):
    value: str
    own: tuple[str, ...]
    """The cited cell's labels, where they differ from the rival's."""
    labels: tuple[str, ...]


def misplaced_cell(
    stated: Sequence[Figure], cell: Evidence, text: str, ask: Ask, answer: str, seen: Sequence[Evidence]
) -> Fault | None:
    """`stated` is the cell's figure in `text`, and then any that it is computed with.

    The claim's words decide, and where they name neither cell, the question's.
    """
    assert cell.block.table and cell.row and cell.column is not None
    texts = (words_about(stated[0], text), f"{text[: stated[0].start]} {text[stated[0].end :]}", ask.query)
    around, whole, asked = (Wording(each, SYNONYMS) for each in texts)
    names = (cell.row.cells[column] for column in cell.block.table.naming_columns or [0])
    shared = [*headers(cell)[cell.column], *cell.row.sections, *(x for x in names if any(map(str.isalpha, x)))]
    dated = any(isinstance(each.value, DateSpan) for each in read_figures(f"{text} \n{ask.query}"))
    undated = not dated and any("effective" in words(" ".join(each)) for each in headers(cell))
    for rival in (each for each in _rivals(cell, seen) if _could_be(each.value, stated, cell.text)):
        # A claim or an answer that gives both cells is bound to have the words for both.
        value = [Source(each, Origin.CITED) for each in read_figures(rival.value)[:1]]
        here, both, is_asked = (any(is_among(x, read_figures(y)) for x in value) for y in (text, answer, ask.query))
        # What the asker gave, such as their grade, says which row is meant and is no answer.
        if (rival.value in rival.labels and both) or (here and is_asked and rival.value in cell.row.cells):
            continue
        tries = [around] if here else [whole] if both else [whole, asked]
        lead = next(filter(None, (_lead(wording, rival, cell.text, shared) for wording in tries)), 0)
        if lead > 0 or (undated and not (lead or both) and _is_in_force(rival, ask.today)):
            own, other = (", ".join(filter(None, labels)) for labels in (rival.own, rival.labels))
            message = f"That is the cell for “{own}”, but the words fit “{other}”, which has “{rival.value}”."
            return Fault(Kind.NEIGHBOUR, f"{message} Use the right cell, and name it as the table does.")
    return None


def _could_be(rival: str, stated: Sequence[Figure], cell: str) -> bool:
    """Whether another cell could stand for this one. Where that is mostly words, the other must read like it."""
    figures, family = read_figures(rival), stated[0].family
    if any(is_among(Source(each, Origin.CITED), stated) for each in figures):
        return False
    if isinstance(stated[0].value, Contact):
        return all(isinstance(each.value, Contact) for each in figures[:1])
    if len(prose := {word for word in subject_stems(cell) if word.isalpha()}) > 1:
        return any(each.family == family for each in figures) and bool(family or prose & subject_stems(rival))
    return not figures or (family == "%") == any(each.family == "%" for each in figures)


def _rivals(cell: Evidence, seen: Sequence[Evidence]) -> Iterator[Rival]:
    table, row, column = cell.block.table, cell.row, cell.column
    assert table and row and column is not None
    names, naming = headers(cell), table.naming_columns or [0]
    kinds = table.kinds or ["number"] * table.width
    for other, text in enumerate(row.cells):
        contacts = all(isinstance(parse_value(each), Contact) for each in (text, cell.text))
        if other != column and (
            contacts or (kinds[other] == kinds[column] and (other in naming) == (column in naming))
        ):
            sides = ((names[column], names[other]), (names[other], names[column]))
            yield Rival(text, *((" ".join(x for x in one if x not in two),) for one, two in sides))
    telling = [*(c for c, kind in enumerate(kinds) if kind == "text" and c not in (column, *naming)), *naming]
    for each in table.data_rows():
        if 0 < abs(each.number - row.number) <= NEAR_ROWS:
            pairs = [(" ".join(row.sections), " ".join(each.sections))]
            pairs += [(row.cells[c], each.cells[c]) for c in telling]
            if pairs := [pair for pair in pairs if pair[0] != pair[1] and max(map(len, pair)) <= LONGEST_LABEL]:
                yield Rival(each.cells[column], *zip(*pairs, strict=True))
    for unit in seen:
        twin = unit.row and unit.block is not cell.block and len(unit.row.cells) == len(row.cells)
        if twin and unit.row and unit.cell(column).row_label == cell.row_label and headers(unit) == names:
            own, title = ((x.block.table and x.block.table.caption) or x.section for x in (cell, unit))
            yield Rival(unit.row.cells[column], (own,), (title,))


def _is_in_force(rival: Rival, today: date) -> bool:
    """Whether a row that differs only by its date has taken the cited row's place."""
    own, other = (parse_value(" ".join(labels)) for labels in (rival.own, rival.labels))
    return isinstance(own, DateSpan) and isinstance(other, DateSpan) and own.first < other.first <= today


def _lead(wording: Wording, rival: Rival, cell: str, shared: Sequence[str]) -> int:
    """1 where the rival's labels fit clearly better, -1 where the cited ones have a word of their own, else 0."""
    mine, my_share = _said(wording, rival.own, rival.labels)
    theirs, their_share = _said(wording, rival.labels, rival.own)
    fits = [wording.fit(label) for label in shared if f" {label} " not in f" {' '.join(rival.own)} "]
    explained = {place for fit in fits if fit.coverage >= WITHIN for place in fit.said}
    explained |= set() if cell in rival.own else {*wording.fit(cell).said}
    explained -= {place for place in explained if isinstance(wording.terms[place].value, Interval)}
    for_own = {place for place in mine.keys() - explained if mine[place] > theirs.get(place, 0)}
    for_other = {x for x in theirs.keys() - explained if theirs[x] > mine.get(x, 0) and theirs[x] >= LIKELY}
    if for_own:
        exact = sum(theirs[place] == EXACT for place in for_other)
        return 1 if their_share == 1 > my_share and (exact >= len(for_own) or not my_share) else -1
    if for_other or not (mine and theirs):
        # Of a label that is a sentence, nobody says half.
        return int(bool(for_other) and (their_share >= 0.5 or len(for_other) > 1))
    own, other = (parse_value(labels[-1]) for labels in (rival.own, rival.labels))
    if isinstance(own, Interval) and isinstance(other, Interval):  # "Over 2" and "Over 5" both hold 7.
        return 1 if (other.low or 0) > (own.low or 0) else -1
    # "Clerk" is not "Senior Clerk", nor is "Easter Day" the "Day after Easter".
    texts = (" ".join(term.text for term in wording.terms), rival.own[-1], rival.labels[-1])
    said, *names = (f" {' '.join(stems(text))} " for text in texts)
    own_rank, rank = (
        (wording.fit(x).coverage == 1, len(y) * (y in said)) for x, y in zip(texts[1:], names, strict=True)
    )
    return int(rank > own_rank)


def _said(wording: Wording, labels: Sequence[str], others: Sequence[str]) -> tuple[dict[int, float], float]:
    """The words that some labels account for, and how much was said of what sets one of them apart."""
    said, shares = dict[int, float](), [0.0]
    for label, other in zip(labels, others, strict=True):
        if (fit := wording.fit(label)).said and not fit.opposed:
            said |= {place: max(quality, said.get(place, 0)) for place, quality in fit.said.items()}
            common = {term.stem for term in read_terms(other)}
            for name in _NAMES.split(label):
                apart = [term for term in read_terms(name) if not term.is_stop and term.stem not in common]
                apart = [term for term in apart if term.value] or apart
                missing = {term.stem for term in fit.missing}
                shares += [sum(term.stem not in missing for term in apart) / len(apart)] if apart else []
    return said, max(shares)
