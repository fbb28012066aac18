"""The Bolt app. It stores each event before acknowledging it, and does no other work."""

from __future__ import annotations

import logging
import re
from collections.abc import Awaitable, Callable

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot.gateway import Accept
from bot.slack.api import Json, SlackApi, sdk_logger
from bot.slack.events import EVENTS, Translator, from_command, from_press
from rag.errors import Unavailable

logger = logging.getLogger(__name__)
ANYTHING = re.compile(".*")
Middleware = Callable[..., Awaitable[BoltResponse | None]]


def build_app(api: SlackApi, signing_secret: str, accept: Accept) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's own would acknowledge, and so lose, an event that comes while auth.test is failing.
        bot = await api.identity()
        return AuthorizeResult(
            enterprise_id=bot.enterprise_id, team_id=bot.team_id, bot_user_id=bot.user_id, bot_id=bot.bot_id
        )

    def storing(translate: Translator) -> list[Middleware]:
        # Bolt acknowledges an event before its listener runs, but after its middleware.
        async def store(body: Json, next_: Callable[[], Awaitable[None]]) -> BoltResponse | None:
            try:
                event = translate(body, (await api.identity()).user_id)
            except (LookupError, TypeError, ValueError, AttributeError):
                logger.exception("Dropped a malformed Slack payload", extra={"event_id": body.get("event_id")})
                event = None
            try:
                if event is not None:
                    await accept(event)
            except Unavailable:
                logger.warning("Left a Slack event unacknowledged", extra={"event_id": body.get("event_id")})
                return BoltResponse(status=503)
            await next_()
            return None

        return [store]

    app = AsyncApp(
        name="slack_bolt",
        logger=sdk_logger,
        client=api.client,
        signing_secret=signing_secret,
        authorize=authorize,
        # It would drop `channel_left`, whose actor may be the bot. The translators drop the bot's own messages.
        ignoring_self_events_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )
    for name, translate in EVENTS.items():
        app.event(name, middleware=storing(translate))(_acknowledge)
    # The command may have been renamed to avoid another app's.
    app.command(ANYTHING, middleware=storing(from_command))(_acknowledge)
    app.block_action(ANYTHING, middleware=storing(from_press))(_acknowledge)
    # Slack repeats an event that has no listener, and stops all delivery if too many fail.
    app.event(ANYTHING)(_acknowledge)
    return app


async def _acknowledge(ack: AsyncAck) -> None:
    await ack()
