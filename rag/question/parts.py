"""Splits a message into the questions that it asks, and what it only states."""

import re

from rag.question.wants import CONTACT_KINDS
from rag.text.sentences import sentences
from rag.text.words import subject_stems, tokenize, word_set

MOST_PARTS = 4
POINTERS = word_set("it its he him his she her that this they them their those these there so")

_WH = r"(?:what|when|where|which|who|why|how)(?:'?s)?\b"
_OPENING = rf"(?:{_WH}|(?:is|are|am|do|does|did|can|could|will|would|should|may) (?:i|we|you|there|the|my|it)\b)"
OPENS = re.compile(rf"(?:^|[,:;-] )(?:(?:and|also|so|but),? )?(?P<question>{_OPENING})", re.IGNORECASE)
_JOINT = re.compile(
    rf",? (?:and also|and|also|plus),? (?={_OPENING})|; (?={_OPENING})|, and (?=the |my )", re.IGNORECASE
)


def split_message(text: str) -> tuple[list[str], str]:
    """The questions and the background. With fewer than two questions, the whole message is the one."""
    asked: list[str] = []
    stated: list[str] = []
    for sentence in sentences(text, casual=True):
        opening = OPENS.search(sentence)
        if not opening and not sentence.endswith("?"):
            stated.append(sentence)
            continue
        start = opening.start("question") if opening else 0
        stated.append(sentence[: opening.start() if opening else 0])
        for piece in _JOINT.split(sentence[start:]):
            if asked and (len(asked) == MOST_PARTS or not _stands_alone(piece)):
                asked[-1] += f" {piece}" if asked[-1].endswith("?") else f" and {piece}"
            else:
                asked.append(piece)
    return (asked, " ".join(filter(None, stated))) if len(asked) > 1 else ([text], "")


def _stands_alone(piece: str) -> bool:
    """Unlike "which floor?", "is it paid?" or "what is the email?", which only sharpen the question before them."""
    words = [token.text.lower() for token in tokenize(piece)]
    points_back = not POINTERS.isdisjoint(set(words) - {"there"})
    return len(words) > 2 and len(subject_stems(piece).difference(*CONTACT_KINDS.values())) > 2 * points_back
