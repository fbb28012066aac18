"""uvicorn as one task among others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

REQUEST_DRAIN_SECONDS = 3


class WebServer(uvicorn.Server):
    """Leaves logging and signals to the process."""

    def __init__(self, web: FastAPI) -> None:
        config = uvicorn.Config(
            web,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=REQUEST_DRAIN_SECONDS,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield
