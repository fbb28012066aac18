"""Slack's two ways in, Socket Mode and signed HTTP, and whether they are open."""

from __future__ import annotations

import asyncio
import logging
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from slack_bolt.adapter.starlette.async_handler import to_async_bolt_request, to_starlette_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from bot.checks import Check
from bot.conversation.messages import Event
from bot.gateway import Accept
from bot.slack.api import SlackApi
from bot.slack.app import build_app
from bot.slack.options import SlackOptions
from bot.slack.socket_mode import RETRY_SECONDS, SocketConnection
from bot.slack.surface import SlackSurface
from bot.web_server import bounded_body
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
EVENTS_PATH = "/slack/events"
REMEDY = "Run `policybot doctor`."


class SlackGateway:
    def __init__(self, options: SlackOptions) -> None:
        self._options = options
        self._api = SlackApi(options)
        self.surface = SlackSurface(self._api)
        self._socket: SocketConnection | None = None
        self._signing_in: asyncio.Task[None] | None = None
        self._sign_in_fault = "Signing in."
        self._last_event: datetime | None = None

    async def listen(self, web: FastAPI, accept: Accept) -> None:
        async def note_and_accept(event: Event) -> None:
            self._last_event = datetime.now(UTC)
            await accept(event)

        if app_token := self._options.slack_app_token:
            app = build_app(self._api, "", note_and_accept)
            self._socket = SocketConnection(self._api, app, app_token.get_secret_value())
        elif secret := self._options.slack_signing_secret:
            app = build_app(self._api, secret.get_secret_value(), note_and_accept)
            verifier = SignatureVerifier(secret.get_secret_value())
            web.router.add_route(EVENTS_PATH, partial(_handle, app, verifier), methods=["POST"])
        else:
            raise PolicybotError(
                "Slack cannot reach the bot: set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."
            )
        self._signing_in = asyncio.create_task(self._sign_in())

    async def check(self) -> Check:
        last_event = self._last_event.isoformat(timespec="seconds") if self._last_event else "none yet"
        if self._sign_in_fault:
            return Check("slack", False, self._sign_in_fault, REMEDY)
        if self._socket is None:
            return Check("slack", True, f"Listening at {EVENTS_PATH}. Last event: {last_event}.")
        if await self._socket.is_connected():
            return Check("slack", True, f"Socket connected. Last event: {last_event}.")
        return Check(
            "slack", False, f"Socket down. {self._socket.fault or 'Connecting.'} Last event: {last_event}.", REMEDY
        )

    async def stop_listening(self) -> None:
        if self._signing_in:
            self._signing_in.cancel()
        if self._socket:
            await self._socket.close()

    async def close(self) -> None:
        await self.stop_listening()
        await self._api.aclose()

    async def _sign_in(self) -> None:
        """Done early, so that a bad token shows at once and the first event does not wait."""
        waits = iter(RETRY_SECONDS)
        while self._sign_in_fault:
            try:
                await self._api.identity()
                self._sign_in_fault = ""
            except PolicybotError as error:
                self._sign_in_fault = f"SLACK_BOT_TOKEN could not be checked. {error}"
                logger.error("Could not sign in to Slack. %s", REMEDY, extra={"cause": str(error)})
                await asyncio.sleep(next(waits, RETRY_SECONDS[-1]))


async def _handle(app: AsyncApp, verifier: SignatureVerifier, request: Request) -> Response:
    """Bolt reads and parses a whole body before it looks at the signature, so strangers are turned away here."""
    if (body := await bounded_body(request)) is None:
        return Response(status_code=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        signed = verifier.is_valid_request(body, dict(request.headers))
    except (TypeError, ValueError):
        signed = False
    if not signed:
        logger.warning("Refused a request with a bad signature. If it was Slack's, check SLACK_SIGNING_SECRET.")
        return Response(status_code=HTTPStatus.UNAUTHORIZED)
    try:
        bolt_request = to_async_bolt_request(request, body)
    except (AttributeError, TypeError, ValueError):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    return to_starlette_response(await app.async_dispatch(bolt_request))
