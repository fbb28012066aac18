"""Measure speed and memory on a folder of policies, and print a Markdown table. Use an idle machine."""

from __future__ import annotations

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path

from benchmarks import answering, ingesting, serving
from benchmarks.corpus import Filler, count_chunks
from benchmarks.measure import HEADER, Row
from bot.answerers import pick_encoders
from bot.settings import Settings
from bot.wiring import CATALOG_FILE, Services, open_services
from rag.answers import Question

PARTS = ("answer", "ingest", "search", "size", "serve", "help")
QUESTIONS_AT_SIZE = 20


class Bench:
    def __init__(self, policies: Path, questions: Sequence[Question], work: Path) -> None:
        self._policies = policies
        self._questions = questions
        self._work = work
        # The defaults, whatever the environment says: embedded stores and no language model.
        self._settings = Settings.model_construct()
        embedder, _, cross_encoder = pick_encoders(self._settings)
        self._encoders = (embedder, cross_encoder)

    async def answer(self) -> list[Row]:
        async with self._library() as services:
            return await answering.beside_encoders(services, self._questions)

    async def ingest(self) -> list[Row]:
        with tempfile.TemporaryDirectory(dir=self._work) as folder:
            async with self._library() as real, self._open(Path(folder)) as empty:
                return await ingesting.beside_embedder(empty, await ingesting.text_pdfs(real))

    async def search(self) -> list[Row]:
        from benchmarks.searching import beside_stock

        async with self._library(20_000) as services:
            return await beside_stock(services, [question.text for question in self._questions])

    async def size(self) -> list[Row]:
        async with self._library(10_000) as small, self._library(100_000) as large:
            return await answering.across_sizes(small, large, _spread(self._questions, QUESTIONS_AT_SIZE))

    async def serve(self) -> list[Row]:
        async with self._library(10_000) as services:
            pdf = (await ingesting.text_pdfs(services))[-1]
        with tempfile.TemporaryDirectory(dir=self._work) as folder:
            shutil.copy(services.settings.data_dir / CATALOG_FILE, folder)
            return await serving.under_load(Path(folder), [question.text for question in self._questions], pdf)

    async def help(self) -> list[Row]:
        return serving.start_up()

    @asynccontextmanager
    async def _open(self, folder: Path) -> AsyncIterator[Services]:
        async with open_services(self._settings.model_copy(update={"data_dir": folder}), *self._encoders) as services:
            yield services

    @asynccontextmanager
    async def _library(self, size: int = 0) -> AsyncIterator[Services]:
        """The policies, and filler up to `size` chunks. What an earlier run left in the work folder is reused."""
        folder, started = self._work / f"library-{size}", time.perf_counter()
        if size and not folder.exists():
            async with self._library() as real:
                folder.mkdir()
            shutil.copy(real.settings.data_dir / CATALOG_FILE, folder)
        async with self._open(folder) as services:
            if size:
                await (await Filler.like(services)).grow(services, size)
            else:
                for path in sorted(path for path in self._policies.rglob("*") if path.is_file()):
                    await services.pipeline.ingest_path(path)
            stored = time.perf_counter()
            await services.upkeep.catch_up()
            times = f"stored in {stored - started:.0f} s, indexed in {time.perf_counter() - stored:.0f} s"
            print(f"{await count_chunks(services):,} chunks {times}", file=sys.stderr)
            yield services


def _spread(questions: Sequence[Question], count: int) -> list[Question]:
    """Evenly through the list, which is often sorted by kind."""
    count = min(count, len(questions))
    return [questions[number * len(questions) // count] for number in range(count)]


def _read_questions(path: Path) -> list[Question]:
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    return [Question(text=line["question"], today=line.get("today") or date.today()) for line in lines]


async def _report(bench: Bench, parts: Sequence[str]) -> None:
    print(HEADER, flush=True)
    for part in parts:
        for row in await getattr(bench, part)():
            print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("policies", type=Path, help="a folder of documents, at least two of them text PDFs")
    parser.add_argument("questions", type=Path, help="JSON lines about them, as for `policybot ask --batch`")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sample", type=int, default=40, help="how many of the questions to ask")
    parser.add_argument("--work", type=Path, help="keep the libraries here, which makes the next run much shorter")
    arguments = parser.parse_args()
    questions = _spread(_read_questions(arguments.questions), arguments.sample)
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        asyncio.run(_report(Bench(arguments.policies, questions, work), arguments.only))


if __name__ == "__main__":
    main()
