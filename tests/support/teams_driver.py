"""The conversation scenarios' driver for Teams: signed activities to the real route, on the loopback Microsoft."""

import base64

import httpx
from fastapi import FastAPI

from bot.teams.gateway import MESSAGES_PATH, TeamsGateway
from tests.scenarios.driver import Said, Seen, hurried
from tests.support.teams_server import OTHER_TENANT, TENANT, LoopbackTeams

ROUTES = {"place": "person", "members": "person"}


class TeamsDriver:
    platform = "teams"

    async def start(self):
        self.teams = await LoopbackTeams().__aenter__()
        self._admins, self._gateway, self._last = [], None, None
        self._seen = {}

    @property
    def settings(self):
        return self.teams.settings

    async def surface(self, settings):
        self._gateway = TeamsGateway(settings)
        # Teams does not tell a bot who its admins are. Naming them as owners would also switch approvals on.
        person = self._gateway.surface.person

        async def person_or_admin(person_id, address):
            return (await person(person_id, address)).model_copy(update={"admin": person_id in self._admins})

        self._gateway.surface.person = person_or_admin
        return hurried(self._gateway.surface)

    async def connect(self, accept):
        web = FastAPI()
        await self._gateway.listen(web, accept)
        self.http = httpx.AsyncClient(transport=httpx.ASGITransport(web), base_url="http://127.0.0.1")

    async def stop(self):
        if self._gateway:
            await self._gateway.close()
        await self.teams.__aexit__()

    async def deliver(self, activity, token=None):
        self._last = activity
        headers = {"Authorization": f"Bearer {token or self.teams.token()}"}
        return (await self.http.post(MESSAGES_PATH, json=activity, headers=headers)).status_code

    @property
    def seen(self):
        return [self._as_seen(post) for post in self.teams.posts]

    def add_person(self, name, *, guest=False, outsider=False, admin=False, timezone=None):
        role, tenant = "guest" if guest else "user", OTHER_TENANT if outsider else TENANT
        person = self.teams.add_person(name, role=role, tenant=tenant, timezone=timezone)
        self._admins += [person] * admin
        return person

    def add_place(self, name, kind, members, *, shared=False):
        return self.teams.add_chat(name, members, channel_type="shared" if shared else {"private": kind}.get(kind))

    def direct(self, person):
        return f"a:{person}"

    async def say(self, person, place, text, **how):
        activity = self.teams.activity(person, place, text, **how)
        await self.deliver(activity)
        thread = activity["conversation"]["id"].partition(";messageid=")[2] or None
        return Said(activity["id"], thread, {})

    async def deliver_again(self):
        await self.deliver(self._last)

    async def press(self, person, seen, label, *, number=0, typed=None):
        post = next(post for post in self.teams.posts if post.id == seen.id)
        action = [action for action in post.all("Action.Submit") if action["title"] == label][number]
        activity = self.teams.activity(person, post.place, thread=post.thread or post.id, mention=False)
        fields = {box["label"]: box for box in post.all("Input.Text")}
        texts = {name: box["value"] for name, box in fields.items()} | (typed or {})
        entries = {fields[name]["id"]: text for name, text in texts.items() if text}
        await self.deliver(activity | {"text": None, "value": action["data"] | entries, "replyToId": post.id})

    async def leave(self, person, place):
        self.teams.chats[place].members.remove(person)

    async def join(self, person, place):
        self.teams.chats[place].members.append(person)

    def fail(self, what, times=1):
        self.teams.fail(ROUTES.get(what, what), times=times)

    def throttle(self, what, times=1):
        self.teams.fail(ROUTES.get(what, what), 429, times)

    async def open_home(self, person):
        await self.say(person, self.direct(person), "home")

    def home(self, person):
        pages = [post for post in self.teams.posts if post.activity["summary"] == "Your home page"]
        return self._as_seen([post for post in pages if post.place == self.direct(person)][-1])

    def _as_seen(self, post):
        pictures = [base64.b64decode(image["url"].partition(",")[2]) for image in post.all("Image")]
        buttons = [action["title"] for action in post.all("Action.Submit")]
        links = [action["url"] for action in post.all("Action.OpenUrl")]
        now = Seen(post.id, post.place, post.thread, None, post.text, post.rows or None, buttons, links, *pictures[:1])
        now.bold = [run["text"] for run in post.all("TextRun") if run.get("weight") == "Bolder"]
        entry = self._seen.setdefault(post.id, now)
        vars(entry).update(vars(now))
        return entry
