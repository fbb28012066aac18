"""Tokens, both ways: checking those that Teams sends, and getting the bot's own."""

from __future__ import annotations

import asyncio
from dataclasses import replace

import httpx
import jwt
from microsoft_teams.api import ClientCredentials, Credentials, TokenCredentials, TokenProtocol
from microsoft_teams.api.auth.cloud_environment import PUBLIC
from microsoft_teams.apps.auth import TokenValidator
from microsoft_teams.apps.token_manager import TokenManager

from bot.teams.options import TeamsOptions
from rag.errors import Unavailable

SIGN_IN_SECONDS = 20


class Identity:
    """The SDK fetches keys and signs in with blocking calls, so both run in a thread."""

    def __init__(self, options: TeamsOptions) -> None:
        self.client_id, self._secret, self.tenant = options.teams_credentials()
        self.cloud = PUBLIC
        credentials: Credentials = ClientCredentials(
            client_id=self.client_id, client_secret=self._secret, tenant_id=self.tenant
        )
        if url := options.teams_test_url:
            self.cloud = replace(PUBLIC, login_endpoint=url, openid_metadata_url=f"{url}/openidconfiguration")
            # MSAL signs in over https only.
            credentials = TokenCredentials(client_id=self.client_id, tenant_id=self.tenant, token=self._test_token)
        self._validator = TokenValidator.for_service(self.client_id, cloud=self.cloud)
        self._tokens = TokenManager(credentials, self.cloud)
        self._token: TokenProtocol | None = None

    async def vouches_for(self, authorization: str, service_url: str) -> bool:
        """Whether the header holds a current token from Microsoft, for this bot and this service URL."""
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer" or not service_url:
            return False
        try:
            await asyncio.to_thread(lambda: asyncio.run(self._validator.validate_token(token, service_url)))
        except jwt.PyJWKClientConnectionError as error:
            raise Unavailable("Microsoft's signing keys cannot be fetched.") from error
        except jwt.PyJWTError:
            return False
        return True

    async def token(self) -> str:
        if self._token is None or self._token.is_expired():
            self._token = await self._sign_in()
        return str(self._token)

    async def _sign_in(self) -> TokenProtocol | None:
        try:
            async with asyncio.timeout(SIGN_IN_SECONDS):
                return await asyncio.to_thread(lambda: asyncio.run(self._tokens.get_bot_token()))
        except (ValueError, OSError, httpx.HTTPError) as error:
            cause = "refused the bot's credentials" if isinstance(error, ValueError) else "cannot be reached"
            raise Unavailable(f"Microsoft's sign-in service {cause}.") from error

    def _test_token(self, scope: str | list[str], tenant: str | None) -> str:
        form = {"client_id": self.client_id, "client_secret": self._secret, "scope": scope}
        response = httpx.post(f"{self.cloud.login_endpoint}/{tenant}/oauth2/v2.0/token", data=form)
        if not response.is_success:
            raise ValueError("invalid_client")
        return str(response.json()["access_token"])
