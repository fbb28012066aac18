"""Reads a message, once, into an `Ask`."""

from __future__ import annotations

from collections.abc import Sequence

from rag.answers import Question
from rag.question.ask import Ask
from rag.question.follow_up import resolve_follow_up


def read_question(question: Question, glossary: Sequence[tuple[str, str]] = ()) -> Ask:
    text = resolve_follow_up(question.text, question.earlier[-1].question if question.earlier else "")
    return Ask(question, text, follows=text != question.text)
