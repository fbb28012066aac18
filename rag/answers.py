"""A question, the passages found for it, and its answer."""

from __future__ import annotations

from datetime import date
from typing import Literal

from rag.documents import Chunk, Record

Status = Literal["answered", "clarify", "not_found", "error"]


class Question(Record):
    text: str
    today: date
    """In the asker's time zone."""
    background: str = ""
    """For one part of a longer message, the rest of it: that may name a site or grade, but asks nothing here."""


class Passage(Record):
    version_id: str
    document: str
    chunk: Chunk
    text: str
    """The chunk's text, or more where it was expanded."""
    score: float = 0.0
    scores: dict[str, float] = {}
    """Each stage's own score."""


class Citation(Record):
    document: str
    version_id: str
    page: int | None = None
    section: str = ""
    quote: str = ""
    row: str | None = None
    column: str | None = None
    ocr: bool = False


class Choice(Record):
    """One way to settle an unclear question."""

    label: str
    question: str


class Answer(Record):
    """Every string is plain text: surfaces escape it and never read it as markup."""

    status: Status
    text: str
    table: list[list[str]] | None = None
    """Header first."""
    working: list[str] = []
    """The steps and assumptions behind a computed figure."""
    notes: list[str] = []
    """Warnings that go with the answer: a scanned figure, a coming change, a model's answer set aside."""
    confidence: float = 0.0
    citations: list[Citation] = []
    choices: list[Choice] = []
    context: list[Passage] = []
    cached: bool = False
    seconds: float = 0.0
    timings: dict[str, float] = {}
    """Seconds by stage."""


class Proposal(Record):
    """One way of answering, to be weighed against the others."""

    answer: Answer
    strength: float
    """From 0 to 1: how much of the question it explains. From 0.5 it can stand alone; from 0.8 it beats prose."""
