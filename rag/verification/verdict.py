"""Why an answer is set aside."""

from __future__ import annotations

from enum import StrEnum


class Fault(StrEnum):
    ABSENT = "a value that the cited passages do not hold"
    MISPLACED = "a value that belongs to something else"
    OFF_QUESTION = "something other than what was asked for"
    AMBIGUOUS = "a cell that nothing tells from its neighbour"
    UNIT = "a figure with another unit, period or bound"
    NEGATION = "the opposite of its source"
    NAME = "a name that its source does not give"
    QUOTE = "a quotation that is not in its source"
    WORDING = "a statement that its source does not make"
    ARITHMETIC = "a calculation that does not hold"


class Unsupported(Exception):
    """`text` is the model's, so it is kept out of the message, which may be logged."""

    def __init__(self, fault: Fault, text: str) -> None:
        super().__init__(fault.value)
        self.fault, self.text = fault, text
