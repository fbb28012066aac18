"""From an activity to the conversation's event. Only the fields that are used are read, so new ones break nothing."""

from __future__ import annotations

import html
import re
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from bot.conversation.messages import Address, Attachment, Event, Message, Press
from bot.teams.cards import ENTRY_PREFIX

FILE = "application/vnd.microsoft.teams.file.download.info"
HOME_CARD = "home card"
THREAD = ";messageid="
PERSONAL, GROUP_CHAT, CHANNEL = "personal", "groupChat", "channel"

_QUOTE_START, _QUOTE_END = "<blockquote", "</blockquote>"
_ANY_TAG = re.compile(r"<[^<>]*>")
_BREAK = re.compile(r"(?:</?(?:p|div|br)\b[^<>]*>)+")
_TAG = re.compile(r"</?(?:at|span|attachment|quoted)\b[^<>]*>")


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        return {name: value for name, value in fields.items() if value is not None} if isinstance(fields, dict) else {}


class _Account(_Part):
    id: str = ""
    aad_object_id: str = ""
    role: str = ""


class _Conversation(_Part):
    id: str = ""
    conversation_type: str = GROUP_CHAT
    tenant_id: str = ""


class _Named(_Part):
    id: str = ""
    name: str = ""
    type: str = ""


class _ChannelData(_Part):
    tenant: _Named = _Named()
    channel: _Named = _Named()


class _Entity(_Part):
    type: str = ""
    text: str = ""
    mentioned: _Account = _Account()
    timezone: str = ""


class _Attachment(_Part):
    content_type: str = ""
    name: str = ""
    content: Any = None


class Activity(_Part):
    type: str = ""
    id: str = ""
    action: str = ""
    service_url: str = ""
    timestamp: datetime = Field(default_factory=lambda: datetime.now(UTC))
    local_timezone: str = ""
    sender: _Account = Field(default=_Account(), alias="from")
    recipient: _Account = _Account()
    conversation: _Conversation = _Conversation()
    channel_data: _ChannelData = _ChannelData()
    reply_to_id: str | None = None
    text: str = ""
    value: Any = None
    entities: list[_Entity] = []
    attachments: list[_Attachment] = []

    @property
    def tenants(self) -> set[str]:
        return {self.conversation.tenant_id.lower(), self.channel_data.tenant.id.lower()} - {""}

    @property
    def author(self) -> str:
        """The Entra object id, which is what an admin can look up for POLICYBOT_OWNERS."""
        return self.sender.aad_object_id or self.sender.id


def event_of(activity: Activity) -> Event | None:
    """None for all that needs no reply."""
    if not (activity.id and activity.author and activity.conversation.id) or activity.sender.role == "bot":
        return None
    is_personal = activity.conversation.conversation_type == PERSONAL
    if activity.type == "installationUpdate" and activity.action == "add" and is_personal:
        return _message(activity).model_copy(update={"text": "help"})
    if activity.type != "message":
        return None
    if not isinstance(activity.value, dict) or "action" not in activity.value:
        return _message(activity)
    address, is_home = _address(activity), is_personal and bool(activity.value.get("home"))
    if is_home and activity.reply_to_id:
        address = address.model_copy(update={"route": address.route | {HOME_CARD: activity.reply_to_id}})
    typed = {name: str(text) for name, text in activity.value.items() if name.startswith(ENTRY_PREFIX)}
    return Press(
        id=activity.id,
        address=address,
        author=activity.author,
        action=str(activity.value["action"]),
        value=str(activity.value.get("value", "")),
        message_id=activity.reply_to_id,
        home=is_home,
        entries={name.removeprefix(ENTRY_PREFIX): text for name, text in typed.items()},
    )


def _message(activity: Activity) -> Message:
    is_personal = activity.conversation.conversation_type == PERSONAL
    mentions = [entity for entity in activity.entities if entity.type == "mention"]
    own = [mention for mention in mentions if mention.mentioned.id == activity.recipient.id]
    text, quoted = _without_quotes(activity.text)
    for mention in own:
        text = text.replace(mention.text, "") if mention.text else text
    return Message(
        id=activity.id,
        address=_address(activity),
        author=activity.author,
        sent_at=activity.timestamp.astimezone(UTC),
        text=_plain(text),
        files=_files(activity) if is_personal else [],
        addressed=is_personal or bool(own),
        mentions_others=len(mentions) > len(own),
        mentioned=[each.mentioned.aad_object_id or each.mentioned.id for each in mentions if each not in own],
        quoted=_plain(_ANY_TAG.sub("", quoted.rpartition("</strong>")[2])),
        files_withheld=not is_personal and any(map(_stands_for_a_file, activity.attachments)),
    )


def _without_quotes(markup: str) -> tuple[str, str]:
    """What the sender wrote, and the last message that they quoted."""
    own, *others = markup.split(_QUOTE_START)
    parts = [part.partition(_QUOTE_END) for part in others]
    return " ".join([own, *(after for _, _, after in parts)]), parts[-1][0].partition(">")[2] if parts else ""


def _plain(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).replace("\xa0", " ").strip()


def _address(activity: Activity) -> Address:
    kind, channel = activity.conversation.conversation_type, activity.channel_data.channel
    place, _, thread = activity.conversation.id.partition(THREAD)
    zones = [activity.local_timezone, *(entity.timezone for entity in activity.entities)]
    route = {
        "service_url": activity.service_url,
        "kind": kind,
        "name": channel.name,
        "channel_type": channel.type,
        f"account of {activity.author}": activity.sender.id,
        f"timezone of {activity.author}": next(filter(None, zones), ""),
    }
    if kind == CHANNEL:
        thread = thread or activity.reply_to_id or activity.id
    return Address(platform="teams", place=place, thread=thread or None, route=route)


def _files(activity: Activity) -> list[Attachment]:
    # OneDrive keeps a file's own id when a new version is sent, so the message identifies the upload.
    return [
        Attachment(id=f"{activity.id}-{number}", name=file.name, route={"url": str(file.content.get("downloadUrl"))})
        for number, file in enumerate(activity.attachments)
        if file.content_type == FILE and isinstance(file.content, dict)
    ]


def _stands_for_a_file(attachment: _Attachment) -> bool:
    """An HTML attachment is the message's own body, which may hold a placeholder for a file."""
    if attachment.content_type == "text/html":
        return "<attachment" in str(attachment.content)
    return attachment.content_type in (FILE, "reference")
