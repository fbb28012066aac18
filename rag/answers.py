"""A question, the passages found for it, and its answer."""

from datetime import date
from typing import Literal

from rag.documents import Chunk, Record

Status = Literal["answered", "clarify", "not_found", "error"]
Verdict = Literal["yes", "no", "depends"]


class Earlier(Record):
    """One of the asker's previous messages."""

    question: str
    answer: str = ""
    """The reply's text, where it is known."""


class Profile(Record):
    """What the asker has told us of themselves. It picks their calendar and rules."""

    office: str = ""
    country: str = ""
    employment: str = ""

    @property
    def facts(self) -> list[str]:
        return [fact for fact in (self.office, self.country, self.employment) if fact]


class Question(Record):
    text: str
    today: date
    """In the asker's time zone."""
    earlier: list[Earlier] = []
    """Oldest first. The engine decides whether `text` builds on them."""
    profile: Profile = Profile()
    glossary: list[tuple[str, str]] = []
    """Words and their meanings that owners added, beside those of the setting."""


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
    about: Literal["office", "country", "employment"] | None = None
    """Where the label is a fact about the asker: the field of their `Profile` that would settle it next time."""


class Answer(Record):
    """Every string is plain text: surfaces escape it and never read it as markup."""

    status: Status
    text: str
    """A list has a line an item. A link stands as its address."""
    verdict: Verdict | None = None
    values: list[str] = []
    """The parts of `text` that are the answer itself, for a surface to set in bold."""
    table: list[list[str]] | None = None
    """Header first."""
    working: list[str] = []
    """The steps and assumptions behind a computed figure."""
    notes: list[str] = []
    """Warnings that go with the answer: a scanned figure, a coming change, a model's answer set aside."""
    confidence: float = 0.0
    citations: list[Citation] = []
    related: list[Citation] = []
    """With `not_found`: the closest passages, each shown as its `quote` under its source."""
    choices: list[Choice] = []
    standalone: str = ""
    """For a follow-up, the question in words that need no earlier message."""
    context: list[Passage] = []
    is_fallback: bool = False
    """Whether the model's answer was wanted and could not be had in full."""
    cached: bool = False
    seconds: float = 0.0
    timings: dict[str, float] = {}
    """Seconds by stage."""
