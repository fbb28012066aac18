"""Whether a claim took the figure next to the right one: another cell, another's contact, or the asker's guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from rag.evidence import Evidence
from rag.tables.match import LIKELY, WITHIN, Wording
from rag.tables.terms import read_terms
from rag.text.values import Contact, Interval, parse_value
from rag.text.words import subject_stems, word_set
from rag.verification.agreement import same_value
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Origin, Source, column_labels
from rag.verification.wording import clause_around, clauses, denies, words

NEAR_ROWS = 60
LONGEST_LABEL = 200
"""A longer cell is a description, which names nothing."""
_NAMES = re.compile(r" / |[()]")
"""Between the names of a label that has several."""
_ASSERTS = word_set("yes is are be get gets receive receives pays paid entitled allows allowed gives covers set capped")
_BETWEEN = word_set("a an the up to on at indeed exactly about full")
_SUPPOSES = word_set("if since as because with given when once for at after from on by in your assuming whether")


@dataclass(frozen=True)
class Rival:
    value: str
    own: tuple[str, ...]
    """The cited place's labels, where they differ."""
    labels: tuple[str, ...]


def words_about(stated: Figure, text: str, figures: Sequence[Figure]) -> list[str]:
    """The part of a claim that is about one figure, and then all of it, without the figure."""
    blank = text[: stated.start] + " " * len(stated.text) + text[stated.end :]
    alike = [figure for figure in figures if figure.family == stated.family]
    starts = [start for start, _ in clauses(text)]
    cuts = [max((s for s in starts if one.end <= s <= two.start), default=0) for one, two in pairwise(alike)]
    start = max((cut for cut in cuts if cut <= stated.start), default=0)
    end = min((cut for cut in cuts if cut > stated.start), default=len(text))
    return [blank] if "respectively" in text else list(dict.fromkeys([blank[start:end], blank]))


def misplaced_cell(
    stated: Sequence[Figure], cell: Evidence, about: Sequence[str], question: str, answer: str, seen: Sequence[Evidence]
) -> Fault | None:
    """The claim's own words decide. Where they name neither cell, the question's do.

    `stated` is the cell's figure, and then any that it is computed with.
    """
    wordings, asked = [Wording(text) for text in about], Wording(question)
    assert cell.row and cell.column is not None
    worded = [text for text in cell.row.cells if any(map(str.isalpha, text))]
    shared = [
        " ".join(filter(str.isalpha, words(cell.text))),
        column_labels(cell)[cell.column],
        *cell.row.sections,
        *worded,
    ]
    for rival in _rivals(cell, seen):
        figures = read_figures(rival.value)
        unlike = figures and (stated[0].family == "%") != any(each.family == "%" for each in figures)
        if unlike or any(same_value(one, Source(two, Origin.CITED)) for one in stated for two in figures):
            continue
        lead = next(filter(None, (_lead(wording, rival, shared, 0.5) for wording in wordings)), 0)
        if not lead and not (rival.value and rival.value in answer):
            lead = _lead(asked, rival, shared, LIKELY)
        if lead > 0:
            own, other = (", ".join(filter(None, labels))[:LONGEST_LABEL] for labels in (rival.own, rival.labels))
            return Fault(
                Kind.NEIGHBOUR,
                f"“{stated[0].text}” is the cell for “{own}”, but the words fit “{other}”, which has "
                f"“{rival.value or 'nothing'}”. Use the right cell, and name its row and column as the table does.",
            )
    return None


def misplaced_in_prose(stated: Figure, source: Source, about: Sequence[str], nearby: Sequence[Source]) -> Fault | None:
    """Only where the claim has none of the words that set its figure apart, and has those of another like it."""
    own, claimed = _words_of(source), subject_stems(about[0])
    needed = 1 if isinstance(stated.value, Contact) else 2
    for other in nearby:
        if not (other.figure.family == source.figure.family != "" and other.figure.end) or same_value(stated, other):
            continue
        theirs = _words_of(other) - subject_stems(source.labels[-1])
        fitting = claimed & (theirs - own)
        if len(fitting) >= max(needed, len(theirs - own) / 3) and not subject_stems(about[-1]) & (own - theirs):
            message = (
                f"“{stated.text}” belongs to something else. Your words fit “{other.figure.text}” in “{other.text}”."
            )
            return Fault(Kind.NEIGHBOUR, message)
    return None


def echoed(stated: Figure, text: str, cited: Sequence[Source], answer: str, foreign: bool) -> Fault | None:
    """A figure that only the asker gave may describe their case, but may not pass for the policy's."""
    before, after = clause_around(text, stated.start, stated.end)
    if denies(before + after) or stated.family in ("", "code", "year's number"):
        return None
    alike = [each for each in cited if each.figure.family == stated.family and each.figure.end]
    if stated.number and any(each.figure.band and each.figure.band.contains(stated.number.total) for each in alike):
        return None
    given = read_figures(answer, foreign)
    hidden = bool(alike) and not any(same_value(figure, each) for figure in given for each in alike)
    opening = words(before)
    verb = [word for word in opening if word not in _BETWEEN][-1:]
    alone = not verb and not words(after)
    asserted = (alone and words(text)[0] == "yes") or bool(_ASSERTS.intersection(verb))
    if foreign:
        wrong = hidden and len(read_figures(text, foreign)) == 1
    elif asserted:
        wrong = not _SUPPOSES.intersection(opening[:1]) - {"your"} and (
            hidden or not alike or alone or len(read_figures(text)) == 1
        )
    else:
        wrong = hidden and bool(verb) and not _SUPPOSES.intersection(opening)
    if not (wrong or isinstance(stated.value, Contact)):
        return None
    instead = f" They give “{alike[0].figure.text}”." if alike else ""
    return Fault(Kind.ECHO, f"“{stated.text}” is the asker's figure, and is not in the cited units.{instead}")


def _words_of(source: Source) -> frozenset[str]:
    return subject_stems(words_about(source.figure, source.text, read_figures(source.text))[0])


def _rivals(cell: Evidence, seen: Sequence[Evidence]) -> Iterator[Rival]:
    table, row, column = cell.block.table, cell.row, cell.column
    assert table and row and column is not None
    headers, naming = column_labels(cell), table.naming_columns or [0]
    kinds: Sequence[str] = table.kinds or [type(parse_value(text)).__name__ for text in row.cells]
    for other, text in enumerate(row.cells):
        if other != column and kinds[other] == kinds[column] and (other in naming) == (column in naming):
            yield Rival(text, (headers[column],), (headers[other],))
    telling = [c for c, kind in enumerate(kinds) if c != column and (c in naming or kind.lower() == "text")]
    for each in table.data_rows():
        if 0 < abs(each.number - row.number) <= NEAR_ROWS:
            pairs = [
                (" ".join(row.sections), " ".join(each.sections)),
                *((row.cells[c], each.cells[c]) for c in telling),
            ]
            if pairs := [pair for pair in pairs if pair[0] != pair[1] and max(map(len, pair)) <= LONGEST_LABEL]:
                yield Rival(each.cells[column], *zip(*pairs, strict=True))
    for unit in seen:
        twin = unit.row and unit.block is not cell.block and len(unit.row.cells) == len(row.cells)
        if twin and unit.row and unit.cell(column).row_label == cell.row_label and column_labels(unit) == headers:
            yield Rival(unit.row.cells[column], (_title(cell),), (_title(unit),))


def _title(unit: Evidence) -> str:
    table = unit.block.table
    return " ".join([*unit.block.path[-1:], table.caption, *table.context]) if table else ""


def _lead(wording: Wording, rival: Rival, shared: Sequence[str], enough: float) -> int:
    """1 where the rival's labels fit clearly better, -1 where the cited ones have a word of their own, else 0."""
    mine, my_share = _said(wording, rival.own, rival.labels)
    theirs, their_share = _said(wording, rival.labels, rival.own)
    fits = [wording.fit(label) for label in shared if label not in rival.own]
    explained = {place for fit in fits if fit.coverage >= WITHIN or fit is fits[0] for place in fit.said}
    for_own = {place for place in mine if mine[place] > theirs.get(place, 0)}
    for_other = {
        place for place in theirs if theirs[place] > mine.get(place, 0) and theirs[place] >= LIKELY
    } - explained
    if for_own - explained:
        return 1 if their_share == 1 > my_share and len(for_other) > len(for_own - explained) else -1
    if for_other:
        return int(their_share >= enough)
    if mine and mine == theirs:
        lows = [_lower_bound(labels[-1]) for labels in (rival.own, rival.labels)]
        if lows[0] is not None and lows[1] is not None:  # "Over 2" and "Over 5" both hold 7.
            return 1 if lows[1] > lows[0] else -1
        # "Clerk" is not "Senior Clerk".
        return int(wording.fit(rival.labels[-1]).coverage == 1 > wording.fit(rival.own[-1]).coverage)
    return -1 if for_own else 0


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


def _lower_bound(label: str) -> Decimal | None:
    band = parse_value(label)
    return band.low if isinstance(band, Interval) and band.high is None else None
