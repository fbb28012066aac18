"""The zip that an admin uploads to Teams: a manifest and two icons."""

from __future__ import annotations

import io
import json
import re
import zipfile
from importlib.metadata import version
from typing import Any

from rag.errors import PolicybotError

MANIFEST_VERSION = "1.19"
ACCENT = "#1F5F8B"
# Teams insists on these three links. This domain is reserved, so it stays a harmless placeholder.
PLACEHOLDER_SITE = "https://example.com"
COMMANDS = {"help": "What I know, with example questions", "list documents": "The documents that you may see"}


def is_guid(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", text, re.IGNORECASE) is not None


def build_package(client_id: str | None, website: str = PLACEHOLDER_SITE) -> bytes:
    if not client_id or not is_guid(client_id):
        raise PolicybotError("Set POLICYBOT_TEAMS_CLIENT_ID to the bot's application (client) id, which is a GUID.")
    if not website.startswith("https://"):
        raise PolicybotError("The website must be an https:// address.")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("manifest.json", json.dumps(_manifest(client_id, website), indent=2))
        package.writestr("color.png", _icon(192, ACCENT))
        package.writestr("outline.png", _icon(32, "#00000000"))
    return archive.getvalue()


def _manifest(client_id: str, website: str) -> dict[str, Any]:
    scopes = ["personal", "team", "groupChat"]
    commands = [{"title": title, "description": description} for title, description in COMMANDS.items()]
    # With this, a follow-up in the bot's thread needs no mention.
    consents = [{"name": "ChannelMessage.Read.Group", "type": "Application"}]
    return {
        "$schema": f"https://developer.microsoft.com/json-schemas/teams/v{MANIFEST_VERSION}/MicrosoftTeams.schema.json",
        "manifestVersion": MANIFEST_VERSION,
        # Teams wants a version that does not start with 0, and that rises with each upload.
        "version": re.sub(r"^\d+", lambda major: str(int(major[0]) + 1), version("policybot")),
        "id": client_id,
        "developer": {"name": "policybot", "websiteUrl": website, "privacyUrl": website, "termsOfUseUrl": website},
        "name": {"short": "policybot", "full": "policybot: answers from your policies"},
        "description": {
            "short": "Short, cited answers from your policy documents",
            "full": "Ask about leave, pay, holidays or whom to contact. Each answer cites its document.",
        },
        "icons": {"color": "color.png", "outline": "outline.png"},
        "accentColor": ACCENT,
        "bots": [
            {
                "botId": client_id,
                "scopes": scopes,
                "supportsFiles": True,
                "isNotificationOnly": False,
                "commandLists": [{"scopes": scopes, "commands": commands}],
            }
        ],
        "permissions": ["identity", "messageTeamMembers"],
        "validDomains": [],
        "webApplicationInfo": {"id": client_id, "resource": f"api://botid-{client_id}"},
        "authorization": {"permissions": {"resourceSpecific": consents}},
    }


def _icon(side: int, background: str) -> bytes:
    """A white page with a tick, drawn on a grid of 32."""
    from PIL import Image, ImageDraw

    unit = side // 32
    image = Image.new("RGBA", (side, side), background)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle([n * unit for n in (8, 6, 24, 26)], radius=2 * unit, outline="white", width=2 * unit)
    draw.line([n * unit for n in (12, 16, 15, 20, 20, 12)], fill="white", width=2 * unit, joint="curve")
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
