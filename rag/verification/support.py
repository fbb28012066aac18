"""Checks of a statement's words: its quotations, its names, its sense, and that its source says as much."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import partial_ratio

from rag.answering.replies import Claim
from rag.answers import Question
from rag.retrieval.kinds import CONTACT_SHAPES, classify, shapes_in
from rag.tables.sheets import Fact
from rag.text.words import WORD, fold, stem, stems
from rag.verification.binding import Binding, Statement
from rag.verification.evidence import Sentence, Source
from rag.verification.inputs import is_named_as_input
from rag.verification.verdict import Fault, Unsupported
from rag.verification.wording import contradicts, has_name, is_in, is_negative, names_in, subjects

QUOTE_LIKENESS = 90
"""Out of 100. A model mends spacing and typing as it copies."""
NEW_WORDS, NEW_SHARE = 2, 0.5
"""A statement may have this many words that are in neither its sources nor the question, or this share."""

_QUOTED = re.compile(r'["“]([^"“”]{3,})["”]')
# What the value parser does not take for a contact, and a reader does: "help.example.org", "#payroll", "@ann".
_LOOSE_ADDRESS = re.compile(r"(?<![\w@./-])(?:[#@][a-z][\w-]+|(?:[\w-]{2,}\.)+[a-z]{2,}\b(?![@\w.-]*@)(?:/[\w/-]*\w)?)")
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?|\n")
_WHO = re.compile(r"(?i)\bwho(?:m|se|s)?\b|\bname\b")
_FRAMING = frozenset(
    stem(word)
    for word in """able according additionally allow amount applies available based cover currently document either
    eligible employee entitled falls following generally include instead limit listed make maximum meaning minimum
    offer permitted policy provide reach receive require specifically staff states take total typically use""".split()  # noqa: SIM905
)


def quoted_source(claim: Claim, sources: Sequence[Source]) -> Source:
    """The passage that holds a claim's quotation, which a model sometimes misnumbers."""
    named = sources[claim.passage - 1 : claim.passage] if claim.passage > 0 else []
    for source in (*named, *sources) if claim.quote.strip() else named:
        if _holds(source, claim.quote):
            return source
    raise Unsupported(Fault.QUOTE, claim.quote)


def _holds(source: Source, quote: str) -> bool:
    """A row may be quoted in part, or beside its header."""
    if source.rows and set(stems(quote)) <= set(stems(source.text)):
        return True
    text = _plain(source.text)
    return all(partial_ratio(part, text) >= QUOTE_LIKENESS for part in map(_plain, _ELLIPSIS.split(quote)) if part)


def _plain(text: str) -> str:
    return " ".join(map(fold, WORD.findall(text)))


def supporting_place(statement: Statement, question: Question) -> list[Binding]:
    """For a statement with no value in it, the sentence or cell that shares most with it and with its quotation."""
    source, words, quoted = statement.source, subjects(statement.text), subjects(statement.quote)

    def shared(place: Sentence | Fact) -> float:
        text = place.text if isinstance(place, Sentence) else place.raw
        found = sum(is_in(word, text) for word in words) + len(quoted & subjects(text))
        return found and found + sum(is_in(word, text) for word in subjects(question.text)) / 4

    places: list[Sentence | Fact] = [*source.sentences, *source.cells]
    best = max(places, key=shared, default=None)
    return [Binding(best)] if best and shared(best) and not statement.text.endswith(":") else []


def check_words(statement: Statement, own: Sequence[Sentence], shown: Sequence[Source], question: Question) -> None:
    """`own` are the sentences that it rests on."""
    asked = f"{question.text}\n{question.background}"
    for quoted in _QUOTED.findall(statement.text):
        if not any(_plain(quoted) in _plain(text) for text in (statement.source.text, asked)):
            raise Unsupported(Fault.QUOTE, quoted)
    for address in _LOOSE_ADDRESS.findall(statement.text):
        if not any(address.lower() in source.text.lower() for source in shown):
            raise Unsupported(Fault.ABSENT, address)
    for name in names_in(statement.text, opening=bool(_WHO.search(question.text))):
        # One word of the asker's is seldom a person, and often a place or a team that the documents call otherwise.
        is_input = has_name(name, asked) and (" " not in name or is_named_as_input(name, statement))
        if not is_input and not any(_names(source, name, "" if has_name(name, asked) else asked) for source in shown):
            raise Unsupported(Fault.NAME, name)
    said = statement.meaning(question)
    lead = statement.lead if statement.lead.strip().endswith(":") else ""
    if own and all(contradicts(f"{lead} {said}", f"{each.lead} {each.text}", each.context) for each in own):
        raise Unsupported(Fault.NEGATION, statement.text)
    words = subjects(statement.text) - _FRAMING
    new = [word for word in words if not is_in(word, statement.source.text) and not is_in(word, asked)]
    if len(new) > max(NEW_WORDS, NEW_SHARE * len(words)):
        raise Unsupported(Fault.WORDING, statement.text)


def check_contact_given(statements: Sequence[Statement], question: Question) -> None:
    """Asked for a phone or an email, an answer from a passage that has some must give one, or say that it cannot."""
    kind, shapes = classify(question.text)
    text = "\n".join(statement.text for statement in statements)
    if kind != "contact" or shapes == CONTACT_SHAPES or shapes & shapes_in(text) or is_negative(text):
        return
    if any(shapes & shapes_in(statement.source.passage.text) for statement in statements):
        raise Unsupported(Fault.OFF_QUESTION, text)


def _names(source: Source, name: str, asked: str) -> bool:
    """A name's words must share a line, or one person's first name could be joined to another's last."""
    around = f"{source.heading}\n{asked}"
    if source.rows:
        around += "\n" + " ".join(label.text for label in source.rows[0][0].column_labels)
    return has_name(name, f"{source.text}\n{asked}") and any(
        has_name(name, f"{around}\n{line}") for line in source.passage.text.split("\n")
    )
