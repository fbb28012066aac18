"""A real `serve` process on the tests' loopback Slack: its memory when idle, and a burst of questions."""

from __future__ import annotations

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measure import Cost, Row, measured, percentile
from rag.library.records import Upload
from tests.support.bots import POLICYBOT, running_bot
from tests.support.slack_workspace import LoopbackSlack

BURST = 200
DISTINCT_QUESTIONS = 20
PATIENCE_SECONDS = 1800
SETTLE_SECONDS = 3
STARTS = 5
MEGABYTE = 1_000_000


def start_up() -> list[Row]:
    costs: dict[str, list[Cost]] = {"help": [], "python": []}
    with tempfile.TemporaryDirectory() as bytecode:
        # The first start compiles the modules, as an installation by pip has done.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        for _ in range(1 + STARTS):
            for name, command in (("help", [*POLICYBOT, "--help"]), ("python", [sys.executable, "-c", ""])):
                with measured(costs[name], children=True):
                    subprocess.run(command, check=True, capture_output=True, env=environment)
    ours, bare = (percentile(each[1:], 50) for each in costs.values())
    return [Row("`--help`, median", ours, f"Python alone: {bare}", None, "under 0.5 s", ours.wall < 0.5)]


async def under_load(data_dir: Path, questions: Sequence[str], pdf: Upload) -> list[Row]:
    # None of the developer's own settings, which could name a real workspace, store or model.
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ}
    async with LoopbackSlack() as slack:
        environment = inherited | slack.environment() | {"POLICYBOT_DATA_DIR": str(data_dir)}
        with (data_dir / "serve.log").open("wb") as log:
            async with running_bot(environment, cwd=data_dir, stdout=log, stderr=log) as bot:
                await bot.ready()
                await asyncio.sleep(SETTLE_SECONDS)
                idle = _megabytes(bot.process.pid)
                burst = await _burst(slack, questions[:DISTINCT_QUESTIONS], pdf)
                after = f"after the burst: {_megabytes(bot.process.pid)} MB"
    return [burst, Row("`serve`, idle with 10,000 chunks", f"{idle} MB", after, None, "under 800 MB", idle < 800)]


async def _burst(slack: Any, questions: Sequence[str], pdf: Upload) -> Row:
    people = [slack.add_user(f"Person {number}") for number in range(BURST)]
    channel = slack.add_channel("policies", people)
    slack.ack_seconds = PATIENCE_SECONDS
    # A trailing comment makes it a new file, all of whose passages must be embedded.
    await slack.say(people[0], channel, files={"new.pdf": pdf.data + b"\n%"})
    await slack.until(lambda: slack.downloads)
    await asyncio.sleep(SETTLE_SECONDS)
    assert not slack.posts, "the ingest ended before the burst began"

    asked = zip(people, islice(cycle(questions), BURST), strict=True)
    messages = dict(slack.compose(person, channel, question, mention=True) for person, question in asked)
    started = time.perf_counter()
    deliveries = await asyncio.gather(*(slack.emit(event) for events in messages.values() for event in events))
    acknowledged = time.perf_counter() - started
    await slack.until(lambda: all(slack.replies(channel, ts) for ts in messages), PATIENCE_SECONDS)
    answered = time.perf_counter() - started
    await asyncio.sleep(SETTLE_SECONDS)

    doubled = sum(len(slack.replies(channel, ts)) > 1 for ts in messages)
    holds = acknowledged < 3 and not doubled and all(delivery.acknowledged for delivery in deliveries)
    return Row(
        f"{BURST} people ask {len(questions)} questions at once, during an ingest",
        f"all {len(deliveries)} events acknowledged in {acknowledged:.2f} s; {doubled} answered twice",
        f"all answered in {answered:.0f} s",
        None,
        "3 s; none lost or doubled",
        holds,
    )


def _megabytes(pid: int) -> int:
    return round(psutil.Process(pid).memory_info().rss / MEGABYTE)
