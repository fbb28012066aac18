"""Slack's side of the wire, on loopback: the Web API, the file host and Socket Mode.

It keeps to Slack's contract: tokens, scopes, membership, paging, message limits and the sign-in page.
`slack_workspace.LoopbackSlack` adds the people who act in it.
"""

import asyncio
import html
import itertools
import json
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from aiohttp import WSMsgType, web

from tests.support import slack_limits as limits
from tests.support.slack_limits import Rejected, require

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "deploy" / "slack-manifest.yml").read_text())
BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-loopback", "xapp-loopback", "loopback-signing-secret"
TEAM, BOT_USER, BOT_ID = "T0HOME", "U0BOT", "B0BOT"
SIGN_IN_PAGE = "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to your workspace</body></html>"
METHOD_SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "canvases.getContent": "canvases:read",
    "conversations.open": "im:write",
    "files.info": "files:read",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "reactions.add": "reactions:write",
    "reactions.remove": "reactions:write",
    "users.info": "users:read",
}
LISTED_AS = {"channel": "public_channel", "group": "private_channel", "im": "im", "mpim": "mpim"}
SCOPE_FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


@dataclass
class Channel:
    id: str
    name: str
    type: str
    """As in an event's `channel_type`."""
    members: list
    shared: bool = False


@dataclass
class File:
    id: str
    name: str
    data: bytes
    user: str
    created: float = field(default_factory=time.time)
    shares: dict = field(default_factory=dict)
    """By channel, the message that shared it."""
    overrides: dict = field(default_factory=dict)
    """Fields of `files.info` to replace."""
    markdown: str = ""
    """A canvas's content. Its `data` is the same as a web page."""
    response: object = None
    """Makes what the file host sends in place of the bytes."""


@dataclass
class Post:
    """Something that the bot showed: a message, an ephemeral one, or with no channel an App Home."""

    channel: str | None
    ts: str
    thread: str | None
    only_for: str | None
    arguments: dict

    @property
    def blocks(self):
        return self.arguments.get("blocks") or []

    @property
    def text(self):
        return limits.shown(self.blocks) if self.blocks else html.unescape(self.arguments["text"])

    @property
    def table(self):
        return next((limits.grid(block) for block in self.blocks if block["type"] == "table"), None)

    @property
    def buttons(self):
        return [button["text"]["text"] for button in limits.buttons(self.blocks)]

    @property
    def links(self):
        return limits.links(self.arguments.get("text", ""), self.blocks)

    @property
    def bold(self):
        return [node["text"] for node in limits.nodes(self.blocks) if node.get("style") == {"bold": True}]

    @property
    def notifications(self):
        return limits.notifications(self.arguments.get("text", ""), self.blocks)

    @property
    def picture(self):
        return next((block["slack_file"]["id"] for block in self.blocks if block["type"] == "image"), None)


class SlackServer:
    def __init__(self):
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.users, self.channels, self.files, self.homes = {}, {}, {}, {}
        self.messages = {}
        """What people said, by channel and `ts`."""
        self.posts, self.calls, self.rejections, self.downloads, self.sockets = [], [], [], [], []
        self.reactions = set()
        self.channels_a_page, self.members_a_page = 999, 3
        self.enterprise = None
        self.rate_limits = None
        """Set it to a `RateLimits` to have them enforced."""
        self.throttled, self.retry_after = [], 0
        self.acks, self.response_urls = {}, {}
        self._faults, self._holds = defaultdict(deque), {}
        self._numbers = itertools.count(1)
        self._last_ts = 0
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/files/{file}/{name:.*}", self._download)
        app.router.add_post("/upload/{file}", self._upload)
        app.router.add_post("/respond/{key}", self._respond)
        app.router.add_get("/socket", self._socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def environment(self, transport="socket"):
        """The settings that point a bot here."""
        secret = {"SLACK_APP_TOKEN": APP_TOKEN} if transport == "socket" else {"SLACK_SIGNING_SECRET": SIGNING_SECRET}
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_API_URL": f"{self.url}/api/", **secret}

    def fail(self, method, error, times=1):
        """Fail the next calls, or "download"s. "ratelimited" is a 429; "hang_up" loses only the response."""
        self._faults[method].extend([error] * times)

    def hold(self, method):
        """Calls wait until the event that this returns is set."""
        return self._holds.setdefault(method, asyncio.Event())

    def mend(self):
        self._faults.clear()

    async def until(self, condition, seconds=60):
        """Wait until the bot has done something that makes `condition()` true, and return that."""
        async with asyncio.timeout(seconds):
            while not (result := condition()):
                self._changed.clear()
                await self._changed.wait()
        return result

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):09d}"

    def new_ts(self):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06d}"

    def describe_file(self, file):
        shares = {"public": {}, "private": {}}
        lists = {"channels": [], "groups": [], "ims": []}
        for channel_id, message in file.shares.items():
            kind = self.channels[channel_id].type
            share = {key: message[key] for key in ("ts", "thread_ts") if key in message}
            shares["public" if kind == "channel" else "private"][channel_id] = [
                {**share, "share_user_id": message["user"]}
            ]
            lists[{"channel": "channels", "im": "ims"}.get(kind, "groups")].append(channel_id)
        return {
            "id": file.id,
            "name": file.name,
            "user": file.user,
            "created": int(file.created),
            "size": len(file.data),
            "mimetype": "application/octet-stream",
            "mode": "hosted",
            "is_external": False,
            "url_private_download": f"{self.url}/files/{file.id}/download",
            "permalink": f"https://example.slack.com/files/{file.user}/{file.id}",
            "shares": shares,
            **lists,
            **file.overrides,
        }

    async def _api(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        self.calls.append((method, arguments))
        self._changed.set()
        if method in self._holds:
            await self._holds[method].wait()
        fault = self._faults[method].popleft() if self._faults[method] else None
        wait = self.rate_limits.wait(method, arguments.get("channel")) if self.rate_limits else 0
        if wait or fault == "ratelimited":
            self.throttled.append(method)
            headers = {"Retry-After": str(wait or self.retry_after)}
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
        try:
            require(fault in (None, "hang_up"), fault)
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            require(request.headers.get("Authorization") == f"Bearer {token}", "invalid_auth")
            require(method not in METHOD_SCOPES or METHOD_SCOPES[method] in self.scopes, "missing_scope")
            handler = getattr(self, "_" + method.replace(".", "_").lower(), None)
            require(handler, "unknown_method")
            result = {"ok": True, **handler(arguments)}
        except Rejected as rejection:
            self.rejections.append((method, str(rejection)))
            result = {"ok": False, "error": str(rejection)}
        self._changed.set()
        if fault == "hang_up":
            request.transport.close()
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _channel(self, arguments, scope=None, joined=False):
        channel = self.channels.get(arguments["channel"])
        require(channel and (channel.type == "channel" or BOT_USER in channel.members), "channel_not_found")
        require(not scope or f"{SCOPE_FAMILIES[channel.type]}:{scope}" in self.scopes, "missing_scope")
        require(not joined or BOT_USER in channel.members, "not_in_channel")
        return channel

    def dm(self, user):
        """The id of a person's conversation with the bot."""
        channel_id = "D" + user[1:]
        self.channels.setdefault(channel_id, Channel(channel_id, "", "im", [user, BOT_USER]))
        return channel_id

    def _check(self, arguments):
        require(arguments.get("text"), "no_text")
        require(len(arguments["text"]) <= 40_000, "msg_too_long")
        blocks = arguments.get("blocks") or []
        limits.check_blocks(blocks)
        require(all(block["slack_file"]["id"] in self.files for block in blocks if block["type"] == "image"))

    def _show(self, channel, arguments, thread=None, only_for=None):
        self._check(arguments)
        post = Post(channel, self.new_ts(), thread, only_for, arguments)
        self.posts.append(post)
        return post

    def _auth_test(self, _):
        workspace = {"team": "Example", "team_id": TEAM, "enterprise_id": self.enterprise}
        return {**workspace, "user": "policybot", "user_id": BOT_USER, "bot_id": BOT_ID}

    def _apps_connections_open(self, _):
        return {"url": self.url.replace("http", "ws") + "/socket"}

    def _users_info(self, arguments):
        require(arguments["user"] in self.users, "user_not_found")
        return {"user": self.users[arguments["user"]]}

    def _conversations_info(self, arguments):
        channel = self._channel(arguments, "read")
        if channel.type == "im":
            return {"channel": {"id": channel.id, "is_im": True, "user": channel.members[0]}}
        flags = {"is_private": channel.type != "channel", "is_mpim": channel.type == "mpim", "is_im": False}
        flags |= {"is_ext_shared": channel.shared, "is_member": BOT_USER in channel.members}
        return {"channel": {"id": channel.id, "name": channel.name, **flags}}

    def _conversations_open(self, arguments):
        require(arguments["users"] in self.users, "user_not_found")
        return {"channel": {"id": self.dm(arguments["users"])}}

    def _conversations_members(self, arguments):
        members = self._channel(arguments, "read").members
        start = int(arguments.get("cursor") or 0)
        end = start + self.members_a_page
        cursor = str(end) if end < len(members) else ""
        return {"members": members[start:end], "response_metadata": {"next_cursor": cursor}}

    def _users_conversations(self, arguments):
        user, types = arguments.get("user", BOT_USER), arguments.get("types", "public_channel").split(",")
        require(user in (*self.users, BOT_USER), "user_not_found")
        found = [
            self._conversations_info({"channel": channel.id})["channel"]
            for channel in self.channels.values()
            if user in channel.members
            and LISTED_AS[channel.type] in types
            and (channel.type == "channel" or BOT_USER in channel.members)
        ]
        start = int(arguments.get("cursor") or 0)
        end = start + min(int(arguments.get("limit", 100)), self.channels_a_page)
        return {
            "channels": found[start:end],
            "response_metadata": {"next_cursor": str(end) if end < len(found) else ""},
        }

    def _conversations_history(self, arguments):
        channel = self._channel(arguments, "history", joined=True)
        where = (channel.id, arguments.get("ts"), None)
        posts = [post for post in self.posts if (post.channel, post.thread, post.only_for) == where]
        thread, latest = arguments.get("ts"), float(arguments.get("latest", "inf"))
        said = [
            message
            for (place, ts), message in self.messages.items()
            if place == channel.id and (message.get("thread_ts") == thread or ts == thread)
        ]
        found = [*said, *({"ts": post.ts, "user": BOT_USER, "blocks": post.blocks} for post in posts)]
        found = sorted(
            (each for each in found if float(each["ts"]) < latest), key=lambda each: each["ts"], reverse=not thread
        )
        return {"messages": found[: int(arguments.get("limit", 100))]}

    _conversations_replies = _conversations_history

    def _chat_postmessage(self, arguments):
        if arguments["channel"] in self.users:
            arguments = {**arguments, "channel": self.dm(arguments["channel"])}
        channel = self._channel(arguments, joined=True)
        return {"channel": channel.id, "ts": self._show(channel.id, arguments, arguments.get("thread_ts")).ts}

    def _chat_postephemeral(self, arguments):
        channel, thread = self._channel(arguments, joined=True), arguments.get("thread_ts")
        require(arguments["user"] in channel.members, "user_not_in_channel")
        threads = {post.thread for post in self.posts if not post.only_for}
        threads |= {message.get("thread_ts") for message in self.messages.values()}
        if thread and thread not in threads:
            # Slack accepts an ephemeral message in a thread that has no replies, and nobody ever sees it.
            return {"message_ts": self.new_ts()}
        return {"message_ts": self._show(channel.id, arguments, thread, arguments["user"]).ts}

    def _chat_update(self, arguments):
        where = (self._channel(arguments).id, arguments["ts"], None)
        post = next((post for post in self.posts if (post.channel, post.ts, post.only_for) == where), None)
        require(post, "message_not_found")
        require(len(arguments["text"]) <= 4000, "msg_too_long")
        self._check(arguments)
        post.arguments = post.arguments | arguments
        return {"ts": post.ts}

    def _reactions_add(self, arguments):
        reaction = (self._channel(arguments).id, arguments["timestamp"], arguments["name"])
        require(reaction[:2] in self.messages, "message_not_found")
        require(reaction not in self.reactions, "already_reacted")
        self.reactions.add(reaction)
        return {}

    def _reactions_remove(self, arguments):
        reaction = (arguments["channel"], arguments["timestamp"], arguments["name"])
        require(reaction in self.reactions, "no_reaction")
        self.reactions.remove(reaction)
        return {}

    def _views_publish(self, arguments):
        view = arguments["view"]
        limits.check_blocks(view["blocks"], view=True)
        self.homes[arguments["user_id"]] = Post(None, self.new_ts(), None, arguments["user_id"], view)
        return {}

    def _files_info(self, arguments):
        require(arguments["file"] in self.files, "file_not_found")
        return {"file": self.describe_file(self.files[arguments["file"]])}

    def _canvases_getcontent(self, arguments):
        require(arguments["canvas_id"] in self.files, "canvas_not_found")
        return {"content": self.files[arguments["canvas_id"]].markdown}

    def _files_getuploadurlexternal(self, arguments):
        file = File(self.new_id("F"), arguments["filename"], b"", BOT_USER)
        self.files[file.id] = file
        return {"file_id": file.id, "upload_url": f"{self.url}/upload/{file.id}"}

    def _files_completeuploadexternal(self, arguments):
        files = [self.files[file["id"]] for file in json.loads(arguments["files"])]
        if channel := arguments.get("channel_id"):
            for file in files:
                file.shares[channel] = {"ts": self.new_ts(), "user": BOT_USER}
        return {"files": [{"id": file.id} for file in files]}

    async def _upload(self, request):
        self.files[request.match_info["file"]].data = await request.read()
        return web.Response(text="OK")

    async def _download(self, request):
        file = self.files[request.match_info["file"]]
        self.downloads.append(file.id)
        self._changed.set()
        if self._faults["download"]:
            return web.Response(status=503, text=self._faults["download"].popleft())
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text=SIGN_IN_PAGE, content_type="text/html")
        return file.response() if file.response else web.Response(body=file.data)

    async def _respond(self, request):
        channel, user, pressed = self.response_urls[request.match_info["key"]]
        arguments = await request.json()
        self._changed.set()
        try:
            if pressed and arguments.get("replace_original", True):
                self._check(arguments)
                pressed.arguments = arguments
            else:
                self._show(channel, arguments, only_for=user if arguments["response_type"] == "ephemeral" else None)
        except Rejected as rejection:
            return web.json_response({"ok": False, "error": str(rejection)}, status=404)
        return web.Response(text="ok")

    async def _socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        self._changed.set()
        try:
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    ack = frame.json()
                    self.acks[ack["envelope_id"]] = ack
                    self._changed.set()
        finally:
            self.sockets.remove(socket)
            self._changed.set()
        return socket
