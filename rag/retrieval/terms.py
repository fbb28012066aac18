"""The terms of a question: how much each says, and what the documents may call it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rag.encoders.base import CrossEncoder
from rag.retrieval.asks import Role, Term
from rag.retrieval.parts import question_start
from rag.retrieval.thesaurus import Thesaurus, everyday
from rag.retrieval.vocabulary import Vocabulary
from rag.text.values import MONTHS, WEEKDAYS
from rag.text.words import WORD, fold, is_stop, phrase, stem, stems

LONGEST_PHRASE = 5
UNKNOWN_WEIGHT = 0.6
COMMON_RANK, ORDINARY_RANK = 3500, 6000
"""The encoder's ranks for about the 1,500 and the 4,000 commonest words of English."""
COMMON_WEIGHT = 0.6
FRAME_WEIGHT = 0.3
KIN_FROM, KIN_FULL, KIN_CREDIT = 0.3, 0.55, 0.75
"""Credit for a like word rises from nothing to its most between these two similarities."""
KIN_A_TERM = 8

# Words that say what shape of answer is wanted, or only frame the question.
_FRAME = frozenset(
    stems(
        """actual address amount available big bit call cap company contact current currently date day deadline detail
        early eligible employee entitled extra far fast first guideline handbook happen help hour
        information large late length limit line list lot make max maximum mean min minimum money month name new
        next number offer people per person policy possible provide rate reach receive require rule see
        staff take time today total type use way week work year"""
    )
)
_CALENDAR = frozenset(stems(" ".join((*MONTHS, *WEEKDAYS))))
_BEFORE_VERB = re.compile(
    r"(?i)(?:\b(?:i|we|you|they|he|she|it|to|who|be|been|being|i'm|am|not|can|will|just|still|someone)"
    r"|\b(?:does|do|did|will|can) (?:(?:the|my|our) )?(?!i |we |you |they |the |my |our )[\w-]+) $"
)
_BEFORE_GERUND = re.compile(r"(?i)\b(?:about|after|before|when|while|by|of|for|without|from) $")
_CODE = re.compile(r"[A-Za-z]{1,4}-?\d+")


@dataclass(frozen=True)
class TermFinder:
    vocabulary: Vocabulary
    glossary: Thesaurus
    english: CrossEncoder
    """Its word list stands in for a dictionary."""

    def terms(self, text: str, *, asks_when: bool = False) -> Iterator[Term]:
        """Longest known phrases first, then single words."""
        words = list(WORD.finditer(text))
        start, position = question_start(text), 0
        while position < len(words):
            begin = words[position].start()
            spans = [text[begin : word.end()] for word in words[position : position + LONGEST_PHRASE]]
            length = max((n for n, span in enumerate(spans, 1) if self._is_phrase(span)), default=1)
            spelled = spans[length - 1]
            if length > 1 or not is_stop(spelled) or (spelled.isupper() and self._synonyms(spelled)):
                yield self._term(spelled, text[:begin], in_story=begin < start, asks_when=asks_when)
            position += length

    def is_name(self, word: str) -> bool:
        """Whether the documents use it as a name. A plain word may be capitalised only by being in a heading."""
        key = stem(word)
        if is_stop(word) or len(word) < 2 or key in _CALENDAR or not self.vocabulary.is_name(key):
            return False
        return not word.islower() or not (key in everyday() or self._is_within(word, ORDINARY_RANK))

    def _is_phrase(self, text: str) -> bool:
        return bool(_CODE.fullmatch(text) or (not re.search(r"(?i)[,.?:;(]|^when ", text) and self._synonyms(text)))

    def _is_within(self, word: str, rank: int) -> bool:
        return (self.english.word_rank(fold(word)) or rank) < rank

    def _synonyms(self, text: str) -> Sequence[str]:
        key, sources = phrase(text), (self.glossary, self.vocabulary.abbreviations, everyday())
        return [word for source in sources for word in source.get(key, ())]

    def _term(self, text: str, before: str, *, in_story: bool, asks_when: bool) -> Term:
        key, vocabulary, words = phrase(text), self.vocabulary, WORD.findall(text)
        others = [*self._synonyms(f"when {text}"), *self._synonyms(text)] if asks_when else self._synonyms(text)
        synonyms = {phrase(other): other for other in others if vocabulary.count(phrase(other))}
        forms = [form for form in (key, *synonyms) if vocabulary.count(form)]
        # A word that the documents seldom use is not as rare as it seems if they have another word for it.
        weight = (vocabulary.rarity(forms[0]) + min(map(vocabulary.rarity, forms))) / 2 if forms else UNKNOWN_WEIGHT
        capitalised = text[0].isupper() and len(text) > 1 and not re.search(r"(?:^|[.?!:])\W*$", before)
        name = len(words) == 1 and (self.is_name(text) or (capitalised and not forms and key not in _CALENDAR))
        role: Role = "story" if in_story else "subject"
        if key in _FRAME or text[0].isdigit() or len(text) == 1:
            weight, role = weight * FRAME_WEIGHT, "frame"
        elif not name:
            weight *= COMMON_WEIGHT if self._is_within(text, COMMON_RANK) else 1.0
            if not in_story and (
                _BEFORE_VERB.search(before)
                or text.endswith(("ed", "ly"))
                or (text.endswith("ing") and _BEFORE_GERUND.search(before))
            ):
                role = "action"
        plain = len(words) == 1 and text.isalpha() and not name and key not in _CALENDAR
        pieces = [stem(word) for word in words if not is_stop(word)] if len(words) > 1 and text[-1].isalpha() else []
        return Term(
            text, key, weight, role, synonyms, self._kin(text) if plain else {}, tuple(pieces), bool(forms), name
        )

    def _kin(self, word: str) -> dict[str, float]:
        kin: dict[str, float] = {}
        similar = self.english.similar_words(fold(word)) or self.english.similar_words(fold(word).removesuffix("s"))
        for other, likeness in similar:
            key = stem(other)
            if likeness > KIN_FROM and not is_stop(other) and self.vocabulary.count(key) and key != stem(word):
                kin.setdefault(key, KIN_CREDIT * min(1.0, (likeness - KIN_FROM) / (KIN_FULL - KIN_FROM)))
        return dict(list(kin.items())[:KIN_A_TERM])
