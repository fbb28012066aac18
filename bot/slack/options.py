"""How to reach Slack."""

from pydantic import BaseModel, Field, SecretStr


class SlackOptions(BaseModel):
    slack_bot_token: SecretStr | None = Field(
        default=None,
        validation_alias="SLACK_BOT_TOKEN",
        description="The Slack app's bot token (`xoxb-…`). Without it, Slack is not served.",
    )
    slack_app_token: SecretStr | None = Field(
        default=None,
        validation_alias="SLACK_APP_TOKEN",
        description="An app-level token (`xapp-…`) with `connections:write`. With it, events come by Socket Mode.",
    )
    slack_signing_secret: SecretStr | None = Field(
        default=None,
        validation_alias="SLACK_SIGNING_SECRET",
        description="Checks the requests to `/slack/events`. Needed only without `SLACK_APP_TOKEN`.",
    )
    slack_api_url: str = Field(
        default="https://slack.com/api/",
        pattern=r"^https?://[^/\s]+",
        validation_alias="SLACK_API_URL",
        description="The base of Slack's Web API. Its host is also trusted for file downloads.",
    )
