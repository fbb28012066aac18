"""A plan, with how much of the question it explains."""

from __future__ import annotations

from dataclasses import dataclass, field

from rag.tables.candidates import Candidate, weigh
from rag.tables.english import Cue
from rag.tables.matcher import Credit, merge
from rag.tables.plans import Operation, Plan
from rag.tables.query import Query

CUE_CREDIT = 0.8
"""For a word that an operation explains. A label that says it earns more, so a stated figure beats a computed one."""
LABEL_CREDIT = 0.45
"""With this much credit from a label, a word such as "average" is that label's and cues nothing."""
EXTREMES = {Cue.HIGHEST: Operation.HIGHEST, Cue.LOWEST: Operation.LOWEST}


@dataclass
class Draft:
    plan: Plan
    operands: list[Candidate]
    used: list[int] = field(default_factory=list)
    """The terms that the operation explains."""
    bonus: float = 0.0

    @property
    def own(self) -> Credit:
        """What its rows, its columns and its operation explain."""
        return merge([*(operand.own for operand in self.operands), dict.fromkeys(self.used, CUE_CREDIT)])

    @property
    def credit(self) -> Credit:
        return merge([self.own, *(operand.credit for operand in self.operands)])

    @property
    def score(self) -> float:
        bias = sum(operand.bias for operand in self.operands) / len(self.operands)
        return round(weigh(self.operands[0].binding.query, self.credit) + bias + self.bonus, 6)


def live(cue: Cue, *operands: Candidate) -> bool:
    """Whether the question cues an operation with words that are not merely a label's, as in "Average age"."""
    binding = operands[0].binding
    terms = binding.query.cued(cue)
    if cue in EXTREMES:  # "minimum wage" may be what the whole table is of
        terms = [index for index in terms if min(binding.scope.get(at, 0) for at in (index, index + 1)) < LABEL_CREDIT]
    return any(all(operand.own.get(index, 0) < LABEL_CREDIT for operand in operands) for index in terms)


def change(query: Query) -> Operation:
    return Operation.PERCENT_CHANGE if Cue.PERCENT in query.cues else Operation.DIFFERENCE
