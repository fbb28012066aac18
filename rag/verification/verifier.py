"""Passes a model's answer whole, with the places that support it, or sets it aside."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rag.answering.replies import Claim
from rag.answers import Citation, Question
from rag.retrieval.clauses import MARKER, sentences
from rag.tables.sheets import Fact
from rag.tables.wording import cite
from rag.text.values import Number
from rag.verification.arithmetic import result_among
from rag.verification.binding import Binder, Binding, Statement
from rag.verification.evidence import Sentence, Source
from rag.verification.figures import Figure
from rag.verification.inputs import check_assent, is_input, is_label
from rag.verification.support import check_contact_given, check_words, quoted_source, supporting_place
from rag.verification.verdict import Fault, Unsupported


@dataclass(frozen=True)
class Support:
    citations: list[Citation]
    working: list[str]


def verify(question: Question, claims: Sequence[Claim], sources: Sequence[Source]) -> Support:
    """Raises Unsupported at the first thing that the sources do not bear out."""
    parts = list(_statements(claims, sources))
    statements = [statement for part in parts for statement in part]
    binder = Binder(question, statements, sources)
    found = {
        (statement, figure): binder.bind(figure, statement)
        for statement in statements
        for figure in statement.figures
        if not figure.only_labels
    }
    held = _held([binding for binding in found.values() if binding])
    bound = {key: binding for key, binding in found.items() if binding in held and binding}
    results = dict(_results(question, claims, parts, bound))
    places: list[Binding] = []
    for statement in statements:
        own = [binding for (owner, _), binding in bound.items() if owner is statement]
        for figure in statement.figures:
            if (statement, figure) in bound or figure in results or _is_count(figure, statement, statements):
                continue
            if not (is_label(figure, held, binder.cited, question) or is_input(figure, statement, own, question)):
                failed = found.get((statement, figure))
                raise Unsupported(failed.fault if failed and failed.fault else Fault.ABSENT, figure.text)
        own += _bound_words(binder, statement, own, held)
        if not own and not any(figure in results for figure in statement.figures):
            own = supporting_place(statement, question)
        check_words(statement, [each.place for each in own if isinstance(each.place, Sentence)], sources, question)
        places += own
    check_assent(statements, places, question)
    check_contact_given(statements, question)
    if not places:
        raise Unsupported(Fault.WORDING, statements[0].text)
    return Support(_citations([binding.place for binding in places]), list(results.values()))


def _citations(places: Sequence[Fact | Sentence]) -> list[Citation]:
    cells = list(dict.fromkeys(place for place in places if isinstance(place, Fact)))
    # A row's name is cited with its figure, and needs no citation of its own.
    rows = {(cell.sheet, cell.row) for cell in cells if not cell.sheet.columns[cell.column].names}
    cells = [cell for cell in cells if not cell.sheet.columns[cell.column].names or (cell.sheet, cell.row) not in rows]
    return list(dict.fromkeys([*cite(cells), *(p.citation for p in places if isinstance(p, Sentence))]))


def _statements(claims: Sequence[Claim], sources: Sequence[Source]) -> Iterator[list[Statement]]:
    """Each claim's sentences."""
    introduction = ""
    for claim in claims:
        source, part, earlier = quoted_source(claim, sources), [], ""
        for line in claim.statement.split("\n"):
            marker = MARKER.match(line)
            for text in sentences(line[marker.end() if marker else 0 :]):
                part.append(Statement(text, f"{introduction} {earlier}", source, claim.quote))
                introduction, earlier = (text, "") if text.endswith(":") else (introduction, "" if marker else text)
        yield part


def _held(bindings: Sequence[Binding]) -> list[Binding]:
    """Beside the cell that was asked for, an answer may give others of its table, each under its right labels."""
    answered = {each.place.sheet.schema for each in bindings if isinstance(each.place, Fact) and not each.fault}
    return [
        each
        for each in bindings
        if not each.fault
        or (each.fault is Fault.OFF_QUESTION and isinstance(each.place, Fact) and each.place.sheet.schema in answered)
    ]


def _bound_words(
    binder: Binder, statement: Statement, own: Sequence[Binding], held: Sequence[Binding]
) -> list[Binding]:
    words = list(binder.bind_words(statement, [each.place for each in own if isinstance(each.place, Fact)]))
    passed = _held([*held, *words])
    for binding in words:
        if binding.fault and binding not in passed and isinstance(binding.place, Fact):
            raise Unsupported(binding.fault, binding.place.raw)
    return [] if own else words


def _results(
    question: Question,
    claims: Sequence[Claim],
    parts: Sequence[Sequence[Statement]],
    bound: dict[tuple[Statement, Figure], Binding],
) -> Iterator[tuple[Figure, str]]:
    """Each calculation's result, which a later one may use, with its working."""
    known = [figure for _, figure in bound]
    for claim, part in zip(claims, parts, strict=True):
        if claim.calculation:
            figures = [figure for statement in part for figure in statement.figures]
            result, working = result_among(claim.calculation, figures, known, question.text)
            known.append(result)
            yield result, working


def _is_count(figure: Figure, statement: Statement, statements: Sequence[Statement]) -> bool:
    """Whether it says how many things the answer goes on to list."""
    number = figure.value
    if not isinstance(number, Number) or figure.kind != "number" or not re.match(r"(?: [\w-]+){1,4}?s\b", figure.after):
        return False
    listed = statement.text[figure.end :].partition(":")[2]
    kinds = Counter(other.kind for each in statements for other in each.figures if other.kind != "number")
    items = len(re.split(r"[;,] (?:and )?| and ", re.sub(r"\([^()]*\)", "", listed))) if listed.strip() else 0
    following = sum(statement.text in other.lead for other in statements)
    return number.total in {items, following, *kinds.values()} - {0}
