"""Whole keyless answers: beside the encoder calls in them, from the cache, and in a growing library."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

from benchmarks.measure import Cost, Row, mean, measured, percentile
from bot.wiring import Services
from rag.answers import Question
from rag.library.records import MEMBER


async def ask_all(services: Services, questions: Sequence[Question], *, use_cache: bool = False) -> list[Cost]:
    costs: list[Cost] = []
    for question in questions:
        with measured(costs):
            view = await services.library.view(MEMBER, question.today)
            await services.engine.answer(question, view, use_cache=use_cache)
    return costs


async def beside_encoders(services: Services, questions: Sequence[Question]) -> list[Row]:
    await services.warm_up()
    uncached: list[Cost] = []
    bare: list[Cost] = []
    for question in questions:
        with _recorded(services) as calls:
            uncached += await ask_all(services, [question], use_cache=True)
        with measured(bare):
            for call in calls:
                call()
    cached = mean(await ask_all(services, questions, use_cache=True))
    slow, typical = percentile(uncached, 95), mean(uncached)
    overhead, saving = typical.over(mean(bare)), cached.over(typical)
    return [
        Row(f"Uncached answer, p95 of {len(questions)}", slow, "", None, "under 1 s", slow.wall < 1),
        Row(
            "Uncached answer, mean", typical, f"its encoder calls: {mean(bare)}", overhead, "1.3×", overhead.wall <= 1.3
        ),
        Row("Cached answer, mean", cached, "the uncached mean", saving, "under 0.05×", saving.wall < 0.05),
    ]


async def across_sizes(small: Services, large: Services, questions: Sequence[Question]) -> list[Row]:
    """The two libraries take turns, so that both meet the same conditions."""
    for services in (small, large):
        await services.warm_up()
    costs = [[(await ask_all(each, [question]))[0] for each in (small, large)] for question in questions]
    at_small, at_large = (mean(column) for column in zip(*costs, strict=True))
    ratio = at_large.over(at_small)
    return [Row("Answer at 100,000 chunks, mean", at_large, f"at 10,000: {at_small}", ratio, "1.3×", ratio.wall <= 1.3)]


@contextmanager
def _recorded(services: Services) -> Iterator[list[Callable[[], object]]]:
    """The encoder calls made in this block, ready to be made again."""
    calls: list[Callable[[], object]] = []

    def record(method: Callable[..., object], *arguments: Any) -> object:
        calls.append(partial(method, *arguments))
        return method(*arguments)

    with ExitStack() as stack:
        for encoder, name in ((services.embedder, "embed_queries"), (services.cross_encoder, "score")):
            stack.enter_context(patch.object(encoder, name, partial(record, getattr(encoder, name))))
        yield calls
