"""The keyless answer from prose: quotations, with their citations and warnings."""

from __future__ import annotations

from collections.abc import Sequence

from rag.answering.candidates import Reading, rank_clauses
from rag.answering.confidence import ANSWER_FROM, PART_FROM, confidence
from rag.answering.draft import Quotation
from rag.answering.quoting import quote
from rag.answering.refusal import missing, unmatched
from rag.answers import Answer, Citation, Passage
from rag.encoders.base import CrossEncoder
from rag.library.view import Content, LibraryView
from rag.retrieval.asks import Ask
from rag.text.values import Number, find_values

OCR_NOTE = "This was read from a scan: check any figure against the page."
DIFFERENCE_NOTE = "These documents give different figures. Check which one applies to you."
NEARBY_BLOCKS = 10


def read_prose(ask: Ask, passages: Sequence[Passage], cross_encoder: CrossEncoder) -> Reading:
    ranked = rank_clauses(ask, passages, cross_encoder)
    if lacking := missing(ask, ranked[0] if ranked else None):
        return Reading(ask, ranked, 0.0, lacking)
    likelihood = confidence(ask, ranked)
    return Reading(
        ask,
        ranked,
        likelihood,
        None if likelihood >= (ANSWER_FROM if ask.share == 1 else PART_FROM) else unmatched(ask, ranked[0]),
    )


async def quoted_answer(readings: Sequence[Reading], view: LibraryView, room: int) -> Answer:
    versions = {candidate.passage.version_id for reading in readings for candidate in reading.ranked}
    contents = {version: await view.content(version) for version in versions}
    draft = quote(readings, room, lambda version: _label(contents[version]))
    citations = [_citation(each, contents[each.core.passage.version_id]) for each in draft.quotations]
    notes = [OCR_NOTE] if any(citation.ocr for citation in citations) else []
    if _differ([quotation for quotation in draft.quotations if quotation.label]):
        notes.append(DIFFERENCE_NOTE)
    return Answer(
        status="answered",
        text=draft.text,
        notes=notes,
        confidence=min(reading.confidence for reading in readings),
        citations=citations,
    )


def _label(content: Content) -> str:
    effective, updated = content.version.effective or content.document.effective, content.document.updated
    word, day = ("effective", effective) if effective else ("updated", updated)
    if day is None:
        word, day = "uploaded", content.version.uploaded_at.date()
    return f"{content.version.name} ({word} {day.day} {day:%b %Y})"


def _differ(quotations: Sequence[Quotation]) -> bool:
    """Whether two documents give amounts of one unit, and none in common."""
    amounts: dict[str, set[Number]] = {}
    for quotation in quotations:
        values = (found.value for found in find_values(quotation.core.clause.text, intervals=False))
        numbers = {value for value in values if isinstance(value, Number) and (value.unit or value.currency)}
        amounts.setdefault(quotation.core.passage.version_id, set()).update(numbers)
    return len(amounts) > 1 and all(amounts.values()) and not set.intersection(*amounts.values())


def _citation(quotation: Quotation, content: Content) -> Citation:
    """The page is that of the clause's own block, since an expanded passage may run over pages."""
    passage, clause = quotation.core.passage, " ".join(quotation.core.clause.text.split())
    blocks, (first, end) = content.document.blocks, passage.chunk.blocks
    near = (*blocks[first:end], *blocks[max(0, first - NEARBY_BLOCKS) : end + NEARBY_BLOCKS])
    block = next((block for block in near if not block.table and clause in " ".join(block.text.split())), None)
    return Citation(
        document=passage.document,
        version_id=passage.version_id,
        page=block.page if block else passage.chunk.page,
        section=" > ".join(heading for heading in passage.chunk.path if heading != content.document.title),
        quote=clause,
        ocr=block.ocr if block else passage.chunk.ocr,
    )
