"""Whether a claim took the figure next to the right one: another cell, another's contact, or the asker's guess."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.tables.match import EXACT, LIKELY, WITHIN, Wording
from rag.tables.terms import read_terms
from rag.text.values import Contact, DateSpan, Interval, parse_value
from rag.text.words import subject_stems, word_set
from rag.verification.agreement import same_value
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Origin, Source, column_labels, lead_in
from rag.verification.wording import REACH, clause_around, clauses, denies, words

NEAR_ROWS = MOST_RIVALS = 60
CLEAR_LEAD = 2
"""How many more of a claim's words another figure must have around it."""
LONGEST_LABEL = 200
"""A longer cell is a description, which names nothing."""
_NAMES = re.compile(r" / |[()]")
"""Between the names of a label that has several."""
_ASSERTS = word_set("yes is are be get gets receive receives pays paid entitled allows allowed gives covers set capped")
_BETWEEN = word_set("a an the up to on at indeed exactly about full")
_SUPPOSES = word_set("if since as because with given when once for at after from on by in your assuming whether")


class Rival(NamedTuple):
    value: str
    own: tuple[str, ...]
    """The cited cell's labels, where they differ from the rival's."""
    labels: tuple[str, ...]


def misplaced_cell(
    stated: Sequence[Figure], cell: Evidence, text: str, ask: Ask, answer: str, seen: Sequence[Evidence]
) -> Fault | None:
    """`stated` is the cell's figure in `text`, and then any that it is computed with.

    The words around the figure decide. Where they name neither cell, the claim's do, and then the question's.
    """
    assert cell.row and cell.column is not None
    whole = f"{text[: stated[0].start]} {text[stated[0].end :]}"
    around, *wider = map(Wording, (_part(stated[0], text), whole, ask.query))
    worded = [each for each in cell.row.cells if any(map(str.isalpha, each))]
    shared = [cell.text, column_labels(cell)[cell.column], *cell.row.sections, *worded]
    dates = [term for wording in wider for term in wording.terms if isinstance(term.value, DateSpan)]
    undated = not dates and "effective" in words(" ".join(column_labels(cell)))
    for rival in _rivals(cell, seen):
        figures = read_figures(rival.value)
        unlike = figures and (stated[0].family == "%") != any(each.family == "%" for each in figures)
        if unlike or any(same_value(one, Source(two, Origin.CITED)) for one in stated for two in figures):
            continue
        # An answer that gives both cells is bound to have the words for both.
        both = rival.value and rival.value in answer
        tries = [(around, LIKELY)] if both else [(around, EXACT), *((each, LIKELY) for each in wider)]
        lead = next(filter(None, (_lead(wording, rival, shared, least) for wording, least in tries)), 0)
        if lead > 0 or (undated and not (lead or both) and _is_in_force(rival, ask.today)):
            own, other = (", ".join(filter(None, labels)) for labels in (rival.own, rival.labels))
            message = f"That is the cell for “{own}”, but the words fit “{other}”, which has “{rival.value}”."
            return Fault(Kind.NEIGHBOUR, f"{message} Use the right cell, and name it as the table does.")
    return None


def displaced(stated: Figure, text: str, source: Source | None, unused: Sequence[Source]) -> Fault | None:
    """A figure set among the very words that a cited sentence has around another, which the claim leaves out."""
    contact = isinstance(stated.value, Contact)
    said = subject_stems(text.replace(stated.text, " ")) if contact else {*_around(Source(stated, Origin.ASKER, text))}
    enough = (1 if contact else CLEAR_LEAD) + (sum(word in said for word in _around(source)) if source else 0)
    for other in [each for each in unused if contact or not each.in_cell][:MOST_RIVALS]:
        one, two = stated.number, other.figure.number
        retimed = one and two and one.total == two.total and one.unit and two.unit and one.unit != two.unit
        rival = stated.family == other.figure.family and not same_value(stated, other)
        if (retimed and not source) or (rival and sum(word in said for word in _around(other)) >= enough):
            message = f"Where you wrote “{stated.text}”, the source has “{other.figure.text}”: “{other.text}”"
            return Fault(Kind.NEIGHBOUR if source else Kind.FIGURE, message)
    return None


def echoed(stated: Figure, text: str, cited: Sequence[Source], answer: str, foreign: bool) -> Fault | None:
    """A figure that only the asker gave may describe their case, but may not pass for the policy's."""
    before, after = clause_around(text, stated.start, stated.end)
    if denies(before + after) or stated.family in ("", "code", "year's number"):
        return None
    alike = [each for each in cited if each.figure.family == stated.family and each.figure.end]
    hidden = bool(alike) and not any(same_value(x, each) for x in read_figures(answer, foreign) for each in alike)
    opening, alone = words(before), len(read_figures(text, foreign)) == 1
    verb = [word for word in opening if word not in _BETWEEN][-1:] or (["yes"] if not words(after) else [])
    if stated.number and any(x.figure.band and x.figure.band.contains(stated.number.total) for x in alike):
        wrong = hidden and bool(stated.bound)
    elif _ASSERTS.intersection(verb):
        wrong = (hidden or alone) and not _SUPPOSES.intersection(opening[:1]) - {"your"}
    else:
        wrong = hidden and (alone if foreign else bool(verb) and not _SUPPOSES.intersection(opening))
    if not (wrong or isinstance(stated.value, Contact)):
        return None
    instead = f" They give “{alike[0].figure.text}”." if alike else ""
    return Fault(Kind.ECHO, f"“{stated.text}” is the asker's figure, and is not in the cited units.{instead}")


def _part(figure: Figure, text: str) -> str:
    """The words that are about one figure: up to the last break before each of the figures beside it."""
    cuts = _cuts(text)
    place = bisect_right(cuts, figure.start)
    start, end = max(cuts[place - 1], figure.start - REACH), min(cuts[place], figure.end + REACH)
    return f"{text[start : figure.start]} {text[figure.end : end]}"


@lru_cache(maxsize=1024)
def _cuts(text: str) -> list[int]:
    starts, figures = [0, *(start for start, _ in clauses(text))], read_figures(text) * ("respectively" not in text)
    breaks = [(one.end, starts[bisect_right(starts, two.start) - 1]) for one, two in pairwise(figures)]
    return [0, *(cut for end, cut in breaks if cut >= end), len(text) + 1]


def _around(source: Source) -> list[str]:
    """The subject of a figure's part of its text, and what it counts. A contact's owner may be named above it."""
    figure, unit = source.figure, source.unit
    above = [*lead_in(unit), *unit.block.path[-1:]] if unit and isinstance(figure.value, Contact) else []
    above += [unit.row_label or "", unit.column_label or ""] if unit and source.in_cell else []
    counted = [f"of {figure.noun}"] if figure.noun else []
    names = [*subject_stems(" ".join(above))] * 2  # A label says more than a word nearby.
    return [*subject_stems(_part(figure, source.text)), *names, *counted]


def _rivals(cell: Evidence, seen: Sequence[Evidence]) -> Iterator[Rival]:
    table, row, column = cell.block.table, cell.row, cell.column
    assert table and row and column is not None
    headers, naming = column_labels(cell), table.naming_columns or [0]
    kinds = table.kinds or ["number"] * table.width
    for other, text in enumerate(row.cells):
        if other != column and kinds[other] == kinds[column] and (other in naming) == (column in naming):
            yield Rival(text, (headers[column],), (headers[other],))
    telling = [c for c, kind in enumerate(kinds) if c != column and (c in naming or kind == "text")]
    for each in table.data_rows():
        if 0 < abs(each.number - row.number) <= NEAR_ROWS:
            pairs = [(" ".join(row.sections), " ".join(each.sections))]
            pairs += [(row.cells[c], each.cells[c]) for c in telling]
            if pairs := [pair for pair in pairs if pair[0] != pair[1] and max(map(len, pair)) <= LONGEST_LABEL]:
                yield Rival(each.cells[column], *zip(*pairs, strict=True))
    for unit in seen:
        twin = unit.row and unit.block is not cell.block and len(unit.row.cells) == len(row.cells)
        if twin and unit.row and unit.cell(column).row_label == cell.row_label and column_labels(unit) == headers:
            own, title = ((x.block.table and x.block.table.caption) or x.section for x in (cell, unit))
            yield Rival(unit.row.cells[column], (own,), (title,))


def _is_in_force(rival: Rival, today: date) -> bool:
    """Whether a row that differs only by its date has taken the cited row's place."""
    own, other = (parse_value(" ".join(labels)) for labels in (rival.own, rival.labels))
    return isinstance(own, DateSpan) and isinstance(other, DateSpan) and own.first < other.first <= today


def _lead(wording: Wording, rival: Rival, shared: Sequence[str], least: float) -> int:
    """1 where the rival's labels fit clearly better, -1 where the cited ones have a word of their own, else 0."""
    mine, my_share = _said(wording, rival.own, rival.labels)
    theirs, their_share = _said(wording, rival.labels, rival.own)
    fits = [wording.fit(label) for label in shared if label not in rival.own]
    explained = {place for fit in fits if fit.coverage >= WITHIN or fit is fits[0] for place in fit.said}
    explained -= {place for place in explained if isinstance(wording.terms[place].value, Interval)}
    for_own = {place for place in mine.keys() - explained if mine[place] > theirs.get(place, 0)}
    for_other = {x for x in theirs.keys() - explained if theirs[x] > mine.get(x, 0) and theirs[x] >= least}
    if for_own:
        return 1 if their_share == 1 and len(for_other) > len(for_own) * (1 if my_share < 1 else 3) else -1
    if for_other or not mine or mine != theirs:
        return int(bool(for_other) and their_share >= 0.5)
    own, other = (parse_value(labels[-1]) for labels in (rival.own, rival.labels))
    if isinstance(own, Interval) and isinstance(other, Interval):  # "Over 2" and "Over 5" both hold 7.
        return 1 if (other.low or 0) > (own.low or 0) else -1
    # "Clerk" is not "Senior Clerk".
    return int(wording.fit(rival.labels[-1]).coverage == 1 > wording.fit(rival.own[-1]).coverage)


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
