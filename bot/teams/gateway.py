"""The route by which Teams' activities arrive."""

from __future__ import annotations

import logging
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from pydantic import ValidationError

from bot.checks import Check
from bot.gateway import Accept
from bot.teams.activities import Activity, event_of
from bot.teams.connector import Connector
from bot.teams.identity import Identity
from bot.teams.options import TeamsOptions
from bot.teams.surface import TeamsSurface
from bot.web_server import bounded_body
from rag.errors import Unavailable

logger = logging.getLogger(__name__)
MESSAGES_PATH = "/api/messages"


class TeamsGateway:
    """Built from the SDK's parts, not its `App`: that takes credentials and a switch that turns off authentication
    from bare environment variables, and answers 500 to an activity that its models do not know."""

    def __init__(self, options: TeamsOptions) -> None:
        self._identity = Identity(options)
        self._connector = Connector(self._identity, options.teams_test_url)
        self.surface = TeamsSurface(self._identity, self._connector, options.teams_test_url)

    async def listen(self, web: FastAPI, accept: Accept) -> None:
        web.router.add_route(MESSAGES_PATH, partial(self._respond, accept), methods=["POST"])

    async def check(self) -> Check:
        return Check("teams", True, f"Listening at {MESSAGES_PATH}.")

    async def stop_listening(self) -> None:
        """The route goes with the web server. What it stores meanwhile is done after the next start."""

    async def close(self) -> None:
        await self._connector.close()

    async def _respond(self, accept: Accept, request: Request) -> Response:
        try:
            return Response(status_code=await self._take(accept, request))
        except Unavailable:
            logger.exception("Could not take an activity")
            return Response(status_code=HTTPStatus.SERVICE_UNAVAILABLE)

    async def _take(self, accept: Accept, request: Request) -> HTTPStatus:
        if not (authorization := request.headers.get("Authorization")):
            return HTTPStatus.UNAUTHORIZED
        if (body := await bounded_body(request)) is None:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        try:
            activity = Activity.model_validate_json(body)
        except ValidationError:
            return HTTPStatus.BAD_REQUEST
        if not await self._identity.vouches_for(authorization, activity.service_url):
            logger.warning("Refused an activity with a bad token. If it was Teams', check POLICYBOT_TEAMS_CLIENT_ID.")
            return HTTPStatus.UNAUTHORIZED
        # Microsoft signs every tenant's activities with the same keys.
        if activity.tenants != {self._identity.tenant}:
            logger.warning("Refused an activity of another tenant. If it was yours, check POLICYBOT_TEAMS_TENANT_ID.")
            return HTTPStatus.FORBIDDEN
        if event := event_of(activity):
            await accept(event)
        return HTTPStatus.OK
