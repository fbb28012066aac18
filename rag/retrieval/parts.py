"""Split a message into the questions that it asks."""

from __future__ import annotations

import re

from rag.answers import Question
from rag.text.words import WORD, is_stop

MAX_PARTS = 4
_WH = r"what|whats|when|whens|where|wheres|which|who|whos|whom|whose|why|how|hows"
_AUXILIARY = r"is|are|am|was|were|do|does|did|can|could|will|would|should|shall|may|must"
_SUBJECT = r"i|we|you|they|it|he|she|there|the|my|our|a|an|that|this|these|those|any"
_OPENING = rf"(?:(?:by|from|to|in|on|at|for|until) )?(?:{_WH})\b|(?:{_AUXILIARY}) (?:{_SUBJECT})\b"
_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=[\w)]{2}\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!\bNo\.)\s+(?=\D)|\n+")
_JOINT = re.compile(
    rf"(?:[,;]?\s+(?:and also|and|also|plus|&|\+),?|;)\s+(?={_OPENING})|(?:, and|,? and also)\s+(?=the |my )",
    re.IGNORECASE,
)
_SECOND_THING = re.compile(r" and (?=the |my |(?:[A-Z][a-z]+ )?[A-Z][a-z]+'s )")
_ONE_SUM = re.compile(r"(?i)\b(?:between|difference|total|sum|average|combined|ratio|both|respectively|gap|change)\b")
_FILLER = re.compile(r"^(?:(?:and|also|plus|oh|btw|separately|secondly|then)\b[,:]?\s*|\d[.)]\s+)+", re.IGNORECASE)
_ASKS = re.compile(
    rf"\b(?:what|whats|how|which)\b|(?:^|[,:;–—-]\s*)(?:{_WH}|{_AUXILIARY}|list|tell|show)\b|\b(?:{_OPENING})(?<!when)(?<!who)",
    re.IGNORECASE,
)
_PREFACE = re.compile(rf"^(?!{_OPENING})(.+?)(?:[:,]|\s[-–—])\s+(?={_OPENING})", re.IGNORECASE)
# "How much?" or "If so, how many?" only sharpens the question before it.
_THEIR_DETAILS = re.compile(r"(?i)(?:what is|how do i \w+) (?:their|his|her|them|him)\b.{0,20}")
_BARE = re.compile(
    r"(?:if so,? )?(?:for |by )?(?:how (?:much|many|long|often)|when|which|why|who)(?: \w+)?\W*", re.IGNORECASE
)


def _things(text: str) -> list[str]:
    """Two things asked for in one breath, as in "the day rate and the fee for a visa", unless they make one sum."""
    joint = _SECOND_THING.search(text)
    if joint is None or _ONE_SUM.search(text) or re.search(r"(?i)\b(?:how|when|why|if|who|can|do|does)\b", text):
        return [text]
    sides = [text[: joint.start()], text[joint.end() :]]
    sizes = [sum(not is_stop(word) for word in WORD.findall(side)) for side in sides]
    return sides if min(sizes) >= 2 else [text]


def question_start(text: str) -> int:
    """Where the asking begins, after any story that leads up to it."""
    match = re.search(rf"(?i)(?:^|[.,:;!–—-] )(?:(?:so|and|but) )?({_OPENING}|(?:{_AUXILIARY}|any|ok|okay)\b)", text)
    return match.start(1) if match else 0


def split_question(question: Question) -> list[Question]:
    """One question a part, with the statements and other parts around it as background."""
    asked: list[str] = []
    stated: list[str] = []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(question.text))):
        sentence = _FILLER.sub("", sentence)
        if not (sentence.endswith("?") or _ASKS.search(sentence) or sentence == question.text.strip()):
            stated.append(sentence)
            continue
        pieces = [thing for piece in _JOINT.split(sentence) for thing in _things(piece)]
        if len(pieces) > 1 and not _ASKS.search(pieces[0]) and re.match(r"(?i)(?:i|i'm|im|my|we)\b", pieces[0]):
            stated.append(pieces.pop(0))
        for piece in pieces:
            if asked and (_BARE.fullmatch(piece) or _THEIR_DETAILS.fullmatch(piece)):
                asked[-1] += f" {piece}" if asked[-1].endswith("?") else f" and {piece}"
            elif any(map(str.isalnum, piece)):
                asked.append(piece)
    if len(asked) < 2:
        return [question]
    asked[MAX_PARTS - 1 :] = [" ".join(asked[MAX_PARTS - 1 :])] if len(asked) >= MAX_PARTS else []
    if preface := _PREFACE.match(asked[0]):
        stated.append(preface[1])
        asked[0] = asked[0][preface.end() :]
    background = " ".join(filter(None, (question.background, *stated)))
    return [Question(text=text, today=question.today, background=background) for text in asked]
