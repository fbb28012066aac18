"""How well troubles are routed and owners' answers matched, with no model. It prints totals, never a message."""

from __future__ import annotations

import argparse
import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.conversation.meaning.likeness import Likeness
from bot.conversation.meaning.troubles import KINDS, Troubles
from rag.encoders.bert import BertEmbedder
from rag.encoders.options import EncoderOptions


def _lines(paths: Sequence[Path]) -> list[dict[str, Any]]:
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines() if line.strip()]


def _row(what: str, outcomes: Sequence[object], target: str = "") -> None:
    if outcomes:
        count = sum(map(bool, outcomes))
        print(f"| {what} | {count} of {len(outcomes)} | {count / len(outcomes):.0%} | {target} |")


async def _troubles(troubles: Troubles, messages: Sequence[dict[str, Any]], questions: Sequence[str]) -> None:
    reports = [each for each in messages if each["kind"] in KINDS]
    judged = [await troubles.judge(each["text"]) for each in reports]
    personal = await troubles.may_be_personal([each["text"] for each in reports])
    dangers = [trouble for trouble, each in zip(judged, reports, strict=True) if each.get("danger")]
    _row("Troubles routed", judged, "at least 90%")
    _row("Troubles kept from owners", personal)
    _row("Dangers routed, and so told to call emergency services", dangers)
    _row("Dangers told that first", [trouble and trouble.is_urgent for trouble in dangers])
    on_the_subject = [each["text"] for each in messages if each["kind"] not in KINDS]
    _row("Policy questions on those subjects routed", [await troubles.judge(text) for text in on_the_subject])
    _row("Ordinary questions routed", [await troubles.judge(text) for text in questions], "at most 2%")


async def _answers(likeness: Likeness, pairs: Sequence[dict[str, Any]]) -> None:
    """All the answers are saved at once, as they would be."""
    saved = [pair["question"] for pair in pairs]
    found = [await likeness.same_as(pair["paraphrase"], saved) for pair in pairs]
    _row("Paraphrases served", [each == number for number, each in enumerate(found)], "at least 80%")
    _row("Paraphrases given another's answer", [each not in (None, number) for number, each in enumerate(found)])
    missed = [await likeness.same_as(pair["near_miss"], saved) is not None for pair in pairs]
    _row("Near misses served", missed, "at most 4%")


async def _report(arguments: argparse.Namespace) -> None:
    encoder = BertEmbedder(EncoderOptions(), "sentence_encoder")
    print("| What | Count | Share | Target |\n|---|---|---|---|")
    questions = [line["question"] for line in _lines(arguments.questions)]
    await _troubles(Troubles(encoder), _lines(arguments.troubles), questions)
    await _answers(Likeness(encoder), _lines(arguments.pairs))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.meaning", description=__doc__)
    for name, lines in (
        ("--troubles", '{text, kind, danger}, where kind is "policy" for a question that is no trouble'),
        ("--questions", "{question}, none of them a trouble"),
        ("--pairs", "{question, paraphrase, near_miss}"),
    ):
        parser.add_argument(name, type=Path, nargs="+", default=[], help=f"JSON lines of {lines}")
    asyncio.run(_report(parser.parse_args()))


if __name__ == "__main__":
    main()
