"""Whether a question is in another language than English. It is too short for statistics, so common words decide."""

from __future__ import annotations

import re
import unicodedata

from rag.text.words import STOP_WORDS, fold, word_set

# Without accents, and without words that English has too.
_FOREIGN = word_set(
    """que cual cuales cuanto cuanta cuantos cuantas cuando donde como quien puedo tengo tenemos dias el los las
    del una por para es mi mis de la en se un y hay desde trabajar
    quel quelle quels quelles combien quand comment je ai est sont le les des du une mon ma mes pour avec nous puis peut
    jours ou il qui au aux
    wie viele viel wann wo wer welche ich habe haben kann darf gibt ist sind der das den dem ein eine einen mein meine
    und fur mit nicht bekomme tage wird zu im
    quantos quantas quanto qual quais onde eu tenho posso meu minha uma sao nao da dos
    quanti quante quale sono ho di della che gli giorni
    hoeveel wanneer waar hoe ik heb mijn het een van voor dagen wat
    ile jak kiedy gdzie czy mam jest moge sie dni
    hur manga nar jag har kan och ett hvor mange jeg hvordan dagar
    berapa saya apa bagaimana yang hari kac nasil bir icin gun kitne kitni kya hai mujhe kaise kab"""
)
_WORD = re.compile(r"[^\W\d_]+")


def is_foreign(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    if 2 * sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters) > len(letters):
        return True
    words = _WORD.findall(text)
    # A capital marks a name, as in "Cinco de Mayo" or "La Paz", which an English question may hold.
    plain = [fold(word) for number, word in enumerate(words) if word.islower() or number == 0]
    foreign = sum(word in _FOREIGN for word in plain)
    foreign += "¿" in text or any(not word.isascii() for word in words if word.islower())
    return foreign >= 2 and foreign > sum(word in STOP_WORDS and len(word) > 2 for word in plain) * 2
