"""Whose calendar a question means, and which year."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from rapidfuzz import fuzz

from rag.calendars.extraction import find_calendars
from rag.calendars.holidays import Calendar, Holiday
from rag.calendars.words import telling_words, words_of
from rag.library.view import Content
from rag.question.periods import Stretch, resolve, stated_year

SITE, TITLE, BODY = 3, 2, 1
TITLE_BLOCKS = 3
SAME_WORD = 88
RECENT_PAST = timedelta(days=120)

_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d]+|\b[A-Z]{3,}\b|^[A-Z][^\W\d]+(?=:)")
_PLACE = re.compile(r"\b(?:for|at|in|the|our) ([^\W\d]+) (?:office|site|campus|branch)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A document's calendars, and the words by which a question can name it."""

    calendars: list[Calendar]
    title_words: set[str]
    proper_names: set[str]
    words: set[str]

    @classmethod
    def of(cls, content: Content) -> Source:
        document = content.document
        opening = [block.text for block in document.blocks[:TITLE_BLOCKS] if block.type == "heading"]
        titles = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", document.name.rsplit(".", 1)[0]), document.title, *opening]
        initials = {"".join(w[0] for w in words_of(title) if w.lower() not in ("of", "and", "the")) for title in titles}
        title_words = telling_words(" ".join(titles))
        if title_words:
            title_words |= {letters[:n].lower() for letters in initials for n in range(3, len(letters) + 1)}
        calendars = find_calendars(content)
        written = set(words_of(" ".join(block.text for block in document.blocks)))
        lower_case = {word for word in written if word.islower()}
        words = {word.lower() for word in written}
        return cls(calendars, title_words, words - lower_case, words)

    def weight(self, word: str, calendar: Calendar) -> int:
        """How surely the word names this calendar."""
        if has_word(telling_words(calendar.site), word):
            return SITE
        if any(has_word(telling_words(other.site), word) for other in self.calendars):
            return 0
        if has_word(self.title_words, word):
            return TITLE
        return BODY if word in self.proper_names else 0


def has_word(words: set[str], word: str) -> bool:
    return word in words or (len(word) > 4 and any(fuzz.ratio(word, other) >= SAME_WORD for other in words))


def names_in(text: str) -> set[str]:
    """The words that look like the name of a place or an employer."""
    return telling_words(" ".join([*_NAME.findall(text), *_PLACE.findall(text)])) - {"wfh", "pto"}


def best_named(sources: Sequence[Source], words: set[str], background: set[str]) -> list[tuple[Source, Calendar]]:
    """The calendars that the words name best; all of them where they name none."""
    pairs = [(source, calendar) for source in sources for calendar in source.calendars]
    scores = [
        (sum(source.weight(word, calendar) for word in words), sum(source.weight(w, calendar) for w in background))
        for source, calendar in pairs
    ]
    return [pair for pair, score in zip(pairs, scores, strict=True) if score == max(scores)]


def holidays_named(calendar: Calendar, text: str, ignored: set[str]) -> list[Holiday]:
    """The holidays whose names hold all the telling words of the text; of those, the ones with the fewest others."""
    words = telling_words(text) - ignored
    found = [h for h in calendar.holidays if words and all(has_word(telling_words(h.name), word) for word in words)]
    exact = [holiday for holiday in found if len(telling_words(holiday.name)) == len(words)]
    return exact or found


def likely_years(stretches: list[Stretch], today: date) -> list[int]:
    """The years in which the stretches may start, the likeliest first. People mostly ask about what is to come."""
    if year := stated_year(stretches):
        return [year]
    if stretches and resolve(stretches, today.year)[-1].last < today - RECENT_PAST:
        return [today.year + 1, today.year]
    return [today.year, today.year + 1]
