"""A loopback Slack with people in it. What they do reaches the bot as the events that Slack would send.

async with LoopbackSlack() as slack:
    ada = slack.add_user("ada")
    general = slack.add_channel("general", [ada])
    ...  # start a bot with slack.environment("socket"), or with "http" and set slack.events_url
    await slack.say(ada, general, "How much leave do I get?", mention=True)
    await slack.until(lambda: slack.posts)
"""

import hashlib
import hmac
import html
import json
import time
from dataclasses import dataclass
from urllib.parse import urlencode

import aiohttp

from tests.support import slack_limits as limits
from tests.support.slack_server import BOT_USER, MANIFEST, SIGNING_SECRET, TEAM, Channel, File, SlackServer

SUBSCRIBED = set(MANIFEST["settings"]["event_subscriptions"]["bot_events"])
MESSAGE_EVENTS = {"channel": "message.channels", "group": "message.groups", "im": "message.im", "mpim": "message.mpim"}


@dataclass
class Delivery:
    kind: str
    payload: dict
    acknowledged: bool = False
    response: str = ""


class LoopbackSlack(SlackServer):
    def __init__(self):
        super().__init__()
        self.events_url = None
        """Where signed requests go. Without it, events go by Socket Mode."""
        self.deliveries = []
        self.ack_seconds = 20
        """Slack allows 3, but a test must not fail because its machine is busy."""

    def add_user(self, name, *, guest=False, outsider=False, admin=False, timezone="Europe/London", **fields):
        user = self.new_id("U")
        self.users[user] = {
            "id": user,
            "team_id": "T0OTHER" if outsider else TEAM,
            "name": name.lower(),
            "profile": {"display_name": "", "real_name": name},
            "is_restricted": guest,
            "is_admin": admin,
            "tz": timezone,
            **fields,
        }
        return user

    def add_channel(self, name, members, *, private=False, shared=False, bot=True):
        channel = self.new_id("C")
        members = [*([BOT_USER] if bot else []), *members]
        self.channels[channel] = Channel(channel, name, "group" if private else "channel", members, shared)
        return channel

    def add_file(self, user, name, data):
        file = File(self.new_id("F"), name, data, user)
        self.files[file.id] = file
        return file

    def add_canvas(self, user, title, heading, text):
        file = self.add_file(user, title.replace(" ", "_"), b"")
        file.overrides = {"mode": "quip", "filetype": "quip", "title": title, "updated": int(file.created) - 1000}
        file.created -= 1000
        self.write_canvas(file, heading, text)
        return file

    def write_canvas(self, file, heading, text, editor=None):
        """No event is sent."""
        file.markdown = f"# {heading}\n\n{text}\n"
        file.data = f"<div class='quip-canvas-content'><h1 id='temp:C:1'>{heading}</h1><p>{text}</p></div>".encode()
        file.overrides |= {"updated": file.overrides["updated"] + 1, "last_editor": editor}

    def compose(self, user, channel, text="", *, mention=False, thread=None, files=(), mentioning=None):
        """A message and the events that it raises, not yet sent. `files` are Files, or a dict of name to bytes."""
        if isinstance(files, dict):
            files = [self.add_file(user, name, data) for name, data in files.items()]
        text = html.escape(text, quote=False)
        if mentioning:
            text = (text if "@" in text else f"@ {text}").replace("@", f"<@{mentioning}>", 1)
        message = {"user": user, "channel": channel, "ts": self.new_ts(), "team": self.users[user]["team_id"]}
        message["text"] = f"<@{BOT_USER}> {text}".strip() if mention else text
        message |= {"thread_ts": thread} if thread else {}
        for file in files:
            file.shares[channel] = message
        message |= {"files": [self.describe_file(file) for file in files]} if files else {}
        self.messages[channel, message["ts"]] = message
        kind = self.channels[channel].type
        events = [{**message, "type": "message", "channel_type": kind, **({"subtype": "file_share"} if files else {})}]
        if f"<@{BOT_USER}>" in message["text"] and kind != "im":
            events.append({**message, "type": "app_mention"})
        events += [
            {"type": "file_shared", "file_id": file.id, "user_id": user, "channel_id": channel} for file in files
        ]
        return message["ts"], events

    async def say(self, user, channel, text="", **options):
        """Takes the options of `compose`, and returns the message's `ts`."""
        ts, events = self.compose(user, channel, text, **options)
        for event in events:
            await self.emit(event)
        return ts

    def replies(self, channel, ts):
        """For a person who has said only this. A private reply, such as one to a personal report, has no thread."""
        asker = self.messages[channel, ts]["user"]
        return [post for post in self.posts if post.thread == ts or post.only_for == asker]

    async def command(self, user, channel, text):
        payload = {"command": "/policy", "text": html.escape(text, quote=False), "team_id": TEAM}
        payload |= {"user_id": user, "channel_id": channel, "trigger_id": self.new_id("")}
        return await self.deliver(Delivery("slash_commands", payload | self._response_url(channel, user)))

    async def press(self, user, post, label, number=0, typed=None):
        """`typed` maps the labels of fields to what is typed over their text."""
        button = [button for button in limits.buttons(post.blocks) if button["text"]["text"] == label][number]
        payload = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": user}, "trigger_id": self.new_id("")}
        payload["actions"] = [{**button, "block_id": "b", "action_ts": self.new_ts()}]
        fields = {block["label"]["text"]: block["element"] for block in post.blocks if block["type"] == "input"}
        texts = {name: box.get("initial_value") for name, box in fields.items()} | (typed or {})
        values = {
            self.new_id("b"): {fields[name]["action_id"]: {"type": "plain_text_input", "value": text or None}}
            for name, text in texts.items()
        }
        if post.channel is None:
            payload |= {"container": {"type": "view"}, "view": post.arguments | {"state": {"values": values}}}
        else:
            payload |= {"state": {"values": values}}
            thread = {"thread_ts": post.thread} if post.thread else {}
            container = {"type": "message", "channel_id": post.channel, "message_ts": post.ts, **thread}
            payload |= {"container": container | {"is_ephemeral": bool(post.only_for)}, "channel": {"id": post.channel}}
            payload |= self._response_url(post.channel, user, post)
            payload |= {} if post.only_for else {"message": {"ts": post.ts, "blocks": post.blocks, **thread}}
        return await self.deliver(Delivery("interactive", payload))

    async def open_home(self, user, tab="home"):
        await self.emit({"type": "app_home_opened", "user": user, "channel": self.dm(user), "tab": tab})

    async def delete_file(self, file_id):
        del self.files[file_id]
        await self.emit({"type": "file_deleted", "file_id": file_id})

    async def unshare_file(self, file_id, channel):
        user = self.files[file_id].shares.pop(channel)["user"]
        await self.emit({"type": "file_unshared", "file_id": file_id, "channel_id": channel, "user_id": user})

    async def make_private(self, channel):
        self.channels[channel].type = "group"
        event = {"type": "message", "subtype": "channel_convert_to_private", "channel_type": "group"}
        await self.emit(event | {"channel": channel, "user": self.channels[channel].members[-1], "ts": self.new_ts()})

    async def delete_channel(self, channel):
        kind = self.channels.pop(channel).type
        for file in self.files.values():
            file.shares.pop(channel, None)
        await self.emit({"type": f"{kind}_deleted", "channel": channel})

    async def refresh_sockets(self):
        """Ask the bot to reconnect, as Slack does every few hours, and wait until it has."""
        old = list(self.sockets)
        for socket in old:
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
        await self.until(lambda: self.sockets and not any(socket in old for socket in self.sockets))

    async def emit(self, event):
        """Send an event, if the manifest subscribes to it."""
        name = MESSAGE_EVENTS[event["channel_type"]] if event["type"] == "message" else event["type"]
        if name not in SUBSCRIBED:
            return None
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": self.new_id("Ev")}
        payload |= {"event_time": int(time.time()), "event": {"event_ts": self.new_ts(), **event}}
        return await self.deliver(Delivery("events_api", payload))

    async def redeliver(self, *, everything=False):
        """Send again what was not acknowledged, as Slack does; or everything, as if each ack had been lost."""
        for delivery in list(self.deliveries):
            if everything or not delivery.acknowledged:
                await self.deliver(delivery, retry=1)

    async def deliver(self, delivery, retry=0):
        if not retry:
            self.deliveries.append(delivery)
        send = self._by_http if self.events_url else self._by_socket
        try:
            delivery.acknowledged, delivery.response = await send(delivery, retry)
        except (TimeoutError, ConnectionError, aiohttp.ClientError):
            delivery.acknowledged = False
        return delivery

    async def _by_socket(self, delivery, retry):
        sockets = await self.until(lambda: self.sockets)
        socket = sockets[next(self._numbers) // 2 % len(sockets)]
        envelope = self.new_id("envelope")
        await socket.send_json(
            {"type": delivery.kind, "envelope_id": envelope, "payload": delivery.payload, "retry_attempt": retry}
        )
        await self.until(lambda: envelope in self.acks or socket not in self.sockets, self.ack_seconds)
        return envelope in self.acks, json.dumps(self.acks.get(envelope, {}).get("payload", ""))

    async def _by_http(self, delivery, retry):
        if delivery.kind == "events_api":
            body, content_type = json.dumps(delivery.payload), "application/json"
        else:
            form = {"payload": json.dumps(delivery.payload)} if delivery.kind == "interactive" else delivery.payload
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        headers = {"Content-Type": content_type, **sign(body)}
        headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"} if retry else {}
        timeout = aiohttp.ClientTimeout(total=self.ack_seconds)
        async with aiohttp.request("POST", self.events_url, data=body, headers=headers, timeout=timeout) as response:
            return response.status == 200, await response.text()

    def _response_url(self, channel, user, pressed=None):
        key = self.new_id("")
        self.response_urls[key] = (channel, user, pressed)
        return {"response_url": f"{self.url}/respond/{key}"}


def sign(body, secret=SIGNING_SECRET, age=0):
    timestamp = str(int(time.time()) - age)
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}
