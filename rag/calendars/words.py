"""The words in which documents and people speak of calendars, as stems."""

from rag.text.values import MONTHS, WEEKDAYS
from rag.text.words import stems, subject_stems


def stem_set(words: str) -> frozenset[str]:
    return frozenset(stems(words))


def says(text: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(stems(text))


CLOSED = stem_set("closed closure shut shutdown")
HOLIDAY = CLOSED | stem_set("holiday hols")
OPTIONAL = stem_set("optional restricted floating floater flexible flexi discretionary rh")
MANDATORY = stem_set("mandatory fixed compulsory gazetted")
_KINDS = stem_set("public bank stat statutory national federal legal regional")
PLACES = stem_set("office location site campus branch region state province territory jurisdiction country city")
CONDITION = stem_set("only except excluding not half noon pm afternoon dismissal")
_USUAL = stem_set("day date year list calendar schedule observed official designated company staff employee team")
GENERAL = HOLIDAY | OPTIONAL | MANDATORY | _KINDS | PLACES | _USUAL
"""These tell no calendar or holiday from another."""
_SEASONS = "spring summer autumn fall winter term semester session"
_TIMES = stem_set(f"{' '.join(MONTHS + WEEKDAYS)} {_SEASONS} fiscal fy upcoming past weekend")
_PARTS = stem_set("paid additional extra non working regular special option actual university annexure appendix break")


def own_words(label: str) -> frozenset[str]:
    """What is left of a heading without all that any calendar might say: a site's name, if anything."""
    return frozenset(word for word in subject_stems(label) - GENERAL - _TIMES - _PARTS if word[1:].isalpha())
