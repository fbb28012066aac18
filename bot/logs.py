"""JSON logs. They hold ids and timings, never a question, a document's text or a token."""

from __future__ import annotations

import json
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

OWN_PACKAGES = ("bot", "ingestion", "rag")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


@contextmanager
def request(request_id: str) -> Iterator[None]:
    """Mark all that is logged inside, in any task or thread started there, with this id."""
    token = _request_id.set(request_id)
    try:
        yield
    finally:
        _request_id.reset(token)


class JsonFormatter(logging.Formatter):
    """Libraries put payloads in their messages and exceptions, so of those only the place and the type are kept."""

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.partition(".")[0] in OWN_PACKAGES:
            entry["message"] = record.getMessage()
            entry |= {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        else:
            entry["message"] = f"reported at {record.filename}:{record.lineno} in {record.funcName}"
        if request_id := _request_id.get():
            entry["request_id"] = request_id
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = type(error).__name__
            frames = traceback.extract_tb(error.__traceback__)
            entry["stack"] = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
        return json.dumps(entry, default=str)


def configure_logging(level: str) -> None:
    """Log to stderr: the project at `level`, libraries from warnings up."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in OWN_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
