"""What `policybot doctor` checks of Teams."""

from __future__ import annotations

from bot.checks import Check
from bot.settings import Settings
from bot.teams.package import is_guid
from rag.errors import PolicybotError, Unavailable

REMEDY = (
    "Compare the three POLICYBOT_TEAMS_ settings with the app registration in Entra. "
    "The secret is its value, not its id, and it expires."
)


async def check_teams(settings: Settings) -> list[Check]:
    if not settings.wants_teams:
        return []
    try:
        client_id, _, tenant = settings.teams_credentials()
    except PolicybotError as error:
        return [Check("Teams settings", False, str(error))]
    if not (is_guid(client_id) and is_guid(tenant)):
        return [Check("Teams settings", False, "The client id and the tenant id must both be GUIDs.", REMEDY)]

    from bot.teams.identity import Identity

    try:
        await Identity(settings).token()
    except Unavailable as error:
        return [Check("Teams sign-in", False, str(error), REMEDY)]
    owners = sum(map(is_guid, settings.owners))
    hint = "Nobody can publish from Teams until POLICYBOT_OWNERS holds their Entra object id."
    return [Check("Teams sign-in", True, f"signed in; owners in Teams: {owners}", "" if owners else hint)]
