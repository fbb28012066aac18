"""Fits the `tables` weights in rag/weights.json on evaluation folders.

    python scripts/fit_table_weights.py FOLDER... [--keep DIR]

Each library is also scored with weights that were fitted without it.
"""

import argparse
import asyncio
import math
import tempfile
from datetime import date
from pathlib import Path

from fit_weights import fit_leaving_out, helps

from bot.cli.asking import numbered_lines
from bot.cli.common import err
from bot.cli.ingest import ingest_paths
from bot.evaluation import Case
from bot.settings import Settings
from bot.wiring import open_services
from rag.answering.finder import Finder
from rag.answers import Earlier, Question
from rag.library.records import MEMBER
from rag.question.reading import read_question
from rag.tables.answerer import LEAST_STRENGTH, consider, request_for
from rag.weights import FILE, Weights, weigh


async def choices(folder, kept):
    """To answer or not is a choice of two, where not to has no signs."""
    apart = {"data_dir": kept / folder.name, "database_url": None, "qdrant_url": None, "redis_url": None}
    found = []
    async with open_services(Settings().without_model().model_copy(update=apart)) as services:
        await ingest_paths(services, [folder / "docs"], err)
        finder = Finder(services.settings, Weights.fitted(), services.sentence_encoder, services.cross_encoder)
        for _, line in numbered_lines(folder / "questions.jsonl"):
            case = Case.model_validate_json(line)
            earlier = [Earlier(question=text) for text in case.earlier]
            question = Question(text=case.question, today=case.today or date.today(), earlier=earlier)
            ask = read_question(question, services.sentence_encoder)
            candidates = await finder.search(ask, await services.library.view(MEMBER, ask.today), {})
            if not ask.parts and (considered := consider(request_for(ask, candidates), candidates)):
                good = helps(case, considered[0])
                found.append([(considered[1], good), ({}, not good)])
    return found


async def main(folders, keep):
    with tempfile.TemporaryDirectory() as scratch:
        libraries = {folder.name: await choices(folder, keep or Path(scratch)) for folder in folders}
    fits = fit_leaving_out(libraries)
    least = math.log(LEAST_STRENGTH / (1 - LEAST_STRENGTH))
    for name, own in libraries.items():
        given = [good for (signs, good), _ in own if weigh(signs, fits[name]) >= least]
        print(f"{name}, left out: {len(own)} plans, {len(given)} given, {given.count(False)} wrongly")
    FILE.write_text(Weights.fitted().model_copy(update={"tables": fits[None]}).model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="two or more, each with docs/ and questions.jsonl")
    parser.add_argument("--keep", type=Path, help="keep the libraries here, so that another run need not read them")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.folders, arguments.keep))
