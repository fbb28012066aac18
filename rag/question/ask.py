"""The one form of a question that search, tables, calendars, quoting and the verifier get."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from rag.answers import Profile, Question
from rag.question.periods import Periods, read_periods
from rag.question.wants import Want, contacts_in, wanted_in, wanted_values
from rag.text.sentences import sentences
from rag.text.values import Code, DateSpan, Found, find_values
from rag.text.words import Token, tokenize


def plain(text: str) -> str:
    # A lone surrogate, which JSON can deliver, cannot be encoded.
    return " ".join(text.encode(errors="replace").decode().replace("’", "'").split())


@dataclass(frozen=True)
class Ask:
    question: Question = field(repr=False)
    """As it came, with the conversation."""
    text: str
    """What is asked, standing alone, with the glossary's meanings in place of its words."""
    background: str = ""
    """For one part of a message, what the asker said around it: it may name a site or grade, but asks nothing."""
    topic: str = ""
    """The message before this one, which may be all that says what "it" or "the form" is."""
    parts: tuple[Ask, ...] = ()
    """Empty unless it asks several things."""
    glosses: tuple[tuple[str, str], ...] = ()
    """The glossary's words that it used, each with its meaning."""
    follows: bool = False
    """Whether `text` was completed from an earlier message."""

    @property
    def today(self) -> date:
        return self.question.today

    @property
    def profile(self) -> Profile:
        return self.question.profile

    @property
    def query(self) -> str:
        """What is searched for."""
        return f"{self.background} {self.text}".strip()

    @property
    def in_context(self) -> str:
        return f"{self.topic} {self.query}".strip()

    def about(self, text: str) -> Ask:
        """Another search on the same asker's behalf."""
        return Ask(self.question, plain(text))

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tokenize(self.text)

    @cached_property
    def values(self) -> list[Found]:
        return find_values(self.text)

    @cached_property
    def wants(self) -> Want | None:
        return wanted_in(self.text)

    @cached_property
    def contacts(self) -> frozenset[str]:
        return contacts_in(self.text, self.wants)

    def wanted(self, text: str) -> list[Found]:
        """The values in a text that are of the kind asked for."""
        return wanted_values(text, self.wants, self.contacts)

    @cached_property
    def names(self) -> frozenset[str]:
        """The stems of its names, codes and years: the words that a document cannot say in another way."""
        starts = {self.text.find(sentence) for sentence in sentences(self.text, casual=True)}
        exact = [
            range(found.start, found.end)
            for found in self.values
            if isinstance(found.value, Code) or (isinstance(found.value, DateSpan) and found.value.year)
        ]
        return frozenset(
            token.stem
            for token in self.tokens
            if (token.text[0].isupper() and not token.is_stop and (token.start not in starts or token.text.isupper()))
            or any(token.start in span for span in exact)
        )

    @cached_property
    def periods(self) -> Periods:
        return read_periods(self.text, self.today)
