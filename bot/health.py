"""What a process shows of itself: /healthz, /readyz and /metrics."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence
from http import HTTPStatus

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.checks import Check
from bot.gateway import Gateway
from bot.wiring import Services
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
STORE_SECONDS = 3
WARM_UP_RETRY_SECONDS = 15


class Health:
    def __init__(self, services: Services, gateways: Sequence[Gateway], stop: asyncio.Event) -> None:
        self._services, self._gateways, self._stop = services, gateways, stop
        self._models = Check("models", False, "Loading.")

    def web_app(self) -> FastAPI:
        web = FastAPI(openapi_url=None)
        web.add_api_route("/healthz", self._alive, response_model=None)
        web.add_api_route("/readyz", self._ready)
        web.add_api_route("/metrics", self._metrics)
        return web

    async def warm_up(self) -> None:
        while not self._models.ok:
            try:
                await self._services.warm_up()
            except PolicybotError as error:
                self._models = Check("models", False, str(error))
                logger.error("Could not load the models and index", extra={"cause": str(error)})
                await asyncio.sleep(WARM_UP_RETRY_SECONDS)
            else:
                self._models = Check("models", True, "Loaded.")
                logger.info("Loaded the models and index")

    async def _alive(self) -> dict[str, bool]:
        return {"alive": True}

    async def _ready(self) -> Response:
        """Redis and the language model are left out, as answers come without them."""
        checks = [self._models, await self._check_stores(), *[await gateway.check() for gateway in self._gateways]]
        if not self._gateways:
            checks.append(Check("chat", True, "This process takes no events from a chat platform."))
        if self._stop.is_set():
            checks.append(Check("process", False, "Stopping."))
        ready = all(check.ok for check in checks)
        found = {check.name: {"ok": check.ok, "detail": f"{check.detail} {check.remedy}".strip()} for check in checks}
        return JSONResponse(
            {"ready": ready, "checks": found}, HTTPStatus.OK if ready else HTTPStatus.SERVICE_UNAVAILABLE
        )

    async def _metrics(self) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def _check_stores(self) -> Check:
        try:
            async with asyncio.timeout(STORE_SECONDS):
                await self._services.library.check()
        except PolicybotError as error:
            return Check("stores", False, str(error))
        except TimeoutError:
            return Check("stores", False, f"The catalog or index gave no answer in {STORE_SECONDS} seconds.")
        return Check("stores", True, "The catalog and index answer.")
