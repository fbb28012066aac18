"""What the verifier is given, and what it gives back."""

from dataclasses import dataclass, field
from enum import StrEnum

from rag.evidence import Evidence


@dataclass(frozen=True)
class Claim:
    """One sentence or list item of an answer, with the units that it cites."""

    text: str
    evidence: tuple[Evidence, ...]
    calculations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Support:
    evidence: tuple[Evidence, ...]
    """What to cite: a row is narrowed to the cells that were read."""
    working: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    """The parts of the claim's text that are the answer's figures."""


class Kind(StrEnum):
    FIGURE = "figure"
    CONTACT = "contact"
    NAME = "name"
    UNIT = "unit"
    BOUND = "bound"
    DENIAL = "denial"
    NEIGHBOUR = "neighbour"
    ARITHMETIC = "arithmetic"
    DIRECTION = "direction"
    ECHO = "echo"
    UNRELATED = "unrelated"


@dataclass(frozen=True)
class Fault:
    kind: Kind
    """Safe to log."""
    message: str
    """For the model to repair the claim by. It quotes the claim and the documents, so it is never logged."""
