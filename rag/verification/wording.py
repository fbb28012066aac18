"""The little that the verifier knows of language: clauses, denials, and the words around a figure."""

from __future__ import annotations

import re

from rag.text.words import WORD, fold, is_stop, word_set

_BREAK = re.compile(
    r"[;|\n()—]|[,:](?!\d)|\.\s|\s[-–]\s|\b(?:but|while|whereas|so|and|or|versus|vs|against)\b", re.IGNORECASE
)
_DENIALS = word_set("not no never cannot neither nor none nothing nobody without")
_ENGLISH = word_set(
    """the is are be been of and you your yours it its they their we our this that these those to for with from by at
    on or if not can may must should would have has get gets there what when how who which than then does my i"""
)
_SHARED = word_set("is of to on or at be by i we has my for")
"""English words that other languages have too."""
ENGLISH_SHARE = 0.1


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


def is_foreign(text: str) -> bool:
    """Whether running text lacks the small words of English. A few words alone show nothing."""
    said = [word for word in words(text) if word[0].isalpha()]
    plain = [word for word in WORD.findall(text) if word[0].isalpha() and not word[0].isupper()]
    english = sum(0.3 if word in _SHARED else 1 for word in said if word in _ENGLISH or "'" in word[-3:])
    return (len(plain) >= 2 or not all(word.isascii() for word in plain)) and english < ENGLISH_SHARE * len(plain)


def clauses(text: str) -> list[tuple[int, int]]:
    """The spans between commas, brackets and joining words."""
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a span in its clause."""
    reach = 200
    before, after = _BREAK.split(text[max(0, start - reach) : start]), _BREAK.split(text[end : end + reach], 1)
    return before[-1], after[0]


def denies(text: str) -> bool:
    return any(word in _DENIALS or word.endswith("n't") for word in words(text))


def next_subject_words(text: str) -> list[str]:
    """The words that open a text, up to the first that carries no subject."""
    opening = []
    for word in words(text)[:3]:
        if is_stop(word) or word[0].isdigit():
            break
        opening.append(word)
    return opening


def _table(lines: str) -> dict[str, str]:
    return {word: line.split(":")[0].strip() for line in lines.splitlines() for word in line.split(":")[1].split()}


# Spanish, Portuguese, French, Italian, German and Dutch, as `fold` spells them.
FOREIGN_UNITS = _table(
    """hour: hora horas heure heures ora ore stunde stunden uur uren
    day: dia dias jour jours giorno giorni tag tage tagen dag dagen
    week: semana semanas semaine semaines settimana settimane woche wochen weken
    month: mes meses mois mese mesi monat monate monaten maand maanden
    year: ano anos an ans annee annees anno anni jahr jahre jahren jaar jaren"""
)
FOREIGN_MONTHS = _table(
    """1: enero janeiro janvier gennaio januar januari
    2: febrero fevereiro fevrier febbraio februar februari
    3: marzo marco mars marz maart
    4: abril avril aprile april
    5: mayo maio mai maggio mei
    6: junio junho juin giugno juni
    7: julio julho juillet luglio juli
    8: agosto aout august augustus
    9: septiembre setembro septembre settembre september
    10: octubre outubro octobre ottobre oktober
    11: noviembre novembro novembre november
    12: diciembre dezembro decembre dicembre dezember december"""
)
PERIODS = _table(
    """hour: hourly
    day: daily diem
    night: nightly
    week: weekly
    fortnight: fortnightly biweekly
    month: monthly
    quarter: quarterly
    year: yearly annual annually annum"""
)
IMPLIED = {
    "half": "0.5, 50%, 6 months, 30 minutes, 1.5",
    "quarter": "0.25, 25%, 3 months",
    "quarterly": "3 months",
    "full": "100%",
    "fully": "100%",
    "double": "2, 200%",
    "twice": "2",
    "both": "2",
    "once": "1",
    "dozen": "12",
    "fortnight": "2 weeks",
    "biweekly": "2 weeks",
    "noon": "12:00",
    "midnight": "0:00, 24:00, 12 am",
} | {word: f"1 {unit}" for word, unit in PERIODS.items() if unit in ("week", "month", "year")}
"""Figures that a document gives in a word."""
