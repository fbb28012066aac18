"""The real bot against a loopback Slack that enforces the documented rate limits. Run it from a checkout."""

from __future__ import annotations

import argparse
import asyncio
import random
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import HEADER, Row
from bot.server import run_until
from bot.settings import Settings
from bot.wiring import open_services
from rag.library.records import Upload
from tests.support.slack_limits import RateLimits
from tests.support.slack_workspace import LoopbackSlack

THINGS = """bicycle parking laptop lunch gym language conference relocation childcare eyewear uniform headset book taxi
hotel breakfast wedding birthday internet electricity desk chair monitor phone coffee massage museum theatre ferry
tram passport visa luggage laundry postage stationery software charity gardening music"""
PEOPLE = 30
A_MINUTE = 20
SOON_SECONDS = 5.0
PATIENCE_SECONDS = 180
LOOK_UPS = ("users.info", "users.conversations", "conversations.info", "conversations.members")


@dataclass(frozen=True)
class Asked:
    place: str
    ts: str
    amount: str


class Workspace:
    """Forty documents, each in a channel of its own, half of them private. Everyone is in half of those."""

    def __init__(self, slack: Any) -> None:
        self.slack, self.random = slack, random.Random(1)
        self.people = [slack.add_user(f"P{number}") for number in range(PEOPLE)]
        self.things = THINGS.split()
        self.channels = [
            slack.add_channel(
                thing, self.people[number // 2 % 2 :: 2] if number % 2 else self.people, private=bool(number % 2)
            )
            for number, thing in enumerate(self.things)
        ]

    def uploads(self) -> list[Upload]:
        return [
            Upload(
                f"{thing}.md",
                f"# {thing.title()} policy\n\nThe {thing} allowance is ${100 + number} a year.\n".encode(),
                place=f"slack:{self.channels[number]}",
                visibility="private" if number % 2 else "public",
            )
            for number, thing in enumerate(self.things)
        ]

    async def ask(self, person: str, channel: str | None) -> Asked:
        """In a direct message, about any document that they may see; in a channel, about a public one."""
        seen = [
            n
            for n, each in enumerate(self.channels)
            if not n % 2 or (not channel and person in self.slack.channels[each].members)
        ]
        number, place = self.random.choice(seen), channel or self.slack.dm(person)
        text = f"How much is the {self.things[number]} allowance?"
        return Asked(place, await self.slack.say(person, place, text, mention=bool(channel)), f"${100 + number}")

    def replies(self, asked: Asked) -> list[Any]:
        after = [post for post in self.slack.posts if post.channel == asked.place and post.ts > asked.ts]
        return after[:1] if asked.place.startswith("D") else [post for post in after if post.thread == asked.ts]

    async def waits(self, questions: Sequence[Asked]) -> list[float]:
        """The seconds to each right answer that came once. One that did not is left out."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(map(self.replies, questions)) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        found = [(asked, self.replies(asked)) for asked in questions]
        return [
            float(posts[0].ts) - float(asked.ts)
            for asked, posts in found
            if len(posts) == 1 and asked.amount in posts[0].text
        ]


@asynccontextmanager
async def _running() -> AsyncIterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        async with LoopbackSlack() as slack:
            slack.members_a_page, workspace, stop = 999, Workspace(slack), asyncio.Event()
            # The defaults, whatever the environment says: embedded stores, no language model, and no real Slack.
            given = Settings(_env_file=None, **slack.environment())
            tokens = {name: getattr(given, name) for name in ("slack_bot_token", "slack_app_token", "slack_api_url")}
            async with open_services(Settings.model_construct(data_dir=Path(folder), **tokens)) as services:
                for upload in workspace.uploads():
                    await services.pipeline.ingest(upload)
                await services.warm_up()
                bot = asyncio.create_task(run_until(stop, services, None, take_events=True))
                try:
                    await workspace.waits([await workspace.ask(workspace.people[0], None)])
                    yield workspace
                finally:
                    stop.set()
                    await bot


async def _steady(workspace: Workspace, seconds: float, direct_share: float) -> list[Row]:
    slack, questions, started = workspace.slack, [], time.monotonic()
    for number in range(max(round(seconds * A_MINUTE / 60), 1)):
        await asyncio.sleep(started + number * 60 / A_MINUTE - time.monotonic())
        channel = None if workspace.random.random() < direct_share else workspace.random.choice(workspace.channels[::2])
        questions.append(await workspace.ask(workspace.people[number % PEOPLE], channel))
    waits = await workspace.waits(questions)
    p95 = float(np.percentile(waits or [np.inf], 95))
    look_ups = sum(method in LOOK_UPS for method, _ in slack.calls) / len(questions)
    what = f"{A_MINUTE} questions a minute for {seconds:.0f} s"
    return [
        Row(f"{what}: answered", f"{len(waits)} of {len(questions)}", "", None, "all", len(waits) == len(questions)),
        Row(f"{what}: p95", f"{p95:.2f} s", "", None, "under 5 s", p95 < SOON_SECONDS),
        Row("Look-ups a question", f"{look_ups:.1f}", _throttled(slack), None, "at most 3", look_ups <= 3),
    ]


async def _burst(workspace: Workspace, mentions: int) -> list[Row]:
    slack, people = workspace.slack, workspace.people
    burst = await asyncio.gather(*(workspace.ask(people[n % PEOPLE], workspace.channels[0]) for n in range(mentions)))
    directs = []
    for person in people[:3]:
        directs.append(await workspace.ask(person, None))
        await asyncio.sleep(mentions / 4)
    waits, direct_waits = await workspace.waits(burst), await workspace.waits(directs)
    slowest = max(direct_waits) if len(direct_waits) == len(directs) else np.inf
    deadline = time.monotonic() + PATIENCE_SECONDS
    while slack.reactions and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    once = f"{len(await workspace.waits(burst))} of {mentions}, the last after {max(waits, default=0):.0f} s"
    return [
        Row(
            "Mentions in one channel, answered once",
            once,
            _throttled(slack),
            None,
            "all",
            once.startswith(f"{mentions} "),
        ),
        Row(
            "The slowest of three direct messages meanwhile",
            f"{slowest:.2f} s",
            "",
            None,
            "under 5 s",
            slowest < SOON_SECONDS,
        ),
        Row("Reactions left behind", len(slack.reactions), "", None, "none", not slack.reactions),
    ]


def _throttled(slack: Any) -> str:
    return "429s: " + (", ".join(f"{count} {method}" for method, count in Counter(slack.throttled).items()) or "none")


async def _report(arguments: argparse.Namespace) -> None:
    print(HEADER, flush=True)
    async with _running() as workspace:
        for part in (
            lambda: _steady(workspace, arguments.seconds, arguments.direct),
            lambda: _burst(workspace, arguments.mentions),
        ):
            workspace.slack.rate_limits = workspace.slack.rate_limits or RateLimits()
            workspace.slack.calls.clear()
            workspace.slack.throttled.clear()
            print(*await part(), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.rate_limits", description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="how long the steady questions go on")
    parser.add_argument("--direct", type=float, default=0.5, help="the share of them that are direct messages")
    parser.add_argument("--mentions", type=int, default=40, help="the size of the burst that follows")
    asyncio.run(_report(parser.parse_args()))


if __name__ == "__main__":
    main()
