"""How fast a text PDF is read, and whether time and memory grow in step with its pages.

    python -m benchmarks.reading [PAGES...]

Each size is read in a process of its own. Exits with 1 if a target is missed. Needs the `test` extra.
"""

from __future__ import annotations

import io
import multiprocessing
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

MAX_MS_A_PAGE = 25
MAX_GROWTH = 1.3
"""How much more a page may cost in a longer file."""
WORDS = """an employee may request leave from their manager within thirty working days of the date on which the
company approves travel expenses under this policy unless a written agreement provides for another allowance"""


@dataclass(frozen=True)
class Cost:
    pages: int
    seconds: float
    megabytes: float


def handbook(pages: int) -> bytes:
    """Full pages of about 500 words: a heading, prose and a list, and a ruled table on every third."""
    from reportlab.lib.pagesizes import A4
    from reportlab.pdfgen.canvas import Canvas

    chance, words, file = random.Random(1), WORDS.split(), io.BytesIO()
    canvas = Canvas(file, pagesize=A4)
    for page in range(1, pages + 1):
        canvas.setFont("Helvetica-Bold", 14)
        canvas.drawString(60, 760, f"{page}. {' '.join(chance.sample(words, 3)).title()}")
        canvas.setFont("Helvetica", 10)
        canvas.drawString(60, 805, "Employee handbook")
        canvas.drawString(280, 30, f"Page {page} of {pages}")
        for line in range(30 if page % 3 == 0 else 44):
            if line % 6 < 5:
                text = " ".join(chance.choices(words, k=14))
                canvas.drawString(60, 735 - 14 * line, f"• {text}" if 18 <= line < 23 else text + "." * (line % 6 == 4))
        if page % 3 == 0:
            canvas.grid(range(60, 541, 80), range(100, 301, 20))
            for x in range(65, 541, 80):
                for y in range(106, 300, 20):
                    canvas.drawString(
                        x, y, chance.choice(words) if x == 65 or y > 280 else f"{chance.randrange(10**5):,}"
                    )
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(warm_up: bytes, data: bytes) -> Cost:
    from ingestion.options import ReadingOptions
    from ingestion.reading import read_document

    read_document(warm_up, "handbook.pdf", ReadingOptions(), lambda done, total: None)
    memory, start = peak_megabytes(), time.process_time()
    document = read_document(data, "handbook.pdf", ReadingOptions(), lambda done, total: None)
    seconds, pages = time.process_time() - start, document.pages or 0
    assert sum(block.type == "table" for block in document.blocks) == pages // 3, "tables were lost"
    return Cost(pages, seconds, peak_megabytes() - memory)


def missed_targets(costs: list[Cost]) -> list[str]:
    missed = [
        f"over {MAX_MS_A_PAGE} ms a page at {it.pages}" for it in costs if it.seconds * 1000 > MAX_MS_A_PAGE * it.pages
    ]
    for small, large in pairwise(costs):
        allowed = MAX_GROWTH * large.pages / small.pages
        if large.seconds > allowed * small.seconds:
            missed.append(f"time grows faster than pages from {small.pages} to {large.pages}")
        if large.megabytes > allowed * max(small.megabytes, 1):
            missed.append(f"memory grows faster than pages from {small.pages} to {large.pages}")
    return missed


def main() -> None:
    costs = []
    print("pages  CPU seconds  ms a page  added MB")
    for pages in sorted(map(int, sys.argv[1:])) or [50, 500]:
        # A child of the fork server does not inherit this process's peak of memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
            cost = process.submit(measure, handbook(3), handbook(pages)).result()
        costs.append(cost)
        print(f"{pages:5}  {cost.seconds:11.2f}  {cost.seconds * 1000 / pages:9.1f}  {cost.megabytes:8.1f}")
    if missed := missed_targets(costs):
        sys.exit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
