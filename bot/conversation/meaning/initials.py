"""One question's initials, spelt out as another question has them."""

from __future__ import annotations

from bot.conversation.meaning.vocabulary import WORD
from rag.text.words import is_stop

MOST_INITIALS = 5


def spelt_out(text: str, other: str) -> str:
    """Encoders read initials badly. Typing slips are left alone: one letter also parts employer from employee."""
    words = WORD.findall(other)
    shared = {word.lower() for word in words}
    runs = (words[at : at + length] for length in range(2, MOST_INITIALS + 1) for at in range(len(words) - length + 1))
    phrases = {
        "".join(word[0] for word in run).lower(): " ".join(run)
        for run in runs
        if not (is_stop(run[0]) or is_stop(run[-1]))
    }

    def in_full(word: str) -> str:
        is_plain = word.lower() in shared or (is_stop(word) and not word.isupper())
        return word if is_plain else phrases.get(word.lower(), word)

    return WORD.sub(lambda match: in_full(match[0]), text)
