"""The English in which people ask about figures."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import cache

from rag.text.words import stem


class Cue(StrEnum):
    """What a question wants done with the cells that it names."""

    CHANGE = "change"
    PERCENT = "percent"
    RATIO = "ratio"
    AVERAGE = "average"
    SUM = "sum"
    HIGHEST = "highest"
    LOWEST = "lowest"
    NEXT = "next"
    LAST = "last"
    BEFORE = "before"
    COUNT = "count"
    LIST = "list"
    HISTORY = "history"


_CUES = {
    Cue.CHANGE: r"differ\w*|chang\w+|increas\w+|decreas\w+|gap|bump|minus|r[ai]+se[sn]?|rose"
    r"|grow(?:th|n)?|grew|drop(?:ped)?"
    r"|declin\w+|f[ae]ll|jump|variance|chg|reduc\w+|save|spread|(?:go|goes|went|gone) (?:up|down)"
    r"|(?:more|less|fewer|higher|lower|extra|cheaper|bigger|larger|smaller|greater)(?=.*\b(?:than|vs|versus|compared))"
    r"|(?<=much )(?:more|less|extra|higher|lower|cheaper)|(?<=many )(?:more|fewer|extra)",
    Cue.PERCENT: r"%|percent(?:age)?s?|per cent|pct|proportion|fraction|(?<=what )share",
    Cue.RATIO: r"ratio",
    Cue.AVERAGE: r"average|avg|(?<=the )mean",
    Cue.SUM: r"sum|total|altogether|combined|together|aggregate|add(?:ed)? up|plus",
    Cue.HIGHEST: r"highest|max(?:imum)?|top|largest|biggest|greatest|peak|(?<!at )most(?! recent)|oldest|longest"
    r"|(?:last|final)(?= step)|higher|larger|greater",
    Cue.LOWEST: r"lowest|min(?:imum)?|bottom|smallest|(?<!at )least|cheapest|fewest|youngest|shortest"
    r"|(?:starting|entry)(?= (?:step|pay|salary|rate|wage))|lower|smaller",
    Cue.NEXT: r"(?:next|upcoming)(?! (?:year|month|week))",
    Cue.LAST: r"(?:last|final)(?= pay)",
    Cue.BEFORE: r"before|prior to",
    Cue.COUNT: r"how many|count",
    Cue.LIST: r"list|all|every(?:one|body)?|each|whole|entire|scale|range|table|breakdown|respective(?:ly)?"
    r"|(?:what|which|who) (?:are|were)",
    Cue.HISTORY: r"history|historical|over (?:time|the years)|(?:all|every|each) (?:years?|dates?)|whole table|ever",
}
CUES = {cue: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE) for cue, words in _CUES.items()}

NOW = re.compile(
    r"\b(?:current(?:ly)?|(?:right )?now|today(?:['’]s)?|latest|most recent|at present|since)\b", re.IGNORECASE
)
RELATIVE = re.compile(r"\b(this|last|next|previous) (year|month)\b", re.IGNORECASE)
HALF_YEAR = re.compile(r"\b(first|1st|second|2nd) half of (?:(20\d\d)|the year|this year)\b", re.IGNORECASE)
EFFECTIVE = re.compile(r"\beffect(?:ive)?\b|\bw\.?e\.?f\b|\b(?:valid|appli\w+|rates?) from\b|\bin force\b", re.I)
TOTAL = re.compile(r"\W*(?:grand |sub-?)?totals?\b|.*\btotal\W*$", re.IGNORECASE)
PERSON = re.compile(
    r"\b(?:(?:sur)?name|person|contact|owner|approver|approved by|manager|officer|head|lead)\b"
    r"(?! (?:no|num|phone|e-?mail))",
    re.IGNORECASE,
)
TELLING_STOP_WORDS = frozenset(("other", "before", "after", "without", "only", "own", "not", "out", "off", "down"))
"""Search ignores them, but they are all that tells "before tax" from "after tax"."""
HONORIFICS = frozenset(("mr", "mrs", "ms", "dr", "prof", "miss", "sir"))
RATE_WORDS = {"hourly": "hour", "daily": "day", "diem": "day", "nightly": "night", "weekly": "week"}
RATE_WORDS |= {"monthly": "month", "yearly": "year", "annual": "year", "annually": "year", "annum": "year"}

_LIGHT = """amount value number figure company year fiscal end ended period date respective respectively find report
locate provide compare compared versus listed stated according table level rate use used work worked working receive
make earn record recorded incur incurred express expressed account represent constitute contribute person group
dollar million thousand overall approximate approximately time info information detail name
month big large high quantity worth made base based relate related"""

_ALIKE = """
pay salary wage earn make compensation remuneration earnings | cost expense spend expenditure spent price fee money |
phone telephone tel mobile call ring cell extension ext | high highest max maximum top peak upper ceiling
cap limit | low lowest min minimum bottom cheapest least starting | age old | employee staff worker personnel
headcount person | percent percentage pct | change increase decrease variance growth rise difference decline | annual
yearly year annum | monthly month | weekly week | daily day | hourly hour | revenue sales turnover | income profit
earnings | deadline due cutoff | aircraft plane airplane fleet | stock share | use consume | buy purchase | average
avg | total overall | rent lease | title position role job designation | address location | website site url link |
price rate | start begin | day date | number quantity count | department dept team | company employer
"""

PHRASES = {"last day": "deadline", "last date": "deadline", "by when": "deadline", "cut off": "deadline"}
PHRASES |= {"when": "date day", "i": "employee", "we": "employee", "in charge": "manager head lead", "meal": "M&IE"}
PHRASES |= {"mail": "street", "postal": "street"}
"""The words that a label may use for a phrase of a question."""


@cache
def light_words() -> frozenset[str]:
    """Stems that say little about which cell is meant."""
    return frozenset(map(stem, _LIGHT.split()))


@cache
def alike() -> dict[str, frozenset[str]]:
    """For each stem, those that a table may use in its place."""
    others: dict[str, frozenset[str]] = {}
    for line in _ALIKE.split("|"):
        group = frozenset(map(stem, line.split()))
        for word in group:
            others[word] = others.get(word, frozenset()) | (group - {word})
    return others
