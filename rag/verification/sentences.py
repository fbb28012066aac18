"""Binds a value to a sentence: no other figure of its kind may stand nearer to what the statement is about."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rag.text.values import Contact
from rag.text.words import WORD, stem, stems
from rag.verification.agreement import setting
from rag.verification.evidence import Sentence, Source, cell_figures
from rag.verification.figures import Figure, is_idiom
from rag.verification.wording import has_name, is_in, names_in, subjects

SYNONYM = 0.5
SAME_PASSAGE_LEAD, OTHER_PASSAGE_LEAD = 1.0, 2.5
"""How many more of the statement's words must stand by another figure for that one to be the figure meant."""
CLAUSE_LEAD = 0.2
"""The same within one sentence, as a share of each clause's own words."""


@dataclass(frozen=True)
class _Rival:
    figure: Figure
    context: str
    source: Source
    sentence: Sentence | None = None


def is_misplaced(
    claimed: Figure,
    figure: Figure,
    sentence: Sentence,
    about: str,
    sources: Sequence[Source],
    stated: Collection[Figure],
) -> bool:
    """Whether `claimed`, in a statement, has taken the sentence's `figure` for another.

    `about` is what the statement and the question say of it; `stated` are all the sources' figures in the statement.
    """
    for rival in _rivals(figure, sources):
        if rival.sentence is sentence:
            if _sits_like(claimed, rival.figure, figure) or _fits_clause_better(rival.figure, figure, about):
                return True
        elif rival.figure not in stated and (
            _fits_better(rival, sentence, about) or _is_the_item_named(rival, sentence, claimed)
        ):
            return True
    return False


def _rivals(figure: Figure, sources: Sequence[Source]) -> Iterator[_Rival]:
    def competes(other: Figure) -> bool:
        return other.kind == figure.kind and other.value != figure.value and not is_idiom(other)

    for source in sources:
        for sentence in source.sentences:
            for other in filter(competes, sentence.figures):
                yield _Rival(other, sentence.context, source, sentence)
        for cell in source.cells:
            for other in filter(competes, cell_figures(cell)):
                labels = [*cell.sheet.labels_of(cell.row), *cell.column_name, *cell.sheet.scope[:1]]
                yield _Rival(other, "\n".join(label.text for label in labels), source)


def _credit(words: frozenset[str], other: frozenset[str], about: str) -> float:
    """For the words that the other lacks. A word that the other has as it is earns nothing as a synonym."""
    exact = set(stems(about))
    spare = " ".join(word for word in WORD.findall(about) if stem(word) not in other)
    return sum(1 if word in exact else SYNONYM * is_in(word, spare) for word in words - other)


def _sits_like(claimed: Figure, rival: Figure, figure: Figure) -> bool:
    """Within one clause, only what touches them tells two figures apart: "9 hours a month for at least 75 hours"."""
    first, second = sorted((figure, rival), key=lambda each: each.start)
    in_one_clause = first.end + len(first.after) >= second.end
    return in_one_clause and len(setting(claimed) & setting(rival)) > len(setting(claimed) & setting(figure))


def _fits_clause_better(rival: Figure, figure: Figure, about: str) -> bool:
    """By shares, since the first clause also holds what is true of both: "Staff get 5 days in May, 2 in June"."""
    first, second = sorted((figure, rival), key=lambda each: each.start)
    shares_subject = subjects(first.after) and not subjects(second.before)
    mine, theirs = (subjects(each.after if shares_subject else each.clause) for each in (figure, rival))
    # A letter may start a range, as in "grade E and above", so its absence from the statement proves nothing.
    if theirs <= mine or (figure is second and all(len(word) == 1 for word in mine - theirs)):
        return False
    own_share = _credit(mine, theirs, about) / max(len(mine - theirs), 1)
    return _credit(theirs, mine, about) / len(theirs - mine) - own_share >= CLAUSE_LEAD


def _is_the_item_named(rival: _Rival, sentence: Sentence, claimed: Figure) -> bool:
    """Within one list, a name settles which item is meant."""
    if not (rival.sentence and sentence.lead and rival.sentence.lead == sentence.lead):
        return False
    own = f"{sentence.source.heading}\n{sentence.context}"
    names = [name for name in names_in(claimed.clause, opening=True) if name in rival.sentence.text]
    return any(not has_name(name, own) for name in names)


def _fits_better(rival: _Rival, sentence: Sentence, about: str) -> bool:
    mine, theirs = subjects(sentence.context), subjects(rival.context)
    if rival.source is not sentence.source:
        mine, theirs = mine | subjects(sentence.source.heading), theirs | subjects(rival.source.heading)
    is_near = rival.source is sentence.source or isinstance(rival.figure.value, Contact)
    lead = _credit(theirs, mine, about) - _credit(mine, theirs, about)
    return lead >= (SAME_PASSAGE_LEAD if is_near else OTHER_PASSAGE_LEAD)
