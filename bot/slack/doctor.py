"""Whether Slack is set up, and how to mend what is not."""

from __future__ import annotations

from contextlib import aclosing

from bot.checks import Check
from bot.slack.api import SlackApi, SlackUnavailable, checked
from bot.slack.options import SlackOptions

SCOPES = {
    "app_mentions:read": "mentions",
    "channels:history": "uploads and follow-ups in public channels",
    "channels:read": "who can read a public channel",
    "chat:write": "replies",
    "commands": "/policy",
    "files:read": "reading uploads",
    "files:write": "pictures of pages",
    "groups:history": "uploads and follow-ups in private channels",
    "groups:read": "who is in a private channel",
    "im:history": "direct messages",
    "im:read": "recognising direct messages",
    "im:write": "late replies to private questions",
    "mpim:history": "group messages",
    "mpim:read": "who is in a group message",
    "reactions:write": "showing that work has begun",
    "users:read": "guests, admins and time zones",
}
OPTIONAL_SCOPES = {"canvases:read": "reading canvases as Markdown, not as web pages"}
BOT_TOKEN_REMEDY = (
    "At api.slack.com/apps, open OAuth & Permissions, install the app, "
    "and set SLACK_BOT_TOKEN to its Bot User OAuth Token (xoxb-…)."
)
APP_TOKEN_REMEDY = (
    "At api.slack.com/apps, under Basic Information > App-Level Tokens, make a token with connections:write, "
    "and set SLACK_APP_TOKEN to it (xapp-…). Socket Mode must be on."
)
NETWORK_REMEDY = "Check the network, HTTPS_PROXY and SLACK_API_URL, then try again."
PASSING_FAULTS = ("no connection", "bad response", "ratelimited", "internal_error", "service_unavailable")


async def check_slack(options: SlackOptions) -> list[Check]:
    """Nothing to report where no Slack setting is given."""
    if options.slack_bot_token is None:
        begun = options.slack_app_token or options.slack_signing_secret
        return [Check("Slack bot token", False, "SLACK_BOT_TOKEN is not set.", BOT_TOKEN_REMEDY)] if begun else []
    async with aclosing(SlackApi(options)) as api:
        return [*await _check_bot_token(api), await _check_events(api, options)]


async def _check_bot_token(api: SlackApi) -> list[Check]:
    name = "Slack bot token"
    try:
        response = await checked(api.client.auth_test())
    except SlackUnavailable as error:
        return [_failed(name, error, BOT_TOKEN_REMEDY)]
    if not response["bot_id"]:
        return [Check(name, False, "It is not a bot's token.", BOT_TOKEN_REMEDY)]
    signed_in = Check(name, True, f"Signed in to {response['team']} as @{response['user']}.")
    return [signed_in, _check_scopes(response.headers.get("x-oauth-scopes"))]


def _check_scopes(header: str | None) -> Check:
    name = "Slack scopes"
    if header is None:
        return Check(name, True, "Not checked: the server did not list them.")
    granted = {scope.strip() for scope in header.split(",")}
    if missing := [f"{scope} ({use})" for scope, use in SCOPES.items() if scope not in granted]:
        remedy = "At api.slack.com/apps, add them under OAuth & Permissions > Bot Token Scopes, then reinstall the app."
        return Check(name, False, f"Missing: {', '.join(missing)}.", remedy)
    lacking = [
        f" Optional, and missing: {scope} ({use})." for scope, use in OPTIONAL_SCOPES.items() if scope not in granted
    ]
    return Check(name, True, f"All {len(SCOPES)} that are needed are granted.{''.join(lacking)}")


async def _check_events(api: SlackApi, options: SlackOptions) -> Check:
    name = "Slack events"
    if options.slack_app_token:
        try:
            await api.socket_url(options.slack_app_token.get_secret_value())
        except SlackUnavailable as error:
            return _failed(name, error, APP_TOKEN_REMEDY)
        return Check(name, True, "By Socket Mode; the app token works.")
    if options.slack_signing_secret:
        return Check(name, True, "By HTTP at /slack/events; only a request from Slack can test the signing secret.")
    remedy = f"{APP_TOKEN_REMEDY} Or, for HTTP, set SLACK_SIGNING_SECRET from the same page."
    return Check(name, False, "Neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET is set.", remedy)


def _failed(name: str, error: SlackUnavailable, remedy: str) -> Check:
    return Check(name, False, str(error), NETWORK_REMEDY if error.code.startswith(PASSING_FAULTS) else remedy)
