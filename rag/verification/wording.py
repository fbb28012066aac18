"""The little that the verifier knows of language: clauses, denials, and the words around a figure."""

import re

from rag.text.words import WORD, fold, word_set, words

_BREAK = re.compile(
    r"[;|\n()—]|[,:](?!\d)|\.\s|\s[-–]\s|\b(?:but|while|whereas|so|and|or|plus|versus|vs|against)\b", re.IGNORECASE
)
_DENIALS = word_set("not no never cannot neither nor none nothing nobody without")
_ENGLISH = word_set(
    """the is are been and you your yours it its they their our this that these those to for with from of
    if not can may must should would have has get gets there what when how who which than then does"""
)
ENGLISH_SHARE, REACH = 0.1, 200


def is_foreign(text: str, known: str = "") -> bool:
    """Whether a text lacks the small words of English, and is not just a terse copy of English that is `known`."""
    plain = [word for word in WORD.findall(text) if word[0].isalpha() and not word[0].isupper()]
    if sum(word in _ENGLISH for word in words(text)) >= ENGLISH_SHARE * len(plain):
        return False
    copied = set(words(known)) if known and not is_foreign(known) else set()
    new = [word for word in plain if fold(word) not in copied]
    return 2 * len(new) > len(plain) and (len(new) >= 2 or not new[0].isascii())


def clauses(text: str) -> list[tuple[int, int]]:
    """The spans between commas, brackets and joining words."""
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a span in its clause."""
    return _BREAK.split(text[max(0, start - REACH) : start])[-1], _BREAK.split(text[end : end + REACH], 1)[0]


def denies(text: str) -> bool:
    return any(word in _DENIALS or word.endswith("n't") for word in words(text))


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
