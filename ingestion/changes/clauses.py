"""Changes to the text, sentence by sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ingestion.changes.matching import ALIKE_ELSEWHERE, ALIKE_IN_PLACE, Matching
from ingestion.changes.wording import comparable, difference, located, short, unnumbered
from ingestion.structure.markers import CLAUSE
from rag.documents import Document
from rag.text.sentences import sentences

FIELD = re.compile(r"(.{1,40}?)(?::| [–—-]) ")


@dataclass(frozen=True)
class _Sentence:
    path: tuple[str, ...]
    """Its headings, without their numbers."""
    subject: str
    """Its clause number, or whose contact details it is among."""
    text: str

    @property
    def heading(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def place(self) -> tuple[str, str]:
        return comparable(self.heading), "" if CLAUSE.match(self.subject) else self.subject

    @property
    def words(self) -> str:
        return comparable(self.text)


def clause_changes(old: Document, new: Document) -> Iterator[str]:
    matching = Matching(list(_sentences(old)), list(_sentences(new)))
    old_headings, new_headings = ({sentence.heading for sentence in side} for side in (matching.old, matching.new))
    # From the strictest: two sections may share a sentence, or a heading, and differ in a figure.
    matching.by_key(lambda sentence: (sentence.path, sentence.place, sentence.words))
    edited = matching.by_likeness(lambda s: s.words, ALIKE_IN_PLACE, within=lambda s: (s.path, s.place))
    matching.by_key(lambda sentence: (sentence.place, sentence.words))
    moved = matching.by_key(lambda sentence: sentence.words)
    edited += matching.by_likeness(lambda s: s.words, ALIKE_IN_PLACE, within=lambda s: s.place)
    edited += matching.by_likeness(lambda s: s.words, ALIKE_ELSEWHERE)
    for before, after in edited:
        if before.words != after.words:
            field = FIELD.match(after.text)
            name = field[1] if field and before.text.startswith(field[0]) else ""
            yield located([after.heading, after.subject, name], difference(before.text, after.text))
    for before, after in moved:
        if (
            before.heading
            and after.heading
            and before.heading not in new_headings
            and after.heading not in old_headings
        ):
            yield f"Heading: {short(before.heading)} → {short(after.heading)}"
        elif before.heading != after.heading:
            yield located([after.heading], f"“{short(after.text)}” moved here from {before.heading or 'the opening'}")
    for verb, side in (("added", matching.new), ("removed", matching.old)):
        for sentence in side:
            yield located([sentence.heading, sentence.subject], f"{verb} “{short(sentence.text)}”")


def _sentences(document: Document) -> Iterator[_Sentence]:
    for block, after in zip(document.blocks, [*document.blocks[1:], None], strict=True):
        heads_a_section = block.type == "heading" and after is not None and len(after.path) > len(block.path)
        if block.table or heads_a_section:
            continue
        path, lines = tuple(map(unnumbered, block.path)), block.text.split("\n")
        for number, line in enumerate(lines):
            clause = CLAUSE.match(line.strip())
            subject = lines[0] if block.type == "contact" and number else clause["number"] if clause else ""
            yield from (_Sentence(path, subject, text) for text in sentences(unnumbered(line)))
