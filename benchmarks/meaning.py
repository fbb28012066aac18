"""How well troubles are routed and owners' answers matched, with no model. It prints totals, never a message."""

from __future__ import annotations

import argparse
import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.conversation.meaning.entailment import Entailment
from bot.conversation.meaning.likeness import Likeness, Match
from bot.conversation.meaning.sameness import Sameness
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


async def _answers(likeness: Likeness, paths: Sequence[Path]) -> None:
    """All of a file's questions are saved at once, as they would be."""
    paraphrases: list[tuple[int, Match | None]] = []
    near_misses = []
    for path in paths:
        pairs = _lines([path])
        saved = [pair["question"] for pair in pairs]
        paraphrases += enumerate([await likeness.match(pair["paraphrase"], saved) for pair in pairs])
        near_misses += [await likeness.match(pair["near_miss"], saved) for pair in pairs]
    _row("Paraphrases served", [match == Match(own) for own, match in paraphrases], "at least 80%")
    _row("Paraphrases shown it as similar", [match == Match(own, is_sure=False) for own, match in paraphrases])
    _row(
        "Paraphrases served another's", [match and match.is_sure and match.number != own for own, match in paraphrases]
    )
    _row("Near misses served", [match and match.is_sure for match in near_misses], "at most 4%")
    _row("Near misses shown one as similar", [match and not match.is_sure for match in near_misses])


async def _report(arguments: argparse.Namespace) -> None:
    options = EncoderOptions()
    encoder = BertEmbedder(options, "sentence_encoder")
    second = None if arguments.no_second else BertEmbedder(options, "second_embedder")
    print("| What | Count | Share | Target |\n|---|---|---|---|")
    questions = [line["question"] for line in _lines(arguments.questions)]
    await _troubles(Troubles(encoder), _lines(arguments.troubles), questions)
    entailment = Entailment(options)
    if arguments.pairs:
        entailment.fetch()  # Or its absence would pass for a bad score.
    sameness = Sameness(encoder, second, entailment)
    await _answers(Likeness(encoder, sameness), arguments.pairs)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.meaning", description=__doc__)
    for name, lines in (
        ("--troubles", '{text, kind, danger}, where kind is "policy" for a question that is no trouble'),
        ("--questions", "{question}, none of them a trouble"),
        ("--pairs", "{question, answer, paraphrase, near_miss}"),
    ):
        parser.add_argument(name, type=Path, nargs="+", default=[], help=f"JSON lines of {lines}")
    parser.add_argument("--no-second", action="store_true", help="as with POLICYBOT_SECOND_EMBEDDER=none")
    asyncio.run(_report(parser.parse_args()))


if __name__ == "__main__":
    main()
