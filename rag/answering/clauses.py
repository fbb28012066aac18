"""A clause that is asked for by its number, as in "what does 4.2 say?"."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from rag.answering.excerpts import Excerpt
from rag.answering.quoting import LONGEST, Quotation, within
from rag.evidence import Evidence
from rag.library.view import Content
from rag.postprocessors.completeness import lead_in
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import units_of_block
from rag.text.words import subject_stems

DOCUMENTS = 5
_ASKED = re.compile(
    r"(?:\b(?:clause|section|paragraph|para|article|rule) |§ ?)(\d{1,3}(?:\.\d{1,3}){0,4})\b"
    r"|\bdoes (\d{1,3}(?:\.\d{1,3}){1,4}) (?:of|in|say)\b",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:(?:clause|section|article|rule) |§ ?)?(\d{1,3}(?:\.\d{1,3}){0,4})[.:)]?(?:\s|$)", re.I)
_CLAUSE_WORDS = subject_stems("clause section paragraph para article rule mean")


def numbered_clause(ask: Ask, candidates: Sequence[Candidate]) -> Quotation | None:
    """Only where the question asks nothing else, and the number stands once in the documents that it may mean."""
    if not (match := _ASKED.search(ask.text)):
        return None
    named = subject_stems(ask.text.replace(match[0], " ")) - _CLAUSE_WORDS
    contents = list({each.content.version.id: each.content for each in candidates}.values())[:DOCUMENTS]
    meant = [each for each in contents if named <= subject_stems(f"{each.document.title} {each.version.name} policy")]
    found = [units for content in meant for units in _clauses(content, match[1] or match[2])]
    if len(found) != 1:
        return None
    shown = within(found[0], LONGEST)
    return Quotation([Excerpt(shown)], {}, is_cut=len(shown) < len(found[0]))


def _clauses(content: Content, number: str) -> list[list[Evidence]]:
    blocks = range(len(content.document.blocks))
    units = [unit for block in blocks for unit in units_of_block(content, block, most_rows=LONGEST)]
    starts = [place for place, unit in enumerate(units) if _number_of(unit) == number]
    # The steps of a procedure are numbered too, but are no sections.
    starts = [place for place in starts if "." in number or not lead_in(content, units[place].block_number)]
    starts = [place for place in starts if units[place].block.type == "heading"] or starts
    clauses = [[units[n], *takewhile(partial(_is_under, units[n], number), units[n + 1 :])] for n in starts]
    return [shown for clause in clauses if (shown := clause[clause[0].block.type == "heading" :])]


def _number_of(unit: Evidence) -> str | None:
    match = _NUMBERED.match(unit.text) if unit.indent is not None and not unit.row else None
    return match[1] if match else None


def _is_under(start: Evidence, number: str, unit: Evidence) -> bool:
    if start.block.type == "heading":
        return start.block.text in unit.block.path
    other = _number_of(unit)
    is_nested = other is None or other.startswith(f"{number}.") or (unit.indent or 0) > (start.indent or 0)
    return is_nested and unit.block.type != "heading" and unit.block.path == start.block.path
