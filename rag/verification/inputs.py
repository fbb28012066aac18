"""Values that are no answer in themselves: a cell's labels, and what the asker said."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rag.answers import Question
from rag.tables.sheets import Fact
from rag.text.values import Contact, DateSpan, Interval, Number, parse_value
from rag.verification.agreement import admits, same_value
from rag.verification.binding import Binding, Statement
from rag.verification.evidence import Sentence, Source, cell_figures
from rag.verification.figures import Figure, figures_in, is_idiom
from rag.verification.verdict import Fault, Unsupported
from rag.verification.wording import is_negative

_DENIED = re.compile(r"(?i)(?:\b(?:not|no|cannot|rather than|instead of)|n['’]t)(?: [\w-]+){0,4} ?$")
_PREMISE = re.compile(r"(?i)\b(?:your|with|after|since|if|because|even|for|at|as|on|in|from|when)(?: [\w'’-]+){0,4} $")


def is_label(figure: Figure, held: Sequence[Binding], cited: Sequence[Source], question: Question) -> bool:
    """Whether it names a row, a column or a section. A grade or a year need only be in a cited passage."""
    labels = [label for each in held if isinstance(each.place, Fact) for label in each.place.labels]
    # A band such as "Over 8" often leaves its unit to be understood.
    bands = [(label.text, figure.text) for label in labels if isinstance(parse_value(label.text), Interval)]
    for sheet in {sheet for source in cited for sheet, _ in source.rows}:
        labels += [*sheet.column_labels, *(label for label in sheet.scope if label.origin in ("caption", "context"))]
    texts = [(label.text, f"{label.heading} {label.text}") for label in labels]
    texts += [*bands, *((source.heading, "") for source in cited)]
    if figure.only_labels:
        texts += [(line, line) for source in cited for line in source.passage.text.split("\n")]
        texts += [(_given(question), "")]
    years = " ".join(source.text for source in cited)
    return any(same_value(figure, found, units, years) for text, units in texts for found in figures_in(text))


def _given(question: Question) -> str:
    return f"{question.text}\n{question.background}\n{question.today.isoformat()}"


def is_input(figure: Figure, statement: Statement, own: Sequence[Binding], question: Question) -> bool:
    """The asker's value may be denied, or be the ground of an answer. It may never stand in a source's place."""
    given, before = _given(question), statement.text[: figure.start]
    if not any(same_value(figure, found, given, given) for found in figures_in(given)):
        return False
    if _DENIED.search(before):
        return True
    if isinstance(figure.value, Contact) or not (own or _PREMISE.search(before)):
        return False
    return not _displaces(figure, statement.source, own)


def is_named_as_input(name: str, statement: Statement) -> bool:
    """For a name that only the question has: "For Ann, …" and "Ann is not listed", but not "Ann is the chair"."""
    before = statement.text.partition(name.split()[0])[0]
    return is_negative(statement.text) or bool(_PREMISE.search(before))


def check_assent(statements: Sequence[Statement], places: Sequence[Binding], question: Question) -> None:
    """A bare "yes" states the question's own figures."""
    if statements[0].assents:
        for figure in figures_in(question.text):
            stands_alone = figure.kind in ("money", "%", "phone", "email", "date", "duration") and not is_idiom(figure)
            if stands_alone and _displaces(figure, statements[0].source, places):
                raise Unsupported(Fault.MISPLACED, figure.text)


def _displaces(figure: Figure, source: Source, bindings: Sequence[Binding]) -> bool:
    """Whether the source has a figure of its own in this one's place, which the answer leaves out."""
    if any(each.figure and _is_peer(figure, each.figure) for each in bindings):
        return False
    peers = [found for found in _supporting_figures(source, bindings) if _is_peer(figure, found)]
    amount = figure.value.total if isinstance(figure.value, Number) else None
    return bool(peers) and not any(
        same_value(figure, peer, "", "") or (amount is not None and admits(peer, amount)) for peer in peers
    )


def _is_peer(figure: Figure, other: Figure) -> bool:
    one, two = figure.value, other.value
    if isinstance(one, Number) and isinstance(two, Number):
        same_unit = one.unit.split(" ")[-1] == two.unit.split(" ")[-1]
        return (figure.kind == other.kind != "number" and same_unit) or {figure.kind, other.kind} == {"money", "number"}
    return figure.kind == other.kind and (not isinstance(one, DateSpan) or bool(one.day))


def _supporting_figures(source: Source, bindings: Sequence[Binding]) -> Iterator[Figure]:
    for binding in bindings:
        yield from binding.place.figures if isinstance(binding.place, Sentence) else cell_figures(binding.place)
    if not bindings:
        yield from (figure for sentence in source.sentences for figure in sentence.figures)
        yield from (figure for cell in source.cells for figure in cell_figures(cell))
