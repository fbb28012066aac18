"""The values in a sentence, each with its unit and with the part of the sentence that is about it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from rag.text.values import Code, Contact, DateSpan, Number, find_values, unit_named
from rag.text.words import is_stop

TIME_UNITS = frozenset(("minute", "hour", "day", "working day", "calendar day", "night", "week", "month", "year"))
SMALL_CHANGE = frozenset(("cent", "pence"))
MOST_WORDS_BEFORE_UNIT = 3

_CLOCK = re.compile(
    r"(?<![\w$£€.:])(?:(?P<hour>[012]?\d)(?:(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.?m\b|:(?P<plain>[0-5]\d)\b)"
    r"|(?P<word>noon|midday|midnight)\b)",
    re.IGNORECASE,
)
_FOLLOWING_WORDS = re.compile(r"\)?(?:[ -]or (?:more|less|fewer))?((?:[ -][^\W\d]+)+)")
_SAME_UNIT = re.compile(r"\s*(?:[-–—]|to|or|and|of (?:your|the|those|my))\s*")
# Where one figure's part of a sentence may end and the next one's begin, the surest first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r";|\n",
        r", (?:and|but|or) |,? (?:while|whereas|but|compared|versus|vs|than|rather|instead) ",
        r" and ",
        r", ",
        r"\((?=[a-z]+ )",
        r" (?=[A-Z]\w+:)| or | to | [-–|/] ",
        r"\(",
    )
]


@dataclass(frozen=True, slots=True)
class Clock:
    minutes: int
    certain: bool
    """False for "9:15", which may be in the evening."""


Checked = Number | DateSpan | Code | Contact | Clock


@dataclass(frozen=True, slots=True)
class Figure:
    value: Checked
    text: str
    start: int
    end: int
    before: str = ""
    after: str = ""
    """Its part of the sentence: all of it, unless there are other figures of its kind."""

    @property
    def kind(self) -> str:
        """Figures of one kind can be mistaken for each other."""
        match self.value:
            case Number(currency=currency, unit=unit):
                if currency or unit in SMALL_CHANGE:
                    return "money"
                return "duration" if unit in TIME_UNITS else unit or "number"
            case DateSpan(day=day):
                return "date" if day else "period"
            case Contact(kind=kind):
                return kind
        return "code" if isinstance(self.value, Code) else "time"

    @property
    def clause(self) -> str:
        return f"{self.before} … {self.after}"

    @property
    def only_labels(self) -> bool:
        """Whether it picks something out, as a grade or a year does, and is seldom an answer itself."""
        return self.kind in ("code", "period") or (isinstance(self.value, Number) and self.value.ordinal)


@lru_cache(maxsize=8192)
def figures_in(sentence: str, day_first: bool | None = None) -> tuple[Figure, ...]:
    figures = [Figure(_clock(match), match[0], *match.span()) for match in _CLOCK.finditer(sentence)]
    masked = _masked(sentence, figures)
    for found in find_values(masked, day_first=day_first, intervals=False):
        if isinstance(found.value, Number | DateSpan | Code | Contact):
            figures.append(Figure(found.value, found.text, found.start, found.end))
    figures.sort(key=lambda figure: figure.start)
    figures = _with_units(sentence, _with_cents(sentence, figures))
    return tuple(_with_clauses(sentence, figures))


def is_idiom(figure: Figure) -> bool:
    """ "One of", "first, ask" and "second half" count nothing."""
    number = figure.value
    if not isinstance(number, Number) or any(map(str.isdigit, figure.text)):
        return False
    return number.ordinal or (figure.kind == "number" and number.amount == Decimal(1))


def _clock(match: re.Match[str]) -> Clock:
    if match["word"]:
        return Clock(0 if match["word"].lower() == "midnight" else 12 * 60, True)
    hour, minute = int(match["hour"]), int(match["minute"] or match["plain"] or 0)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    return Clock(hour % 24 * 60 + minute, bool(match["half"]) or hour > 12)


def _masked(sentence: str, figures: Sequence[Figure]) -> str:
    for figure in figures:
        sentence = sentence[: figure.start] + "~" * (figure.end - figure.start) + sentence[figure.end :]
    return sentence


def _with_cents(sentence: str, figures: Sequence[Figure]) -> list[Figure]:
    """ "Two dollars and ten cents" is one amount."""
    joined: list[Figure] = []
    for figure in figures:
        whole, part = joined[-1].value if joined else None, figure.value
        is_change = isinstance(part, Number) and part.unit in SMALL_CHANGE
        if is_change and isinstance(whole, Number) and sentence[joined[-1].end : figure.start] == " and ":
            assert isinstance(part, Number)
            start, amount = joined.pop().start, replace(whole, amount=whole.amount + part.amount / 100)
            figure = Figure(amount, sentence[start : figure.end], start, figure.end)
        joined.append(figure)
    return joined


def _with_units(sentence: str, figures: list[Figure]) -> list[Figure]:
    """A unit may stand a few words off, as in "5 unused days", or after the next figure, as in "3 to 7 years"."""
    for index in reversed(range(len(figures))):
        figure, number = figures[index], figures[index].value
        if isinstance(number, Number) and figure.kind == "number" and not number.ordinal:
            unit = _unit_after(sentence, figure.end)
            for following in figures[index + 1 : index + 2]:
                if isinstance(following.value, Number) and _SAME_UNIT.fullmatch(sentence, figure.end, following.start):
                    unit = following.value.unit
            figures[index] = replace(figure, value=replace(number, unit=unit))
    return figures


def _unit_after(sentence: str, end: int) -> str:
    following = _FOLLOWING_WORDS.match(sentence, end)
    words = re.findall(r"\w+", following[1])[: MOST_WORDS_BEFORE_UNIT + 1] if following else []
    for previous, word in pairwise(["", *words]):
        if unit := unit_named(f"{previous} {word}") or unit_named(word):
            return unit
        if is_stop(word) or word.istitle():
            break
    return ""


def _with_clauses(sentence: str, figures: Sequence[Figure]) -> list[Figure]:
    masked = _masked(sentence, figures)
    starts, ends = dict.fromkeys(figures, 0), dict.fromkeys(figures, len(sentence))
    for kind in {figure.kind for figure in figures}:
        peers = [figure for figure in figures if figure.kind == kind and not is_idiom(figure)]
        for index, (one, two) in enumerate(pairwise(peers), 1):
            if (at := _break(masked, one.end, two.start)) is not None:
                ends |= {peer: min(ends[peer], at) for peer in peers[:index]}
                starts |= dict.fromkeys(peers[index:], at)
    return [
        replace(figure, before=sentence[starts[figure] : figure.start], after=sentence[figure.end : ends[figure]])
        for figure in figures
    ]


def _break(masked: str, start: int, end: int) -> int | None:
    for pattern in _BREAKS:
        if places := [match.start() for match in pattern.finditer(masked, start, end)]:
            return places[-1] if masked[start : places[0]].strip(" )") else places[0]
    return None
