"""How ingesting and syncing grow with the number of files. It makes its own: `python -m benchmarks.scaling`."""

from __future__ import annotations

import argparse
import asyncio
import io
import tempfile
from functools import partial
from pathlib import Path

from rich.console import Console

from benchmarks.measure import HEADER, Cost, Row, mean, measured
from bot.cli.ingest import ingest_paths
from bot.settings import Settings
from bot.wiring import Services, open_services
from ingestion.sources.kinds import new_source
from rag.encoders.base import Embedder
from rag.encoders.bert import BertEmbedder

GROWTH, ALLOWED_GROWTH = 10, 12
UNCHANGED_SHARE = 0.05


def write_policies(folder: Path, count: int, part: int = 0) -> Path:
    """Each is a few lines long. Longer ones would hide what the library itself spends on a file."""
    for number in range(part * count, (part + 1) * count):
        path = folder / f"site-{number // 50}" / f"leave-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Leave at site {number}\n\n## Annual leave\n\nStaff get {20 + number % 11} days a year.\n")
    return folder


def defaults(data_dir: Path) -> Settings:
    return Settings.model_construct(data_dir=data_dir)


async def ingesting(work: Path, count: int, embedder: Embedder) -> list[Row]:
    """The large folder goes in a tenth at a time, by turns with small ones, so that both meet the same conditions."""

    async def ingest(services: Services, folder: Path, costs: list[Cost]) -> None:
        with measured(costs, children=True):
            assert await ingest_paths(services, [folder], Console(file=io.StringIO()))

    folders = [write_policies(work / f"files-{part}", count // GROWTH, part) for part in range(GROWTH)]
    async with open_services(defaults(work / "warm"), embedder) as services:
        # Starts the reading process and loads the embedder, which would flatter the larger library.
        await ingest(services, write_policies(work / "first", 2), [])
    few, many = [], []
    async with open_services(defaults(work / "large"), embedder) as large:
        for _ in range(2):
            alone, together = list[Cost](), list[Cost]()
            for part, folder in enumerate(folders):
                await ingest(large, folder, together)
                async with open_services(defaults(work / f"small-{part}"), embedder) as services:
                    await ingest(services, folder, alone)
            few.append(mean(alone))
            many.append(Cost(sum(cost.wall for cost in together), sum(cost.cpu for cost in together)))
    rows = []
    for what, small, whole in zip(("Ingesting", "Ingesting again, unchanged,"), few, many, strict=True):
        ratio, baseline = whole.over(small), f"{count // GROWTH:,} files: {small}"
        rows.append(
            Row(f"{what} {count:,} files", whole, baseline, ratio, f"{ALLOWED_GROWTH}×", ratio.wall <= ALLOWED_GROWTH)
        )
    return rows


async def syncing(kind: str, work: Path, count: int, embedder: Embedder) -> list[Row]:
    folder, costs = write_policies(work / f"{kind}-files", count), list[Cost]()
    async with open_services(defaults(work / f"{kind}-library"), embedder) as services:
        location = f":local:{folder}" if kind == "rclone" else str(folder)
        source, _ = await services.sources.add(new_source(kind, location))
        with measured(costs, children=True):
            first = await services.syncer.sync(source)
        with measured(costs, children=True):
            second = await services.syncer.sync(source)
    assert len(first.news) == first.fetched == count and not second.source.error
    share, what = costs[1].over(costs[0]), f"Syncing {count:,} unchanged files ({kind}): {second.fetched} downloaded"
    holds = share.wall < UNCHANGED_SHARE and not second.fetched
    return [Row(what, costs[1], f"the first sync: {costs[0]}", share, f"{UNCHANGED_SHARE}×", holds)]


PARTS = {"ingest": ingesting, "folder": partial(syncing, "folder"), "rclone": partial(syncing, "rclone")}


async def _report(work: Path, count: int, parts: list[str]) -> None:
    # Without the second embedder, which would only add the same time to each new file.
    embedder = BertEmbedder(defaults(work))
    print(HEADER, flush=True)
    for part in parts:
        for row in await PARTS[part](work, count, embedder):
            print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        asyncio.run(_report(Path(work), arguments.files, arguments.only))


if __name__ == "__main__":
    main()
