"""The process that `ingestion.isolation` starts, and the messages between the two: JSON, each after its length."""

from __future__ import annotations

import ctypes
import os
import queue
import signal
import struct
import sys
import threading
import traceback
from pathlib import Path
from typing import IO

from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.documents import Document, Record
from rag.errors import Refusal, Unavailable

IDLE_SECONDS = 120
NICENESS = 5
LENGTH = struct.Struct("!Q")
PR_SET_PDEATHSIG = 1


class Request(Record):
    """The file's bytes follow it as a message of their own."""

    name: str
    options: ReadingOptions


class Report(Record):
    """Progress, or how the reading ended."""

    progress: tuple[int, int] | None = None
    document: Document | None = None
    refusal: str = ""
    unavailable: str = ""
    fault: str = ""
    """Where a reader raised something unforeseen, for the log. It holds none of the file's text."""


def send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.write(LENGTH.pack(len(message)))
        pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _read_exactly(pipe, LENGTH.unpack(_read_exactly(pipe, LENGTH.size))[0])


def _read_exactly(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data


def _serve(parent: int) -> None:
    _yield_to(parent)
    # Libraries print, so the reports get a descriptor of their own.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    while True:
        try:
            request = Request.model_validate_json(inbox.get(timeout=IDLE_SECONDS))
        except queue.Empty:
            os._exit(0)
        send(reports, _read(request, inbox.get(), reports).model_dump_json().encode())


def _yield_to(parent: int) -> None:
    """Questions come before reading, and the parent alone decides when this process ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    if sys.platform == "linux":
        # `_listen` cannot run while native code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(0)


def _listen(inbox: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            inbox.put(receive(sys.stdin.buffer))
    finally:
        os._exit(0)


def _read(request: Request, data: bytes, reports: IO[bytes]) -> Report:
    def progress(done: int, total: int) -> None:
        send(reports, Report(progress=(done, total)).model_dump_json().encode())

    try:
        return Report(document=read_document(data, request.name, request.options, progress))
    except Refusal as error:
        return Report(refusal=str(error))
    except Unavailable as error:
        return Report(unavailable=str(error))
    except ImportError as error:
        return Report(unavailable=f"A library that reads this kind of file cannot be loaded: {error}")
    except Exception as error:
        kind, frame = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1]
        return Report(
            refusal=f"It could not be read ({kind}). It may be damaged: save it again and upload the new copy.",
            fault=f"{kind} at {Path(frame.filename).name}:{frame.lineno}",
        )


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
