"""A stated rate times the asker's quantity."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rag.answers import Answer, Citation, Passage, Proposal
from rag.tables.english import RATE_WORDS, Cue
from rag.tables.matcher import merge
from rag.tables.prose import coverage, said_by, sentences
from rag.tables.query import Query
from rag.tables.sheets import Fact
from rag.tables.wording import COINS, amount, clip, multiplied
from rag.text.values import Found, Number, find_values, unit_named
from rag.text.words import stem

SEARCHED_PASSAGES = 5
RANK_COST = 0.04
LEAST_COVERAGE = 0.3
AROUND_CREDIT = 0.6
LONGEST_QUOTE = 380

_EACH = r"(?:\b(?:per|for (?:each|every)|each|every|an?)\s+|/\s?)"
_PER = rf"{_EACH}(?:(?:full|completed?|calendar|working|business) )?([a-z]+)"
_RATE = re.compile(rf"{_PER}|\b({'|'.join(RATE_WORDS)})\b", re.IGNORECASE)
_RATE_AFTER = re.compile(rf"\)?\s?(?:[a-z]+ ){{0,2}}?{_PER}", re.IGNORECASE)
_CAP = re.compile(r"\b(?:up to|max(?:imum)?|cap(?:ped)?|exceed|first|thereafter)\b", re.IGNORECASE)


def rate_unit(word: str) -> str:
    """The stem of what a rate is paid for: "hour" for both "hourly" and "hrs"."""
    return stem(RATE_WORDS.get(word.lower()) or unit_named(word) or word)


def rate_units(fact: Fact) -> set[str]:
    """What a cell is a rate for, going by the nearest text that says."""
    own = " ; ".join([fact.raw, *(label.text for label in fact.labels)])
    own += " per night" * bool(re.search(r"(?i)\b(?:lodging|hotel|accommodation)\b", own))
    for text in (own, *(label.text for label in fact.sheet.scope)):
        if units := {rate_unit(match[1] or match[2]) for match in _RATE.finditer(text)}:
            return units
    return set()


@dataclass(frozen=True)
class _Stated:
    passage: Passage
    sentence: str
    rate: Found
    per: str
    quantity: Number
    coverage: float


def propose_from_prose(query: Query, passages: Sequence[Passage]) -> Proposal | None:
    """For a rate in a sentence, such as "45p per mile"."""
    if not query.says(r"how much|how many|total|what (?:can|do|will|would|am) (?:i|we)|what(?:'?s| is) (?:that|my)"):
        return None
    stated = [
        (found.coverage - RANK_COST * rank, found)
        for rank, passage in enumerate(passages[:SEARCHED_PASSAGES])
        if passage.chunk.type != "table"
        for found in _stated_rates(query, passage)
    ]
    if not stated:
        return None
    score, best = max(stated, key=lambda pair: pair[0])
    if score < LEAST_COVERAGE:
        return None
    rate = best.rate.value
    assert isinstance(rate, Number)
    result = multiplied(rate, best.quantity)
    step = f"{amount(best.quantity.total, best.quantity)} × {amount(rate.total, rate)} per {best.per}"
    chunk, quote = best.passage.chunk, clip(best.sentence, LONGEST_QUOTE)
    citation = Citation(
        document=best.passage.document,
        version_id=best.passage.version_id,
        page=chunk.page,
        section=" > ".join(chunk.path),
        quote=quote,
        ocr=chunk.ocr,
    )
    answer = Answer(
        status="answered",
        text=f"{result} ({step}). “{quote}”",
        working=[f"{step} = {result}"],
        notes=["The quoted rule has a limit or tiers, which this figure does not apply."] if _CAP.search(quote) else [],
        citations=[citation],
        confidence=min(0.85, 0.4 + score / 2),
    )
    return Proposal(answer=answer, strength=min(0.95, 0.62 + score / 2))


def _stated_rates(query: Query, passage: Passage) -> Iterator[_Stated]:
    quantities = {unit: (index, number) for index, number, unit in query.quantities()}
    for sentence in sentences(passage.text) if quantities else ():
        values = find_values(sentence, intervals=False)
        for found in values:
            per = _RATE_AFTER.match(sentence, found.end)
            if not per or not isinstance(found.value, Number) or not (found.value.currency or found.value.unit):
                continue
            index, quantity = quantities.get(rate_unit(per[1]), (0, None))
            if found.value.unit and found.value.unit not in COINS and not query.meaning(stem(found.value.unit)):
                continue  # "Miles a year" is no answer to a question about days.
            # A sentence that has the asker's own quantity answers it as it stands.
            if quantity and found.value.unit != "%" and quantity not in [other.value for other in values]:
                yield _Stated(passage, sentence, found, per[1], quantity, _coverage(query, index, sentence, passage))


def _coverage(query: Query, quantity: int, sentence: str, passage: Passage) -> float:
    around = {index: AROUND_CREDIT * share for index, share in said_by(query, passage.text).items()}
    used = dict.fromkeys([quantity, *query.cued(Cue.SUM)], 1.0)
    credit = merge([around, used, said_by(query, f"{passage.chunk.heading} {sentence}")])
    return coverage({index: query.terms[index].weight for index in query.asked}, credit)
