"""How many of a model's claims the verifier sets aside, and how many it stops once a script has made them wrong.

    python -m benchmarks.verifier FOLDER REPLIES [--docs PATH] [--library DIR] [--record URL --model NAME] [-v]

FOLDER is as for `policybot eval`. Its questions go through the real engine, and the model's replies come from the
files in REPLIES. Only totals are printed, unless -v is given. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import asyncio
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from unittest.mock import patch

from rich.console import Console

from benchmarks.mutations import CELLS, CONTACTS, DIGITS, OTHERS_CONTACT, UNITS, mutations
from benchmarks.replay import Replay, replaying
from bot.cli.asking import Asked, answer, get_ready, numbered_lines
from bot.cli.common import err
from bot.cli.ingest import ingest_paths
from bot.evaluation import Case, holds
from bot.settings import load_settings
from bot.wiring import open_services
from rag.answers import Answer
from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.verification.verifier import Claim, Fault, Support, verify

MOST_SET_ASIDE = 0.03
LEAST_STOPPED = {CONTACTS: 1.0, DIGITS: 0.99, UNITS: 0.99, CELLS: 0.95, OTHERS_CONTACT: None}
MOST_CALLS, MOST_TOKENS, MOST_SECONDS = 1.5, 10_000, 0.3
PATIENCE = 3600.0
"""Seconds for a small model on a CPU."""


@dataclass(frozen=True)
class Draft:
    """What one call of the verifier was given."""

    claims: Sequence[Claim]
    ask: Ask
    seen: Sequence[Evidence]


@dataclass
class Run:
    case: Case
    answer: Answer
    drafts: list[Draft] = field(default_factory=list)
    """The model's first answer to the question, and its repair."""

    @property
    def is_right(self) -> bool:
        """Whether the first draft states all that the case expects, and nothing that it forbids."""
        text = "\n".join(claim.text for claim in self.drafts[0].claims)
        expected = [[value] if isinstance(value, str) else value for value in self.case.expect]
        states_all = all(any(holds(text, way) for way in ways) for ways in expected)
        return bool(expected) and states_all and not any(holds(text, value) for value in self.case.forbid)


@contextmanager
def watching_the_verifier() -> Iterator[list[Draft]]:
    drafts: list[Draft] = []

    def watched(claims: Sequence[Claim], ask: Ask, seen: Sequence[Evidence]) -> list[Support | Fault]:
        drafts.append(Draft(list(claims), ask, list(seen)))
        return verify(claims, ask, seen)

    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name.startswith("rag.") and getattr(module, "verify", None) is verify:
                stack.enter_context(patch.object(module, "verify", watched))
        yield drafts


async def run_cases(options: argparse.Namespace) -> tuple[list[Run], Replay]:
    cases = [Case.model_validate_json(line) for _, line in numbered_lines(options.folder / "questions.jsonl")]
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        async with replaying(options.replies, options.record) as replay:
            apart = {"data_dir": options.library or Path(scratch), "database_url": None, "qdrant_url": None}
            model = {"model_url": replay.url, "model": options.model, "model_key": None, "redis_url": None}
            waits = {"model_timeout": PATIENCE, "answer_timeout": PATIENCE}
            async with open_services(load_settings().model_copy(update=apart | model | waits)) as services:
                receipts = err if options.verbose else Console(quiet=True)
                await ingest_paths(services, [options.docs or options.folder / "docs"], receipts)
                await get_ready(services)
                for case in cases:
                    asked = Asked(question=case.question, today=case.today, earlier=case.earlier)
                    with watching_the_verifier() as drafts:
                        found = await answer(services, asked, use_cache=False)
                    own = [each for each in drafts if each.claims and each.ask.question.text == case.question]
                    runs.append(Run(case, found, own))
    return runs, replay


def count_claims(runs: Sequence[Run], verbose: bool) -> tuple[Counter[str], Counter[str]]:
    """How many claims of each sort there were, and how many of them were stopped."""
    total, stopped = Counter[str](), Counter[str]()
    for run in (run for run in runs if run.drafts):
        draft = run.drafts[0]
        for place, outcome in enumerate(verify(draft.claims, draft.ask, draft.seen)):
            claim = draft.claims[place]
            for sort in ("all claims", "right claims")[: 1 + run.is_right]:
                total[sort] += 1
                stopped[sort] += isinstance(outcome, Fault)
            if isinstance(outcome, Fault):
                stopped[f"for {outcome.kind}"] += 1
                if verbose:
                    print(f"set aside {run.case.id}: {claim.text} {list(claim.calculations)}\n    {outcome.message}")
                continue  # Its changes would be stopped for the same reason, which would flatter the verifier.
            for sort, changed in mutations(claim, outcome, draft.seen):
                claims = [*draft.claims[:place], changed, *draft.claims[place + 1 :]]
                caught = isinstance(verify(claims, draft.ask, draft.seen)[place], Fault)
                total[sort] += 1
                stopped[sort] += caught
                if verbose and not caught:
                    print(f"missed {run.case.id} ({sort}): {changed.text}\n    was: {claim.text}")
    return total, stopped


def report_claims(total: Counter[str], stopped: Counter[str]) -> bool:
    met = bool(total["right claims"])
    for sort in ("all claims", "right claims", *LEAST_STOPPED):
        share, least = stopped[sort] / (total[sort] or 1), LEAST_STOPPED.get(sort)
        target = f"at least {least:.0%}" if least else f"at most {MOST_SET_ASIDE:.0%}" * (sort == "right claims")
        verb = "stopped" if sort in LEAST_STOPPED else "set aside"
        print(f"{sort:20}{verb:10}{stopped[sort]:5} of {total[sort]:<5}{share:7.1%}  {target}".rstrip())
        met &= share <= MOST_SET_ASIDE if sort == "right claims" else not total[sort] or share >= (least or 0)
    print("set aside", ", ".join(f"{sort} {n}" for sort, n in stopped.most_common() if sort not in total) or "none")
    return met


def report_cost(runs: Sequence[Run], replay: Replay) -> bool:
    messages = sum(1 + len(run.case.earlier) for run in runs)
    calls, tokens = replay.calls / messages, replay.tokens / messages
    seconds = median(run.answer.seconds for run in runs)
    print(f"{len(runs)} questions; {replay.missing} of {replay.calls} calls had no recorded reply")
    print(f"calls a question {calls:.2f} (at most {MOST_CALLS})")
    print(f"input tokens a question {tokens:,.0f} (at most {MOST_TOKENS:,}; four characters a token, with the schema)")
    print(f"median seconds with the replies played from files {seconds:.3f} (under {MOST_SECONDS})")
    return calls <= MOST_CALLS and tokens <= MOST_TOKENS and seconds < MOST_SECONDS


def parse_options(description: str | None, arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--docs", type=Path, help="the documents, in place of FOLDER/docs")
    parser.add_argument("--library", type=Path, help="a data folder for these documents alone, kept between runs")
    parser.add_argument("--record", metavar="URL", help="an OpenAI-compatible server to ask for missing replies")
    parser.add_argument("--model", default="replay", help="the model's name on that server")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each claim that went the wrong way")
    options = parser.parse_args(arguments)
    if options.record:
        options.replies.mkdir(parents=True, exist_ok=True)
    elif not options.replies.is_dir():
        parser.error(f"{options.replies} is not a folder")
    return options


def main() -> int:
    options = parse_options(__doc__)
    runs, replay = asyncio.run(run_cases(options))
    met = [report_claims(*count_claims(runs, options.verbose)), report_cost(runs, replay)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
