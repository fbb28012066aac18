"""The keyless answer to one part of a question, from prose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rag.answering.candidates import Candidate, rank_clauses
from rag.answering.confidence import ANSWER_FROM, confidence
from rag.answering.quoting import Quotation, joined, quote
from rag.answering.refusal import missing, subject
from rag.answers import Answer, Citation, Passage
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.retrieval.asks import Ask

OCR_NOTE = "This was read from a scan: check any figure against the page."


@dataclass(frozen=True)
class Reading:
    """What the prose has to offer."""

    ask: Ask
    ranked: Sequence[Candidate]
    confidence: float
    lacking: str | None
    """Why it is no answer, worded to follow "I found"."""


def read_prose(ask: Ask, passages: Sequence[Passage], cross_encoder: CrossEncoder) -> Reading:
    ranked = rank_clauses(ask, passages, cross_encoder)
    if lacking := missing(ask, ranked[0] if ranked else None):
        return Reading(ask, ranked, 0.0, lacking)
    likelihood = confidence(ask, ranked)
    return Reading(ask, ranked, likelihood, None if likelihood >= ANSWER_FROM else subject(ask, ranked[0]))


async def quoted_answer(reading: Reading, view: LibraryView, room: int) -> Answer:
    quotations = quote(reading.ask, reading.ranked, room)
    citations = [await _citation(quotation, view) for quotation in quotations]
    return Answer(
        status="answered",
        text=joined(quotations),
        notes=[OCR_NOTE] if any(citation.ocr for citation in citations) else [],
        confidence=reading.confidence,
        citations=citations,
    )


async def _citation(quotation: Quotation, view: LibraryView) -> Citation:
    """The page is that of the clause's own block, since a passage may run over pages."""
    passage, chunk = quotation.passage, quotation.passage.chunk
    content = await view.content(passage.version_id)
    blocks = content.document.blocks
    near = (*blocks[slice(*chunk.blocks)], *blocks[max(0, chunk.blocks[0] - 10) : chunk.blocks[1] + 10])
    block = next((block for block in near if quotation.core in " ".join(block.text.split())), None)
    return Citation(
        document=passage.document,
        version_id=passage.version_id,
        page=block.page if block and not block.table else chunk.page,
        section=" > ".join(chunk.path),
        quote=quotation.core,
        ocr=block.ocr if block else chunk.ocr,
    )
