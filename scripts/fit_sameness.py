"""Fits bot/conversation/meaning/sameness.json, which decides whether a question gets an owner's answer.

    python scripts/fit_sameness.py scripts/question_pairs/*.jsonl

A line is {question, answer, paraphrase, near_miss}, and all of a file's questions count as saved at once. A model wrote
those in question_pairs. The bars are set, and the totals counted, with each file scored by weights from the others.
"""

import argparse
import asyncio
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bot.conversation.meaning.entailment import Entailment
from bot.conversation.meaning.likeness import Likeness
from bot.conversation.meaning.sameness import FILE, Fit, Fits, Sameness
from rag.encoders.bert import BertEmbedder
from rag.encoders.options import EncoderOptions
from rag.weights import Signals, weigh

# These near misses were written to be hard. Of ordinary ones, about a third as many pass.
NEAR_MISSES_SERVED, NEAR_MISSES_SHOWN = 0.065, 0.12
PULL_TO_ZERO, STEPS = 2, 15
# What is saved, and what is asked. Many near misses copy the saved wording, so the last trial has ones that do not.
TRIALS = {
    "paraphrases": ("question", "paraphrase"),
    "near misses": ("question", "near_miss"),
    "near misses in other words": ("near_miss", "paraphrase"),
}
COUNTS = {"near misses in other words": 1 / 3}


@dataclass(frozen=True)
class Case:
    trial: str
    signals: Signals | None
    is_right: bool


async def cases_of(likeness, path):
    pairs = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    cases = []
    for trial, (kept, asked) in TRIALS.items():
        for number, pair in enumerate(pairs):
            nearest = await likeness.nearest(pair[asked], [each[kept] for each in pairs])
            found, signals = likeness.closest(pair[asked], nearest) if nearest else (None, None)
            cases.append(Case(trial, signals, trial == "paraphrases" and found == number))
    return cases


def regression(cases):
    """Logistic, by Newton's method. A signal is pulled to zero in step with its spread, so its unit does not matter."""
    cases = [case for case in cases if case.signals]
    inputs = np.array([list(case.signals.values()) for case in cases])
    targets = np.array([case.is_right for case in cases])
    counts = np.array([COUNTS.get(case.trial, 1) for case in cases])
    weights, pull = np.zeros(inputs.shape[1]), np.diag(PULL_TO_ZERO * inputs.var(axis=0))
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (counts * (chances - targets)) + pull @ weights
        weights -= np.linalg.solve((inputs.T * counts * chances * (1 - chances)) @ inputs + pull, slope)
    return dict(zip(cases[0].signals, weights.round(3).tolist(), strict=True))


def fitted(files):
    odds = {trial: [] for trial in TRIALS}
    for own in files:
        weights = regression([case for cases in files if cases is not own for case in cases])
        for case in own:
            is_counted = case.signals and (case.is_right or case.trial != "paraphrases")
            odds[case.trial].append(weigh(case.signals, weights) if is_counted else -np.inf)
    near_misses = sorted(odds["near misses"], reverse=True)
    sure, similar = (near_misses[int(share * len(near_misses))] for share in (NEAR_MISSES_SERVED, NEAR_MISSES_SHOWN))
    for trial, scores in odds.items():
        served, shown = sum(each > sure for each in scores), sum(similar < each <= sure for each in scores)
        print(f"  Of {len(scores)} {trial}, {served} are served and {shown} more shown as similar.")
    weights = regression([case for cases in files for case in cases])
    return Fit(weights=weights, sure=round(sure, 3), similar=round(similar, 3))


async def main(paths):
    options = EncoderOptions()
    encoder, second = BertEmbedder(options, "sentence_encoder"), BertEmbedder(options, "second_embedder")
    entailment = Entailment(options)
    fits = {}
    for name, embedder in (("with_second_embedder", second), ("without", None)):
        print(name)
        likeness = Likeness(encoder, Sameness(encoder, embedder, entailment))
        fits[name] = fitted([await cases_of(likeness, path) for path in paths])
    FILE.write_text(Fits(**fits).model_dump_json(indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    asyncio.run(main(parser.parse_args().files))
