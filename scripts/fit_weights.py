"""Fits rag/weights.json on evaluation folders, in the format that `policybot eval` reads.

    python scripts/fit_weights.py FOLDER... [--keep DIR]

Each library is scored with weights that were fitted without it, and `sure` is set from those scores alone. Each ranking
sees only what the one before it kept, so after a large change run this twice.
"""

import argparse
import asyncio
import random
import tempfile
from contextlib import AsyncExitStack
from copy import copy
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from bot.cli.asking import numbered_lines
from bot.cli.common import err
from bot.cli.ingest import ingest_paths
from bot.evaluation import UNANSWERABLE, Case, holds, mark
from bot.settings import Settings
from bot.wiring import Services, open_services
from ingestion.changes import describe_changes
from rag.answering.pool import Pool
from rag.answering.query_engine import PolicyQueryEngine
from rag.answers import Earlier, Question
from rag.library.records import MEMBER
from rag.question.reading import read_question
from rag.retrieval.retriever import BY_MEANING
from rag.weights import FILE, Weights, weigh

SEARCH = ("meaning", "keywords", "topic", "names", "row_names", "length")
PULL_TO_ZERO = 0.003
STEPS = 20
SUREST = 0.15
NEAR_MISSED = 0.01
"""The share of answerable questions whose closest passages may be withheld as not near."""


@dataclass
class Library:
    name: str
    services: Services
    cases: list[Case]

    def engine(self, weights):
        encoders = self.services.sentence_encoder, self.services.cross_encoder
        return PolicyQueryEngine(self.services.settings, weights, *encoders, describe_changes, None)

    async def asked(self, case, earlier):
        turns = [Earlier(question=text) for text in earlier]
        question = Question(text=case.question, today=case.today or date.today(), earlier=turns)
        view = await self.services.library.view(MEMBER, question.today)
        return read_question(question, self.services.sentence_encoder), view

    async def outcomes(self, weights, *, small=False):
        """Each question of one part, with what the arbiter made of it. A `small` library has one document."""
        engine, found = self.engine(weights), []
        for case in self.cases:
            ask, view = await self.asked(case, case.earlier)
            if not ask.parts and (view := await one_document(view, case, ask) if small else view):
                found.append((case, await engine.arbiter.settle(await engine.finder.placed(ask, view), view, {})))
        return found

    async def following_choices(self, weights):
        """The real follow-ups, and as many new subjects: questions that are asked after an unrelated one."""
        following = [(case, case.earlier, True) for case in self.cases if case.earlier]
        plain = [case for case in self.cases if not case.earlier]
        new = [(case, [plain[n - len(plain) // 2].question], False) for n, case in enumerate(plain[: len(following)])]
        finder, choices = self.engine(weights).finder, []
        for case, earlier, follows in (*following, *new):
            ask, view = await self.asked(case, earlier)
            if ask.topic:
                choices.append([(await finder.signs_of_following(ask, view), follows), ({}, not follows)])
        return choices


async def one_document(view, case, ask):
    """A view of one short document: the one that answers, the nearest that does not, or any, by turns."""
    nearest = [hit.version_id for hit in (await view.search(ask.query, BY_MEANING)).dense]
    chance = random.Random(case.question)
    every = sorted(view.versions, key=lambda key: view.versions[key].name)
    own = [key for key in every if view.versions[key].name in case.sources]
    choices = chance.choice([own, own, [key for key in nearest if key not in own], chance.sample(every, len(every))])
    for key in choices[:3]:
        if len((await view.content(key)).chunks) < BY_MEANING:
            narrowed = copy(view)
            narrowed.search = partial(view.search, within=[key])
            return narrowed
    return None


def shows_evidence(case, document, text):
    return (not case.sources or document in case.sources) and any(holds(text, phrase) for phrase in case.evidence)


def passage_choices(outcomes):
    for case, outcome in outcomes:
        yield [
            (
                {name: each.signals[name] for name in SEARCH},
                shows_evidence(case, each.content.version.name, each.chunk.text),
            )
            for each in outcome.candidates
        ]


def sentence_choices(outcomes):
    for case, outcome in outcomes:
        yield [
            (judged.signals, shows_evidence(case, each.content.version.name, unit.text))
            for each in outcome.candidates
            for unit, judged in each.judged.items()
        ]


def quotation_choices(outcomes):
    """To quote or not is a choice of two, where not to has no signals."""
    for case, outcome in outcomes:
        if outcome.quotation:
            good = helps(case, outcome.quotation.answer(outcome.ask, 1.0))
            yield [(outcome.quotation.signals, good), ({}, not good)]


def helps(case, answer):
    marked = mark(case, answer)
    if marked.graded:
        return marked.helped
    return any(shows_evidence(case, citation.document, answer.text) for citation in answer.citations)


def fit(choices):
    """The weights under which a softmax over each question's options most likely picks a right one."""
    choices = [options for options in choices if any(right for _, right in options)]
    names = list(dict.fromkeys(name for options in choices for signals, _ in options for name in signals))
    tables = [np.array([[signals.get(name, 0.0) for name in names] for signals, _ in options]) for options in choices]
    rights = [np.array([right for _, right in options]) for options in choices]
    weights = np.zeros(len(names))
    for _ in range(STEPS):
        slope, curve = -PULL_TO_ZERO * len(choices) * weights, PULL_TO_ZERO * len(choices) * np.eye(len(names))
        for table, right in zip(tables, rights, strict=True):
            odds = np.exp(table @ weights - (table @ weights).max())
            chances = odds / odds.sum()
            centred = table - chances @ table
            slope += (odds * right / (odds * right).sum()) @ centred
            curve += centred.T @ (centred * chances[:, None])
        weights += np.linalg.solve(curve, slope) / 2
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def fit_leaving_out(choices):
    """For each library the weights fitted on the others, and under None those fitted on all."""
    return {
        left_out: fit([options for name, own in choices.items() if name != left_out for options in own])
        for left_out in (*choices, None)
    }


def least_sure(scored, allowed):
    """The lowest chance at which the quotations given are wrong no more than `allowed` times."""
    wrong = 0
    for chance, good in sorted(scored, reverse=True):
        wrong += not good
        if wrong > allowed:
            return round(chance, 3)
    return 0.5


FIELDS = {"search": passage_choices, "sentence": sentence_choices, "confidence": quotation_choices}


async def fitted(libraries, wrong, first):
    start = Weights.fitted()
    if following := [options for library in libraries for options in await library.following_choices(start)]:
        start = start.model_copy(update={"follows": fit(following)})
    weights = dict.fromkeys((*(library.name for library in libraries), None), start)
    for field, choices in list(FIELDS.items())[list(FIELDS).index(first) :]:
        outcomes = {library.name: await library.outcomes(weights[library.name]) for library in libraries}
        examples = {name: list(choices(own)) for name, own in outcomes.items()}
        for library in libraries if field == "confidence" else ():
            examples[library.name] += choices(await library.outcomes(weights[library.name], small=True))
        fits = fit_leaving_out(examples)
        weights = {name: weights[name].model_copy(update={field: fits[name]}) for name in weights}
    scored = {
        name: [
            (1 / (1 + np.exp(-weigh(signals, weights[name].confidence))), good)
            for (signals, good), _ in quotation_choices(own)
        ]
        for name, own in outcomes.items()
    }
    everything = [each for own in outcomes.values() for each in own]
    sure = least_sure([each for own in scored.values() for each in own], wrong * len(everything))
    for name, own in scored.items():
        given = [good for chance, good in own if chance >= sure]
        print(f"{name}, left out: {len(outcomes[name])} questions, {len(given)} quoted, {given.count(False)} wrongly")
    best = [[good for _, good in sorted(own, reverse=True)[: int(len(own) * SUREST) + 1]] for own in scored.values()]
    helped = [np.mean(own) for own in best]
    # Libraries differ much, and the promise is made to one of them, not to their mean.
    surest = np.mean(helped) - np.std(helped)
    answerable = [outcome for case, outcome in everything if case.kind != UNANSWERABLE and outcome.quotation]
    near = np.quantile([Pool(each.candidates).likeness for each in answerable], NEAR_MISSED)
    return weights[None].model_copy(
        update={"sure": float(sure), "surest": round(max(float(surest), sure), 3), "near": round(float(near), 3)}
    )


async def main(arguments):
    async with AsyncExitStack() as stack:
        kept = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        libraries = []
        for folder in arguments.folders:
            apart = {"data_dir": kept / folder.name, "database_url": None, "qdrant_url": None, "redis_url": None}
            services = await stack.enter_async_context(
                open_services(Settings().without_model().model_copy(update=apart))
            )
            await ingest_paths(services, [folder / "docs"], err)
            cases = [Case.model_validate_json(line) for _, line in numbered_lines(folder / "questions.jsonl")]
            libraries.append(Library(folder.name, services, cases))
        FILE.write_text((await fitted(libraries, arguments.wrong, arguments.first)).model_dump_json(indent=2) + "\n")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="two or more, each with docs/ and questions.jsonl")
    parser.add_argument("--wrong", type=float, default=0.06, help="the share of questions that may be quoted wrongly")
    parser.add_argument("--first", choices=FIELDS, default="search", help="keep the weights that come before these")
    parser.add_argument("--keep", type=Path, help="keep the libraries here, so that another run need not read them")
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(parse_arguments()))
