"""uvicorn as one task among others."""

from __future__ import annotations

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI, Request

logger = logging.getLogger(__name__)
REQUEST_DRAIN_SECONDS = 3
MAX_REQUEST_BYTES = 2**20


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are left to the process, which has jobs to drain too."""
        yield


@asynccontextmanager
async def serving(web: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        web,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=REQUEST_DRAIN_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    logger.info("Listening on %s port %d", *listener.getsockname()[:2])
    try:
        yield
    finally:
        server.should_exit = True
        await task


async def bounded_body(request: Request) -> bytes | None:
    """None for a body larger than any event, which is not read to its end."""
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_REQUEST_BYTES:
            return None
    return bytes(body)
