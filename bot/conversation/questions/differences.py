"""Whether two answers to one question say different things."""

from __future__ import annotations

import re

from rag.answers import Answer

_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_WORD = re.compile(r"\w+")


def differ(old: Answer, new: Answer) -> bool:
    """A model words the same facts anew each time, so other words count only if the figures or quotes changed too."""
    if old.status != new.status:
        return True
    if _words(_shown(old)) == _words(_shown(new)):
        return False
    return set(_FIGURE.findall(_shown(old))) != set(_FIGURE.findall(_shown(new))) or _quotes(old) != _quotes(new)


def _shown(answer: Answer) -> str:
    return " ".join([answer.text, *(cell for row in answer.table or [] for cell in row)])


def _quotes(answer: Answer) -> set[tuple[str, ...]]:
    return {_words(citation.quote) for citation in answer.citations}


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
