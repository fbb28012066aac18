"""Slack's payloads as the conversation layer's events. Each function gives None for what is to be ignored."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from uuid import uuid4

from bot.conversation.messages import (
    Attachment,
    Event,
    FileChanged,
    FileRemoved,
    FileShared,
    HomeOpened,
    Message,
    PlaceChanged,
    Press,
)
from bot.slack.api import Json
from bot.slack.elements import ACTION_SEPARATOR
from bot.slack.route import Route, reply_address
from bot.slack.text import mentioned, typed_text

Translator = Callable[[Json, str], Event | None]
"""Takes a request's body and the bot's user id."""

SPOKEN_SUBTYPES = {None, "file_share", "thread_broadcast", "me_message"}
CHANNEL_SUBTYPES = {"channel_convert_to_private", "channel_convert_to_public", "channel_name", "group_name"}
SYSTEM_USERS = ("USLACKBOT", "USLACK")
CLOSINGS = ("channel_convert_to_private", "channel_deleted")


def from_message(body: Json, bot_user_id: str) -> Event | None:
    """A mention comes as both `message` and `app_mention`, and the two give the same event."""
    event = body["event"]
    if event.get("subtype") in CHANNEL_SUBTYPES:
        return from_channel_change(body, bot_user_id)
    if event.get("subtype") not in SPOKEN_SUBTYPES or event.get("bot_id") or event.get("edited"):
        return None
    if event.get("user") in (None, bot_user_id, *SYSTEM_USERS):
        return None
    markup = event.get("text") or ""
    named = mentioned(markup)
    direct = event.get("channel_type") == "im" or event["channel"].startswith("D")
    shared = bool(body.get("is_ext_shared_channel"))
    return Message(
        id=event["ts"],
        address=reply_address(event["channel"], event["ts"], event.get("thread_ts"), direct=direct, shared=shared),
        author=event["user"],
        sent_at=_moment(event["ts"]),
        text=typed_text(markup, bot_user_id),
        files=[Attachment(id=file["id"], name=file.get("name") or "") for file in event.get("files") or []],
        addressed=direct or bot_user_id in named or event["type"] == "app_mention",
        mentions_others=bool(named - {bot_user_id}),
        mentioned=_people(markup, bot_user_id),
    )


def from_file_shared(body: Json, bot_user_id: str) -> Event | None:
    event = body["event"]
    if event.get("user_id") in (None, bot_user_id, *SYSTEM_USERS):
        return None
    return FileShared(
        address=Route(shared=bool(body.get("is_ext_shared_channel"))).to(event["channel_id"]),
        author=event["user_id"],
        sent_at=_moment(event.get("event_ts") or body.get("event_time")),
        file=Attachment(id=event["file_id"]),
    )


def from_file_removed(body: Json, bot_user_id: str) -> Event:
    event = body["event"]
    place = event["channel_id"] if event["type"] == "file_unshared" else None
    return FileRemoved(id=_event_id(body), platform="slack", file_id=event["file_id"], place=place)


def from_file_change(body: Json, bot_user_id: str) -> Event:
    return FileChanged(platform="slack", file_id=body["event"]["file_id"])


def from_channel_change(body: Json, bot_user_id: str) -> Event:
    event = body["event"]
    closed = (event.get("subtype") or event["type"]) in CLOSINGS
    return PlaceChanged(id=_event_id(body), address=Route().to(event["channel"]), closed=closed)


def from_home_opened(body: Json, bot_user_id: str) -> Event | None:
    event = body["event"]
    if event.get("tab", "home") != "home":
        return None
    return HomeOpened(
        id=_event_id(body), address=Route().to(event.get("channel") or event["user"]), author=event["user"]
    )


def from_command(body: Json, bot_user_id: str) -> Event:
    return Message(
        id=body.get("trigger_id") or uuid4().hex,
        address=Route(response_url=body.get("response_url") or "").to(body["channel_id"]),
        author=body["user_id"],
        sent_at=datetime.now(UTC),
        text=typed_text(body.get("text") or "", bot_user_id),
        mentioned=_people(body.get("text") or "", bot_user_id),
        addressed=True,
        private=True,
    )


def from_press(body: Json, bot_user_id: str) -> Event:
    action, author = body["actions"][0], body["user"]["id"]
    container, message, view = (body.get(name) or {} for name in ("container", "message", "view"))
    channel = container.get("channel_id") or (body.get("channel") or {}).get("id")
    route = Route(response_url=body.get("response_url") or "", ephemeral=bool(container.get("is_ephemeral")))
    thread = container.get("thread_ts") or message.get("thread_ts")
    state = (view.get("state") or body.get("state") or {}).get("values") or {}
    return Press(
        id=f"{author}:{action.get('action_ts') or body.get('trigger_id') or uuid4().hex}",
        address=route.to(channel or view.get("private_metadata") or author, thread),
        author=author,
        action=action["action_id"].partition(ACTION_SEPARATOR)[0],
        value=action.get("value") or "",
        message_id=container.get("message_ts") or message.get("ts"),
        private=route.ephemeral,
        home=view.get("type") == "home",
        entries={name: box.get("value") or "" for block in state.values() for name, box in block.items()},
    )


EVENTS: dict[str, Translator] = {
    "app_home_opened": from_home_opened,
    "app_mention": from_message,
    "channel_deleted": from_channel_change,
    "channel_left": from_channel_change,
    "file_change": from_file_change,
    "file_deleted": from_file_removed,
    "file_shared": from_file_shared,
    "file_unshared": from_file_removed,
    "group_deleted": from_channel_change,
    "group_left": from_channel_change,
    "message": from_message,
}


def _people(markup: str, bot_user_id: str) -> list[str]:
    return sorted(each for each in mentioned(markup) - {bot_user_id} if not each.startswith("!"))


def _event_id(body: Json) -> str:
    return body.get("event_id") or uuid4().hex


def _moment(timestamp: str | int | None) -> datetime:
    return datetime.fromtimestamp(float(timestamp), UTC) if timestamp else datetime.now(UTC)
