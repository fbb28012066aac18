"""Reads files in a process that can be killed, so that no file can hang, crash or fill the bot itself."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import logging
import os
import subprocess
import sys
import time

from ingestion.options import MEGABYTE, ReadingOptions
from ingestion.processes import kill_with_children, memory_with_children
from ingestion.readers.blocks import Progress
from ingestion.reading import check_size
from ingestion.reading_process import IDLE_SECONDS, Report, Request, receive, send
from rag.documents import Document
from rag.errors import Refusal, Unavailable

WATCH_SECONDS = 0.2
REUSE_SECONDS = IDLE_SECONDS - 10
"""Shorter than the process's own patience, so that a file is never sent to one that is about to leave."""

log = logging.getLogger(__name__)


class _ReadingProcess:
    def __init__(self) -> None:
        # -P keeps the working directory, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-m", "ingestion.reading_process", str(os.getpid())]
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise Unavailable(f"A process to read the file could not be started: {error.strerror}.") from error
        self._last_used = time.monotonic()

    def is_usable(self) -> bool:
        return self._process.poll() is None and time.monotonic() - self._last_used < REUSE_SECONDS

    def memory(self) -> int:
        return memory_with_children(self._process)

    def exchange(self, request: Request, data: bytes, progress: Progress) -> Report | None:
        """Blocks until the last report. None if the process ended first."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(EOFError, OSError):
            send(self._process.stdin, request.model_dump_json().encode(), data)
            while (report := Report.model_validate_json(receive(self._process.stdout))).progress:
                progress(*report.progress)
            self._last_used = time.monotonic()
            return report
        return None

    def close(self) -> None:
        kill_with_children(self._process)
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                if pipe:
                    pipe.close()


_idle: list[_ReadingProcess] = []


async def read_isolated(data: bytes, name: str, options: ReadingOptions, progress: Progress | None = None) -> Document:
    """Raises Refusal for a bad file, and one that breaks a limit. Cancelling kills the process.

    `progress` is called on the event loop. The process is kept for the next file, to save its imports.
    """
    check_size(len(data), options)
    loop = asyncio.get_running_loop()

    def relay(done: int, total: int) -> None:
        if progress:
            loop.call_soon_threadsafe(progress, done, total)

    # `options` may be all of the settings, secrets and all.
    limits = ReadingOptions(**{field: getattr(options, field) for field in ReadingOptions.model_fields})
    request = Request(name=name.encode(errors="replace").decode(), options=limits)
    process = _take_process()
    exchange = loop.run_in_executor(None, process.exchange, request, data, relay)
    try:
        report = await _watch(exchange, process, options)
    except BaseException:
        exchange.cancel()
        process.close()
        raise
    if report and not report.fault and process.memory() < options.max_reading_memory / 2:
        _idle.append(process)
    else:
        process.close()
    return _outcome(report)


@atexit.register
def close_idle_processes() -> None:
    while _idle:
        _idle.pop().close()


def _take_process() -> _ReadingProcess:
    while _idle:
        if (process := _idle.pop()).is_usable():
            return process
        process.close()
    return _ReadingProcess()


async def _watch(
    exchange: asyncio.Future[Report | None], process: _ReadingProcess, options: ReadingOptions
) -> Report | None:
    deadline = time.monotonic() + options.max_reading_seconds
    while not (await asyncio.wait([exchange], timeout=WATCH_SECONDS))[0]:
        if time.monotonic() > deadline:
            limit = f"{options.max_reading_seconds:g} seconds"
            raise Refusal(f"Reading it took more than {limit}, the limit (POLICYBOT_MAX_READING_SECONDS).")
        if process.memory() > options.max_reading_memory:
            limit = f"{options.max_reading_memory / MEGABYTE:,.0f} MB of memory"
            raise Refusal(f"Reading it took more than {limit}, the limit (POLICYBOT_MAX_READING_MEMORY).")
    return exchange.result()


def _outcome(report: Report | None) -> Document:
    if report is None:
        raise Refusal("The reader stopped while reading it. The file may be damaged, or the machine out of memory.")
    if report.document:
        return report.document
    if report.unavailable:
        raise Unavailable(report.unavailable)
    if report.fault:
        log.warning("reader failed", extra={"fault": report.fault})
    raise Refusal(report.refusal)
