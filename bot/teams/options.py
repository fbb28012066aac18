"""How to reach Microsoft Teams."""

from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, field_validator

from rag.errors import PolicybotError


class TeamsOptions(BaseModel):
    teams_client_id: str | None = Field(None, description="The bot's application id. Without it, Teams is not served.")
    teams_client_secret: SecretStr | None = Field(None, description="That application's client secret.")
    teams_tenant_id: str | None = Field(None, description="Your directory's id. Other tenants are refused.")
    teams_test_url: str | None = Field(
        None, description="For tests: a loopback server that stands in for Microsoft's keys, sign-in and file hosts."
    )

    @field_validator("teams_test_url")
    @classmethod
    def _on_loopback(cls, url: str | None) -> str | None:
        # Whoever serves the keys can speak as anyone.
        if url and urlsplit(url).hostname not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("it must be a URL on this machine, such as http://127.0.0.1:8080")
        return url and url.rstrip("/")

    @property
    def wants_teams(self) -> bool:
        return bool(self.teams_client_id or self.teams_client_secret or self.teams_tenant_id)

    def teams_credentials(self) -> tuple[str, str, str]:
        """The client id, its secret and the tenant id."""
        secret = self.teams_client_secret.get_secret_value() if self.teams_client_secret else None
        if self.teams_client_id and secret and self.teams_tenant_id:
            return self.teams_client_id, secret, self.teams_tenant_id.lower()
        given = {"CLIENT_ID": self.teams_client_id, "CLIENT_SECRET": secret, "TENANT_ID": self.teams_tenant_id}
        missing = " and ".join(f"POLICYBOT_TEAMS_{name}" for name, value in given.items() if not value)
        raise PolicybotError(f"Teams also needs {missing}. See docs/teams.md.")
