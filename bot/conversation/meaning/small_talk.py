"""Messages that ask nothing of the documents, told by their nearest example in small_talk.txt."""

from __future__ import annotations

import asyncio
import threading

from cachetools import LRUCache, cached

from bot.conversation.meaning.contrast import unmatched
from bot.conversation.meaning.vocabulary import Term, sections, terms
from rag.encoders.base import Embedder, Vectors

NEAR, VERY_NEAR = 0.55, 0.72
MOST_WORDS = 14
_SPELLED_OUT = {"u": "you", "ur": "your", "r": "are", "ty": "thanks", "thx": "thanks"} | dict.fromkeys(
    ("pls", "plz", "please", "wtf", "ugh", "lol", "totally", "policybot"), ""
)


class SmallTalk:
    def __init__(self, encoder: Embedder) -> None:
        self._encoder = encoder

    async def kind_of(self, text: str) -> str | None:
        """One of the file's headings."""
        return await asyncio.to_thread(self._kind_of, text) if len(text.split()) <= MOST_WORDS else None

    def _kind_of(self, text: str) -> str | None:
        text = " ".join(_SPELLED_OUT.get(word.strip(",.!?"), word) for word in text.casefold().split())
        kinds, vectors, words = _examples(self._encoder)
        scores = vectors @ self._encoder.embed_queries([text])[0]
        kind, score = kinds[int(scores.argmax())], scores.max()
        # A word that no example of the kind has is most likely the subject of a question.
        new = unmatched(terms(text), words[kind])
        is_near = score >= VERY_NEAR if new else score >= NEAR
        return kind if kind != "none" and is_near and len(new) <= 1 and not any(term.thing for term in new) else None


@cached(LRUCache(2), key=lambda encoder: encoder.name, condition=threading.Condition())
def _examples(encoder: Embedder) -> tuple[list[str], Vectors, dict[str, list[Term]]]:
    examples = sections("small_talk.txt")
    kinds = [kind for kind, texts in examples.items() for _ in texts]
    vectors = encoder.embed_queries([text for texts in examples.values() for text in texts])
    return kinds, vectors, {kind: terms(" . ".join(texts)) for kind, texts in examples.items()}
