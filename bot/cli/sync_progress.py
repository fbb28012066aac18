"""A sync as the terminal shows it: a line for each change, under a bar."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.progress import Progress

from bot.cli.common import above_bar, err, out, printable, progress_bar
from ingestion.sources.records import LABELS, News
from ingestion.sources.syncing import Watcher


class _Terminal(Watcher):
    def __init__(self, bar: Progress) -> None:
        self._bar, self._task = bar, bar.add_task("listing", total=None)
        self._has_waited = False

    def waiting(self) -> None:
        if not self._has_waited:
            err.print("  Another process is syncing it. Waiting for that to end.")
        self._has_waited = True

    def listing(self, found: int) -> None:
        self._bar.update(self._task, completed=found)

    def fetching(self, name: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=printable(name), completed=done, total=total)

    def happened(self, news: News, changes: Sequence[str]) -> None:
        head = f"  {news.name}: {LABELS[news.what]}" + (f". {news.detail}" if news.detail else "")
        console = err if news.what == "refused" else above_bar(out)
        console.print(printable("\n    ".join([head, *changes])), soft_wrap=True)


@contextmanager
def watching() -> Iterator[Watcher]:
    with progress_bar() as bar:
        yield _Terminal(bar)
