"""The questions that the library failed, grouped by meaning. Home, the digest and the report all draw on this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from bot.conversation.desk import Desk
from bot.conversation.store.usage import Kind, Miss, Totals
from bot.conversation.store.verified import VerifiedAnswer
from rag.text.phrases import counted, shortened

LONGEST_WORDING = 100


@dataclass(frozen=True)
class Gap:
    misses: Sequence[Miss]
    """Of one kind, newest first."""

    @property
    def kind(self) -> Kind:
        return self.misses[0].kind

    @property
    def example(self) -> Miss:
        """The newest asking, of those that anyone could read if there are any."""
        return next((each for each in self.misses if each.visibility == "public"), self.misses[0])

    @property
    def detail(self) -> str:
        """Why it was voted down, and how else it was put."""
        reasons = Counter(reason.lower() for miss in self.misses for reason in miss.reasons)
        wordings = {miss.question.casefold(): miss.question for miss in self.misses}
        del wordings[self.example.question.casefold()]
        others = [f"“{shortened(each, LONGEST_WORDING)}”" for each in list(wordings.values())[:2]]
        parts = [f"{reason} ({count})" for reason, count in reasons.most_common()]
        return "; ".join([*parts, *([f"also as {' and '.join(others)}"] if others else [])])

    @property
    def summary(self) -> str:
        return "; ".join(filter(None, (f"Asked {counted(len(self.misses), 'time')}", self.detail)))


async def find_gaps(desk: Desk, misses: Sequence[Miss], answers: Sequence[VerifiedAnswer]) -> list[Gap]:
    """Most asked first. Without what may be a personal report, and what one of the answers has since settled."""
    personal = await desk.troubles.may_be_personal([miss.question for miss in misses])
    gaps = []
    for kind in get_args(Kind):
        alike = [
            miss for miss, is_personal in zip(misses, personal, strict=True) if miss.kind == kind and not is_personal
        ]
        for group in await desk.likeness.groups([miss.question for miss in alike]):
            gap = Gap([alike[number] for number in group])
            since = [answer.question for answer in answers if answer.created_at > gap.misses[0].asked_at]
            if await desk.likeness.same_as(gap.example.question, since, use_model=False) is None:
                gaps.append(gap)
    return sorted(gaps, key=lambda gap: (len(gap.misses), gap.misses[0].asked_at), reverse=True)


def in_words(totals: Totals) -> str:
    if not totals.asked:
        return "No questions."
    return (
        f"{counted(totals.asked, 'question')}, {totals.answered / totals.asked:.0%} answered. "
        f"Votes: {totals.helpful:,} helpful, {totals.unhelpful:,} not."
    )
