"""Timing, and the rows of the report."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import psutil


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0
    """Over all threads and the reading process, so it says the same on a busy machine."""

    def __str__(self) -> str:
        return f"{_duration(self.wall)} ({_duration(self.cpu)} CPU)"

    def over(self, baseline: Cost) -> Ratio:
        return Ratio(self.wall / baseline.wall, self.cpu / baseline.cpu)


@dataclass(frozen=True)
class Ratio:
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.3g}× ({self.cpu:.3g}× CPU)"


@dataclass(frozen=True)
class Row:
    what: str
    measured: object
    baseline: object
    ratio: Ratio | None
    target: str
    holds: bool

    def __str__(self) -> str:
        cells = (self.what, self.measured, self.baseline, self.ratio or "", self.target, "yes" if self.holds else "no")
        return "| " + " | ".join(map(str, cells)) + " |"


HEADER = "| What | Measured | Baseline | Ratio | Target | Holds |\n|---|---|---|---|---|---|"


@contextmanager
def measured(costs: list[Cost], *, children: bool = False) -> Iterator[None]:
    cpu = _cpu_with_children if children else time.process_time
    started, used = time.perf_counter(), cpu()
    yield
    costs.append(Cost(time.perf_counter() - started, cpu() - used))


def percentile(costs: Sequence[Cost], percent: float) -> Cost:
    return Cost(*(float(each) for each in np.percentile([(cost.wall, cost.cpu) for cost in costs], percent, axis=0)))


def mean(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.wall for cost in costs) / len(costs), sum(cost.cpu for cost in costs) / len(costs))


def _cpu_with_children() -> float:
    own = psutil.Process()
    times = own.cpu_times()
    total = time.process_time() + times.children_user + times.children_system
    for child in own.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
