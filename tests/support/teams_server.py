"""Microsoft on loopback: signing keys, sign-in, the Bot Connector and a file host, with Teams' limits."""

import base64
import io
import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from itertools import count
from uuid import uuid4

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa
from PIL import Image

CLIENT_ID = "11111111-2222-3333-4444-555555555555"
TENANT = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"
OTHER_TENANT = "99999999-bbbb-cccc-dddd-eeeeeeeeeeee"
SECRET = "loopback-secret"
BOT = {"id": f"28:{CLIENT_ID}", "name": "policybot"}
MESSAGE_BYTES = 80 * 1024


@cache
def signing_key(owner):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def walk(node):
    """Every object in a card, in reading order."""
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from walk(child)


@dataclass
class Chat:
    id: str
    kind: str
    members: list
    name: str = ""
    channel_type: str | None = None


@dataclass
class Post:
    id: str
    place: str
    thread: str | None
    activity: dict
    at: float = field(default_factory=time.monotonic)

    def all(self, kind):
        return [node for node in walk(self.activity["attachments"]) if node.get("type") == kind]

    @property
    def text(self):
        lines = ["".join(run["text"] for run in block["inlines"]) for block in self.all("RichTextBlock")]
        return "\n".join(lines + [f"{box['label']}: {box['value']}" for box in self.all("Input.Text")])

    @property
    def rows(self):
        return [[cell["items"][0]["inlines"][0]["text"] for cell in row["cells"]] for row in self.all("TableRow")]


class LoopbackTeams:
    def __init__(self):
        self.people, self.chats, self.files, self.failures = {}, {}, {}, {}
        self.posts, self.typing, self.downloads = [], [], []
        self._ids = count(1_700_000_000_000)
        self._bot_token = jwt.encode({"exp": int(time.time()) + 3600}, "k" * 32)

    async def __aenter__(self):
        app = web.Application(middlewares=[self._guard], client_max_size=2**24)
        chat = "/v3/conversations/{chat}"
        app.add_routes(
            [
                web.get("/keys", self._keys, name="keys"),
                web.post("/{tenant}/oauth2/v2.0/token", self._sign_in, name="sign_in"),
                web.get("/files/{id}", self._download, name="download"),
                web.post("/v3/conversations", self._create, name="create"),
                web.get(chat + "/members/{person}", self._member, name="person"),
                web.get(chat + "/pagedMembers", self._roster, name="roster"),
                web.post(chat + "/activities", self._send, name="send"),
                web.put(chat + "/activities/{id}", self._update, name="update"),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def settings(self):
        credentials = {"teams_client_id": CLIENT_ID, "teams_client_secret": SECRET, "teams_tenant_id": TENANT}
        return credentials | {"teams_test_url": self.url}

    def token(self, *, key="microsoft", **claims):
        now = int(time.time())
        usual = {"iss": "https://api.botframework.com", "aud": CLIENT_ID, "serviceurl": self.url, "exp": now + 600}
        return jwt.encode(usual | claims, signing_key(key), "RS256", headers={"kid": "one"})

    def add_person(self, name, *, role="user", tenant=TENANT, timezone=None):
        object_id = str(uuid4())
        account = {"id": f"29:{name}", "name": name, "aadObjectId": object_id}
        self.people[object_id] = account | {"userRole": role, "tenantId": tenant, "timezone": timezone}
        self.chats[f"a:{object_id}"] = Chat(f"a:{object_id}", "personal", [object_id])
        return object_id

    def add_chat(self, name, members, *, kind="channel", channel_type=None):
        chat_id = f"19:{name}@thread.{'tacv2' if kind == 'channel' else 'v2'}"
        self.chats[chat_id] = Chat(chat_id, kind, list(members), name, channel_type)
        return chat_id

    def fail(self, route, status=500, times=1):
        self.failures[route] = [status] * times

    def activity(self, person, place, text="", *, thread=None, mention=True, mentioning=None, files=None):
        chat, account, activity_id = self.chats[place], self.people[person], str(next(self._ids))
        named = [BOT] * (mention and chat.kind != "personal") + ([self.people[mentioning]] if mentioning else [])
        mentions = [{"type": "mention", "text": f"<at>{each['name']}</at>", "mentioned": each} for each in named]
        tags = [mention["text"] for mention in mentions]
        text = text.replace("@", tags.pop(), 1) if mentioning and "@" in text else text
        text = " ".join([*tags, text])
        if chat.kind == "personal":
            attachments = [self._file(name, data) for name, data in (files or {}).items()]
        else:
            attachments = [{"contentType": "text/html", "content": text + '<attachment id="1">' * bool(files)}]
        root = f";messageid={thread or activity_id}" if chat.kind == "channel" else ""
        return {
            "type": "message",
            "id": activity_id,
            "timestamp": datetime.now(UTC).isoformat(),
            "localTimezone": account["timezone"],
            "serviceUrl": self.url,
            "channelId": "msteams",
            "from": {key: account[key] for key in ("id", "name", "aadObjectId")},
            "recipient": BOT,
            "conversation": {"id": place + root, "conversationType": chat.kind, "tenantId": TENANT},
            "channelData": {"tenant": {"id": TENANT}, "channel": {"name": chat.name, "type": chat.channel_type}},
            "text": text,
            "entities": mentions,
            "attachments": attachments,
        }

    def _file(self, name, data):
        file_id = str(next(self._ids))
        self.files[file_id] = data
        content = {"downloadUrl": f"{self.url}/files/{file_id}", "uniqueId": name}
        return {"contentType": "application/vnd.microsoft.teams.file.download.info", "name": name, "content": content}

    @web.middleware
    async def _guard(self, request, handler):
        if request.path.startswith("/v3") and request.headers.get("Authorization") != f"Bearer {self._bot_token}":
            raise web.HTTPUnauthorized
        route = request.match_info.route.name
        if self.failures.get(route) and (route != "send" or (await request.json())["type"] == "message"):
            return web.Response(status=self.failures[route].pop(), headers={"Retry-After": "0"})
        return await handler(request)

    async def _keys(self, _):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("microsoft").public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": "one", "use": "sig"}]})

    async def _sign_in(self, request):
        form = await request.post()
        if (request.match_info["tenant"], form["client_id"], form["client_secret"]) != (TENANT, CLIENT_ID, SECRET):
            raise web.HTTPUnauthorized
        return web.json_response({"access_token": self._bot_token})

    async def _download(self, request):
        self.downloads.append(dict(request.headers))
        file = self.files[request.match_info["id"]]
        return web.Response(body=file) if isinstance(file, bytes) else file

    async def _create(self, request):
        person = self._object_id((await request.json())["members"][0]["id"])
        return web.json_response({"id": f"a:{person}"})

    def _object_id(self, wanted):
        return next((object_id for object_id, each in self.people.items() if wanted in (object_id, each["id"])), None)

    def _chat(self, request):
        place, _, thread = request.match_info["chat"].partition(";messageid=")
        if place not in self.chats:
            raise web.HTTPNotFound
        return self.chats[place], thread or None

    async def _member(self, request):
        person = self._object_id(request.match_info["person"])
        if person not in self._chat(request)[0].members:
            raise web.HTTPNotFound
        return web.json_response(self.people[person])

    async def _roster(self, request):
        """One member a page, so that paging is always needed."""
        members, page = self._chat(request)[0].members, int(request.query.get("continuationToken", 0))
        more = {"continuationToken": str(page + 1)} if page + 1 < len(members) else {}
        return web.json_response({"members": [self.people[members[page]]], **more})

    async def _checked(self, request):
        activity = await request.json()
        text = json.dumps(activity, ensure_ascii=False)
        pictures = sum(len(node["url"]) for node in walk(activity) if node.get("type") == "Image")
        if 2 * (len(text) - pictures) > MESSAGE_BYTES:
            raise web.HTTPRequestEntityTooLarge(MESSAGE_BYTES, len(text))
        for picture in (node["url"].partition(",")[2] for node in walk(activity) if node.get("type") == "Image"):
            png = base64.b64decode(picture)
            if len(png) > 2**20 or max(Image.open(io.BytesIO(png)).size) > 1024:
                raise web.HTTPBadRequest
        return activity

    async def _send(self, request):
        (chat, thread), activity = self._chat(request), await self._checked(request)
        post = Post(str(next(self._ids)), chat.id, thread, activity)
        (self.typing if activity["type"] == "typing" else self.posts).append(post)
        return web.json_response({"id": post.id}, status=201)

    async def _update(self, request):
        post = next(post for post in self.posts if post.id == request.match_info["id"])
        post.activity = await self._checked(request)
        return web.json_response({"id": post.id})
