"""The stretches of time that a question names."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Periods:
    pass


def read_periods(text: str, today: date) -> Periods:
    return Periods()
