"""Understand a question: its parts, their kinds, their terms and the documents that they name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rag.answers import Question
from rag.retrieval.asks import Ask, Term
from rag.retrieval.kinds import classify
from rag.retrieval.parts import split_question
from rag.retrieval.scope import find_scope
from rag.retrieval.spelling import WordRank, mend
from rag.retrieval.thesaurus import Thesaurus, everyday
from rag.retrieval.vocabulary import Vocabulary
from rag.retrieval.words import WORD, fold, is_stop, phrase, stem, word_set

LONGEST_PHRASE = 5
BACKGROUND_WEIGHT = 0.4
UNKNOWN_WEIGHT = 0.6
COMMON_RANK = 3500
"""Words up to this rank are among the commonest 1,500 or so of English, and say little even where documents lack them."""
COMMON_WEIGHT = 0.6
FRAME_WEIGHT = 0.3
"""For words that say what shape of answer is wanted, or only frame the question."""

_FRAME = frozenset(
    map(
        stem,
        word_set(
            """address amount big call company contact current currently date day detail early eligible employee
            entitled far fast first happen hour information large length list make max maximum mean min minimum month
            name new next number people person policy reach rule staff take time today total type use way week work
            year"""
        ),
    )
)
_POINTS_BACK = re.compile(r"\b(?:it|its|that|this|they|them|their|those|one|then)\b")


@dataclass(frozen=True)
class Analyst:
    vocabulary: Vocabulary
    glossary: Thesaurus
    rank: WordRank

    def mended(self, question: Question) -> Question:
        text, background = (
            mend(text, self.vocabulary, self.glossary, self.rank) for text in (question.text, question.background)
        )
        return Question(text=text, today=question.today, background=background)

    def asks(self, question: Question) -> list[Ask]:
        """One for each part of a mended question."""
        whole = find_scope(f"{question.background} {question.text}", self.vocabulary)
        asks: list[Ask] = []
        for part in split_question(question):
            ask = self.ask(part)
            if asks and (_POINTS_BACK.search(part.text) or not _has_subject(ask)):
                ask = _leaning_on(ask, asks[-1])
            if whole.names and not ask.scope_names:
                background = " ".join((part.background, *whole.names)).strip()
                part = ask.question.model_copy(update={"background": background})
                ask = replace(ask, question=part, scope_names=whole.names, scope=whole.fits)
            asks.append(ask)
        return asks

    def ask(self, question: Question) -> Ask:
        scope = find_scope(question.text, self.vocabulary)
        around = find_scope(question.background, self.vocabulary)
        terms = {term.key: term for term in self._terms(scope.topic)}
        for term in self._terms(around.topic):
            if term.text not in around.names:
                terms.setdefault(term.key, replace(term, weight=term.weight * BACKGROUND_WEIGHT, asked=False))
        kind, shapes = classify(question.text)
        named = scope if scope.names else around
        return Ask(question, kind, shapes, scope.topic, tuple(terms.values()), named.names, named.fits)

    def _terms(self, text: str) -> Iterator[Term]:
        """Longest known phrases first, then single words."""
        words = list(WORD.finditer(text))
        position = 0
        while position < len(words):
            for length in range(min(LONGEST_PHRASE, len(words) - position), 0, -1):
                span = words[position : position + length]
                spelled = text[span[0].start() : span[-1].end()]
                synonyms = self._synonyms(spelled)
                if length > 1 and (synonyms or re.fullmatch(r"[A-Za-z]{1,4}-?\d+", spelled)):
                    break
            if length > 1 or not is_stop(spelled) or (spelled.isupper() and synonyms):
                yield self._term(spelled, synonyms, opens=bool(re.search(r"(?:^|[.?!:])\W*$", text[: span[0].start()])))
            position += length

    def _synonyms(self, text: str) -> Sequence[str]:
        key = phrase(text)
        return [
            word for words in (self.glossary, self.vocabulary.abbreviations, everyday()) for word in words.get(key, ())
        ]

    def _term(self, text: str, others: Sequence[str], *, opens: bool) -> Term:
        key, vocabulary = phrase(text), self.vocabulary
        synonyms = {phrase(other): other for other in others if vocabulary.count(phrase(other))}
        words = WORD.findall(text)
        known = bool(vocabulary.count(key) or synonyms)
        # A word that the documents seldom use is no rarer than the word that they use for it.
        forms = [form for form in (key, *synonyms) if vocabulary.count(form)]
        weight = (vocabulary.rarity(forms[0]) + min(map(vocabulary.rarity, forms))) / 2 if known else UNKNOWN_WEIGHT
        name = len(words) == 1 and (vocabulary.is_name(key) or (text[0].isupper() and not known and not opens))
        if key in _FRAME or text[0].isdigit():
            weight *= FRAME_WEIGHT
        elif len(words) == 1 and not name and (self.rank(fold(text)) or COMMON_RANK) < COMMON_RANK:
            weight *= COMMON_WEIGHT
        coded = text[-1].isdigit()
        pieces = tuple(stem(word) for word in words if not is_stop(word)) if len(words) > 1 and not coded else ()
        return Term(text, key, weight, synonyms, pieces, known, name)


def _has_subject(ask: Ask) -> bool:
    return any(term.asked and term.key not in _FRAME for term in ask.terms)


def _leaning_on(ask: Ask, earlier: Ask) -> Ask:
    """A part such as "and how long is it?" takes its subject from the part before."""
    own = {term.key for term in ask.terms}
    lent = [term for term in earlier.terms if term.asked and term.key not in own and term.key not in _FRAME]
    share = BACKGROUND_WEIGHT if _has_subject(ask) else 1.0
    subject = " ".join(term.text for term in lent)
    terms = (*ask.terms, *(replace(term, weight=term.weight * share, asked=share == 1.0) for term in lent))
    question = ask.question.model_copy(update={"background": f"{ask.question.background} {subject}".strip()})
    return replace(ask, question=question, topic=f"{subject}: {ask.topic}" if subject else ask.topic, terms=terms)
