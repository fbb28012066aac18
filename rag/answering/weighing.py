"""Choose between a table plan and a quotation."""

from __future__ import annotations

from collections.abc import Sequence

from rag.answering.candidates import Reading
from rag.answers import Passage, Proposal

STANDS_ALONE, BEATS_PROSE = 0.5, 0.8
NEAR_THE_TOP = 0.12
LAG_COST = 2.0
"""What a plan's strength loses for each point that its table is behind the best passage."""
FAIR_QUOTATION, SURE_QUOTATION = 0.6, 0.75
LIKELY_PLAN = 0.7
"""A plan this strong may leave an ordinary word unexplained, though not a name."""
TELLING = 0.5


def needs_no_prose(proposal: Proposal, ranked: Sequence[Passage]) -> bool:
    """A table's refusal or question back is final only where search also puts that table first."""
    is_final = proposal.answer.status == "answered" or _lag(proposal, ranked) == 0
    return proposal.strength >= BEATS_PROSE and is_final


def beats(proposal: Proposal, reading: Reading, ranked: Sequence[Passage]) -> bool:
    """A plan that explains only some of the question needs search to agree that its table is the place."""
    if proposal.strength >= BEATS_PROSE:
        return reading.confidence < SURE_QUOTATION
    if proposal.strength < STANDS_ALONE or (
        proposal.answer.status != "not_found" and _lacks_the_subject(proposal, reading)
    ):
        return False
    if proposal.answer.status != "answered" and reading.confidence >= FAIR_QUOTATION:
        return False
    lag = _lag(proposal, ranked)
    if reading.lacking or _is_rate_from_prose(proposal):
        return lag <= NEAR_THE_TOP
    return proposal.strength - LAG_COST * lag >= reading.confidence


def _lag(proposal: Proposal, ranked: Sequence[Passage]) -> float:
    cited = {citation.version_id for citation in proposal.answer.citations}
    own = (
        passage.score
        for passage in ranked
        if (passage.chunk.type == "table" or _is_rate_from_prose(proposal))
        and (not cited or passage.version_id in cited)
    )
    return ranked[0].score - max(own, default=0.0) if ranked else 0.0


def _is_rate_from_prose(proposal: Proposal) -> bool:
    answer = proposal.answer
    return bool(answer.working) and not any(citation.row or citation.column for citation in answer.citations)


def _lacks_the_subject(proposal: Proposal, reading: Reading) -> bool:
    """Whether the cited documents never mention one of the question's telling nouns, in any form."""
    ask, cited = reading.ask, {citation.version_id for citation in proposal.answer.citations}
    nouns = [term for term in ask.terms if term.role == "subject" and term.weight >= TELLING]
    telling = [term for term in nouns if term.name or proposal.strength < LIKELY_PLAN]
    return bool(cited) and any(
        not any(ask.vocabulary.has(version, form) for version in cited for form in term.forms) for term in telling
    )
