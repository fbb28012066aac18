"""How likely it is that two questions which sound alike are one: a logistic regression on a few signals.

Near misses often have a higher cosine than paraphrases, so the cosine cannot decide alone.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from bot.conversation.meaning import contrast
from bot.conversation.meaning.entailment import Entailment
from bot.conversation.meaning.initials import spelt_out
from bot.conversation.meaning.vocabulary import Term, in_usual_words, terms
from rag.documents import Record
from rag.encoders.base import Embedder, Vectors
from rag.encoders.options import DEFAULT_SECOND
from rag.weights import Signals

FILE = Path(__file__).with_suffix(".json")
WORTH_WEIGHING = 0.45


class Fit(Record):
    weights: dict[str, float]
    sure: float
    """The log odds from which an owner's answer is given. A wrong answer in an owner's name is worse than none."""
    similar: float
    """Those from which it is mentioned under the documents' answer."""


class Fits(Record):
    """scripts/fit_sameness.py writes them."""

    with_second_embedder: Fit
    without: Fit


class Sameness:
    """It blocks, so call it off the event loop."""

    def __init__(self, encoder: Embedder, second: Embedder | None, entailment: Entailment) -> None:
        """A second embedder other than the default has no weights, and is not used."""
        fits = Fits.model_validate_json(FILE.read_bytes())
        self._encoder, self.fit = encoder, fits.without
        if second and second.name == DEFAULT_SECOND:
            self._encoder, self.fit = second, fits.with_second_embedder
        self._entailment = entailment
        # Both caches go by hash, since a question may be a personal report, whose text is not kept.
        self._known: LRUCache[int, Vectors] = LRUCache(500)
        self._lock = threading.Lock()
        self.signals = cached(LRUCache(500), lambda *texts: hash(texts), self._lock)(self._signals)

    def cosine(self, saved: str, asked: str) -> float:
        """The mean of that of their own words, and that of the usual names for what they name."""
        vectors = self._vectors([saved, asked, in_usual_words(terms(saved)), in_usual_words(terms(asked))])
        return float(vectors[0] @ vectors[1] + vectors[2] @ vectors[3]) / 2

    def _signals(self, saved: str, asked: str) -> Signals | None:
        """None if their words rule it out. Raises `Unavailable` without the entailment model."""
        asked = spelt_out(asked, saved)
        saved = spelt_out(saved, asked)
        one, other = terms(saved), terms(asked)
        if contrast.exclude_each_other(one, other) or contrast.want_different_things(saved, asked):
            return None
        if (cosine := self.cosine(saved, asked)) < WORTH_WEIGHING:
            return None
        return {
            "always": 1.0,
            **self._by_entailment(saved, asked, one, other),
            **self._by_lone_words(one, other),
            "cosine": cosine,
            "wording_kept": contrast.kept(one, other),
            "limit_added": contrast.add_a_limit(one, other),
        }

    def _by_entailment(self, saved: str, asked: str, one: Sequence[Term], other: Sequence[Term]) -> Signals:
        """Each question against the other, and against what only the other names."""
        usual_saved, usual_asked = _plain(in_usual_words(one)), _plain(in_usual_words(other))
        pairs = {
            "saved_to_asked": (usual_saved, usual_asked),
            "asked_to_saved": (usual_asked, usual_saved),
            "saved_to_extra": (_plain(saved), _subject(other, one)),
            "asked_to_missing": (_plain(asked), _subject(one, other)),
        }
        verdicts = zip(pairs, self._entailment.judge(list(pairs.values())), strict=True)
        return {f"{name}_{label}": odds for name, verdict in verdicts for label, odds in verdict._asdict().items()}

    def _by_lone_words(self, one: Sequence[Term], other: Sequence[Term]) -> Signals:
        """How much nearer each question is than the other to a word that it alone has. A synonym is near both."""
        missing, extra = contrast.unmatched(one, other), contrast.unmatched(other, one)
        vectors = self._vectors([in_usual_words(one), in_usual_words(other), *(each.text for each in missing + extra)])
        leanings = vectors[2:] @ (vectors[0] - vectors[1])
        return {
            "missing_word": float(max(leanings[: len(missing)], default=0)),
            "extra_word": float(max(-leanings[len(missing) :], default=0)),
        }

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            found = {text: self._known[hash(text)] for text in texts if hash(text) in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found |= zip(new, self._encoder.embed_queries(new), strict=True)
            with self._lock:
                self._known.update({hash(text): found[text] for text in new})
        return np.array([found[text] for text in texts])


def _plain(question: str) -> str:
    return f"{question.lower().strip(' ?.')}?"


def _subject(some: Sequence[Term], others: Sequence[Term]) -> str:
    """The words that the others lack, each with the word that it may describe."""
    lone = contrast.unmatched(some, others)
    words = [term for term in some if not term.is_light]
    named = [term for at, term in enumerate(some) if term in lone or (term in words and at and some[at - 1] in lone)]
    return f"It is about {in_usual_words(named or words).lower()}."
