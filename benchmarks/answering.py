"""Whole keyless answers: beside the encoder calls in them, from the cache, and in a growing library.

Run on its own, it measures this checkout beside another, such as a release. Install the dependencies of both, and
use an idle machine:

    python -m benchmarks.answering FOLDER --beside ../policybot-0.1.0
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from benchmarks.measure import HEADER, Cost, Row, mean, measured, percentile
from bot.wiring import Services
from rag.answers import Question
from rag.library.records import MEMBER
from tests.support.bots import POLICYBOT, running_bot
from tests.support.slack_workspace import LoopbackSlack

HERE = Path(__file__).resolve().parents[1]
MEGABYTE, MOST_MEGABYTES = 2**20, 800
INHERITED = ("PATH", "HOME", "XDG_CACHE_HOME", "HF_", "SSL_CERT_")
SAMPLE_SECONDS, PATIENCE_SECONDS = 0.02, 600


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

    methods = [(services.embedder, "embed_queries"), (services.cross_encoder, "score")]
    methods += [(services.sentence_encoder, name) for name in ("embed_queries", "embed_passages", "embed_words")]
    with ExitStack() as stack:
        for encoder, name in methods:
            stack.enter_context(patch.object(encoder, name, partial(record, getattr(encoder, name))))
        yield calls


class Checkout:
    """One version's code, with a library of its own and its default settings."""

    def __init__(self, code: Path, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        # None of the developer's own settings, which could name a real workspace, store or model.
        inherited = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
        # Versions keep different files beside a converted model.
        folders = {"PYTHONPATH": code, "POLICYBOT_DATA_DIR": work / "data", "POLICYBOT_MODEL_DIR": work / "models"}
        self._environment = inherited | {name: str(folder) for name, folder in folders.items()}
        self._work = work

    async def ingest(self, docs: Path) -> None:
        command = [*POLICYBOT, "ingest", str(docs)]
        process = await asyncio.create_subprocess_exec(*command, env=self._environment, cwd=self._work, stdout=2)
        await process.wait()

    @asynccontextmanager
    async def answering(self) -> AsyncIterator[Callable[[str], Awaitable[Cost]]]:
        command, pipe = [sys.executable, "-P", str(HERE / "benchmarks" / "answer_worker.py")], asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command, env=self._environment, cwd=self._work, stdin=pipe, stdout=pipe
        )
        assert process.stdin and process.stdout
        questions, costs = process.stdin, process.stdout

        async def ask(line: str) -> Cost:
            questions.write(f"{line}\n".encode())
            return Cost(*json.loads(await costs.readline()))

        try:
            assert await costs.readline() == b"ready\n", "the checkout did not start"
            yield ask
        finally:
            questions.close()
            await process.wait()

    async def peak_megabytes(self, questions: Sequence[str]) -> int:
        """Of `serve`, from its start until it has answered everyone. They all ask at once, in Slack."""
        slack: Any
        async with LoopbackSlack() as slack:
            people = [slack.add_user(f"Person {number}") for number in range(len(questions))]
            channel = slack.add_channel("policies", people)
            slack.ack_seconds = PATIENCE_SECONDS
            with (self._work / "serve.log").open("wb") as log:
                environment = self._environment | slack.environment()
                async with running_bot(environment, cwd=self._work, stdout=log, stderr=log) as bot:

                    async def serve() -> None:
                        await bot.ready()
                        asked = zip(people, questions, strict=True)
                        messages = dict(slack.compose(person, channel, text, mention=True) for person, text in asked)
                        await asyncio.gather(*(slack.emit(event) for events in messages.values() for event in events))
                        await slack.until(lambda: all(slack.replies(channel, ts) for ts in messages), PATIENCE_SECONDS)

                    serving, process, peak = asyncio.create_task(serve()), psutil.Process(bot.process.pid), 0
                    while not (await asyncio.wait([serving], timeout=SAMPLE_SECONDS))[0]:
                        peak = max(peak, process.memory_info().rss)
                    await serving
        return round(peak / MEGABYTE)


async def beside_checkout(folder: Path, other: Path, work: Path, sample: int) -> list[Row]:
    """The two take turns, and turns at going first, so that both meet the same conditions."""
    cases = [json.loads(line) for line in (folder / "questions.jsonl").read_text("utf-8").split("\n") if line.strip()]
    cases = [case for case in cases if not case.get("earlier")]
    count = min(sample, len(cases))
    cases = [cases[number * len(cases) // count] for number in range(count)]
    checkouts = Checkout(HERE, work / "this"), Checkout(other, work / "other")
    for checkout in checkouts:
        await checkout.ingest(folder / "docs")
    costs: tuple[list[Cost], list[Cost]] = [], []
    async with AsyncExitStack() as stack:
        askers = [await stack.enter_async_context(checkout.answering()) for checkout in checkouts]
        for number, case in enumerate(cases):
            for side in (number % 2, 1 - number % 2):
                costs[side].append(await askers[side](json.dumps(case)))
    ours, theirs = (percentile(each, 50) for each in costs)
    peak, their_peak = [await each.peak_megabytes([case["question"] for case in cases]) for each in checkouts]
    ratio, memory = ours.over(theirs), f"`serve`, peak while {count} people ask at once"
    return [
        Row(f"Uncached answer, median of {count}", ours, f"{other.name}: {theirs}", ratio, "0.5×", ratio.wall <= 0.5),
        Row(memory, f"{peak} MB", f"{other.name}: {their_peak} MB", None, "under 800 MB", peak < MOST_MEGABYTES),
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.answering", description="Measure beside another checkout.")
    parser.add_argument("folder", type=Path, help="holds docs/ and questions.jsonl, as for `policybot eval`")
    parser.add_argument("--beside", type=Path, required=True, help="the other checkout")
    parser.add_argument("--sample", type=int, default=60, help="how many of the questions to ask")
    parser.add_argument("--work", type=Path, help="keep the libraries here, which makes the next run much shorter")
    arguments = parser.parse_args()
    other = arguments.beside.resolve()
    if not (other / "bot" / "wiring.py").is_file():
        parser.error(f"{other} is not a checkout of policybot")
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        rows = asyncio.run(beside_checkout(arguments.folder.resolve(), other, work, arguments.sample))
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    main()
