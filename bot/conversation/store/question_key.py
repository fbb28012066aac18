"""When two questions are the same question."""

from __future__ import annotations

from rag.text.words import WORD, fold, stem, word_set

# Far fewer than search's stop words: "not", "before", "over" and "who" all change what is asked.
_FILLERS = word_set("a an the please hi hello hey thanks i we my our do does is are am any there of")


def question_key(question: str) -> str:
    """Equal for questions that differ only in case, punctuation, inflection and filler words."""
    return " ".join(stem(word.casefold()) for word in WORD.findall(question) if fold(word) not in _FILLERS)
