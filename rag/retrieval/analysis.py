"""Understand a question: its parts, their kinds, their terms and the documents that they name."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain

from rag.answers import Question
from rag.calendars.answerer import asks_calendar
from rag.encoders.base import CrossEncoder
from rag.retrieval.asks import Ask, Term
from rag.retrieval.kinds import classify
from rag.retrieval.parts import split_question
from rag.retrieval.scope import Scope, find_scope
from rag.retrieval.spelling import mend
from rag.retrieval.terms import TermFinder
from rag.retrieval.thesaurus import Thesaurus
from rag.retrieval.vocabulary import Vocabulary
from rag.text.values import MONTHS, DateSpan, find_values
from rag.text.words import stems

BACKGROUND_WEIGHT = 0.4
PLACE_WEIGHT = 0.4
TIME_FOR_ALL_PARTS = 1.1
_VERSUS = re.compile(r"(?i),? (?:vs\.?|versus|compared (?:to|with)|and(?= (?:at|in|under) )) ")
_COMPUTES = re.compile(r"(?i)\b(?:difference|more|less|total|sum|average|ratio|gap)\b")
# These say what sort of document is wanted, and would favour any that has the word in its title.
_GENRE = frozenset(stems("policy rule guideline handbook"))
_POLICY_ON = re.compile(
    r"(?i)^(?:what (?:is|are) )?(?:the |our )?(?:company )?(?:policy|rules?|guidelines?) "
    r"(?:on|for|about|regarding) (?=\w)"
)
_POINTS_BACK = re.compile(r"\b(?:it|its|that|this|they|them|their|those|one|then)\b")


class Analyst:
    def __init__(self, vocabulary: Vocabulary, glossary: Thesaurus, english: CrossEncoder) -> None:
        self._finder = TermFinder(vocabulary, glossary, english)

    def analyse(self, question: Question) -> tuple[Question, list[Ask]]:
        """The question with its spelling mended, and each of its parts."""
        question = Question(
            text=self._mend(question.text), today=question.today, background=self._mend(question.background)
        )
        whole = self._scope(f"{question.background} {question.text}")
        asks: list[Ask] = []
        parts = list(chain.from_iterable(map(self._sides, split_question(question))))
        for part in parts:
            ask = self._ask(_with_dates_of(part, asks[-1]) if asks else part)
            if len(parts) == 2 and asks and not asks[0].shapes and not _has_subject(ask):
                # "Is there a grant? What is the limit?" is one question.
                return question, [self._ask(question)]
            if asks and (_POINTS_BACK.search(part.text) or not _has_subject(ask)):
                ask = _leaning_on(ask, asks[-1])
            if whole.names and not ask.scope_names:
                part = _with_background(ask.question, " ".join(whole.names))
                ask = replace(ask, question=part, scope_names=whole.names, scope=whole.fits, scope_is_own=False)
            asks.append(ask)
        return question, [replace(ask, share=min(1.0, TIME_FOR_ALL_PARTS / len(asks))) for ask in asks]

    def _sides(self, question: Question) -> list[Question]:
        """The same thing asked of two documents, as in "notice at Acme vs Globex", is asked of each."""
        for joint in _VERSUS.finditer(question.text):
            left, right = question.text[: joint.start()], question.text[joint.end() :]
            one, two = self._scope(left), self._scope(right)
            if one.home and two.home and not one.home & two.home and not _COMPUTES.search(left):
                right = right[two.start :].strip()
                if not re.match(r"(?i)(?:at|in|for|on|under|from)\b", right):
                    right = f"at {right}"
                return [question.model_copy(update={"text": text}) for text in (left, f"{left[: one.start]}{right}")]
        return [question]

    def _mend(self, text: str) -> str:
        return mend(text, self._finder.vocabulary, self._finder.glossary, self._finder.english.word_rank)

    def _scope(self, text: str) -> Scope:
        return find_scope(text, self._finder.vocabulary, self._finder.is_name)

    def _ask(self, question: Question) -> Ask:
        told = f"{question.background} {question.text}"
        if re.match(r"(?i)how many", question.text) and not asks_calendar(question.text) and asks_calendar(told):
            question = Question(text=told, today=question.today)
        kind, shapes = classify(question.text)
        scope, around = self._scope(question.text), self._scope(question.background)
        # Whose number is wanted may be all that a contact question says.
        topic = question.text if kind == "contact" and scope.places else scope.topic
        if asks_calendar(question.text):
            kind = "list" if kind == "general" else kind
            if "holiday" not in topic.lower():
                kind, topic = "list", _holidays_in(topic)
        topic = _POLICY_ON.sub("", topic)
        terms = {term.key: term for term in self._finder.terms(topic, asks_when="date" in shapes)}
        terms = {key: term for key, term in terms.items() if key not in _GENRE} or terms
        for term in self._finder.terms(" ".join(scope.places)):
            terms.setdefault(term.key, _as_background(term, PLACE_WEIGHT))
        for term in self._finder.terms(around.topic):
            if term.text not in around.names:
                terms.setdefault(term.key, _as_background(term, BACKGROUND_WEIGHT))
        named = scope if scope.names else around
        return Ask(
            question,
            kind,
            shapes,
            topic,
            tuple(terms.values()),
            named.names,
            named.fits,
            bool(named.names),
            self._finder.vocabulary,
        )


def _with_dates_of(part: Question, earlier: Ask) -> Question:
    """Spells out "that month", and drops a story that the part before has used up."""
    dates = [found.text for found in find_values(earlier.question.text) if isinstance(found.value, DateSpan)]
    text = re.sub(r"\b(?:that|the same) (?:month|year)\b", f"in {dates[0]}", part.text) if dates else part.text
    used_up = bool(part.background) and part.background in earlier.question.text
    return Question(
        text=text.replace(" in in ", " in "), today=part.today, background="" if used_up else part.background
    )


def _holidays_in(text: str) -> str:
    """Counting days off needs the list of holidays, not the rules on leave that the question's words would find."""
    spans = [found.value for found in find_values(text) if isinstance(found.value, DateSpan)]
    names = [
        *(MONTHS[span.month - 1] for span in spans if span.month),
        *(str(span.year) for span in spans if span.year),
    ]
    return " ".join(("holiday dates", *dict.fromkeys(names)))


def _as_background(term: Term, share: float) -> Term:
    return replace(term, weight=term.weight * share, role="background")


def _with_background(question: Question, more: str) -> Question:
    return question.model_copy(update={"background": f"{question.background} {more}".strip()})


def _has_subject(ask: Ask) -> bool:
    return any(term.role in ("subject", "action", "story") for term in ask.terms)


def _leaning_on(ask: Ask, earlier: Ask) -> Ask:
    """A part such as "and how long is it?" takes its subject from the part before."""
    own = {term.key for term in ask.terms}
    lent = [term for term in earlier.terms if term.role in ("subject", "story") and term.key not in own]
    if not lent:
        return ask
    subject = " ".join(term.text for term in lent)
    if _has_subject(ask):
        lent = [_as_background(term, 2 * BACKGROUND_WEIGHT) for term in lent]
    question = _with_background(ask.question, subject)
    return replace(ask, question=question, topic=f"{subject}: {ask.topic}", terms=(*ask.terms, *lent))
