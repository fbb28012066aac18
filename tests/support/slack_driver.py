"""The conversation scenarios' driver for Slack: the real Bolt app, by Socket Mode, on the loopback Slack."""

from copy import deepcopy

from fastapi import FastAPI

from bot.slack.gateway import SlackGateway
from tests.scenarios.driver import Said, Seen, hurried
from tests.support.slack_workspace import LoopbackSlack

METHODS = {
    "person": "users.info",
    "place": "conversations.info",
    "members": "conversations.members",
    "download": "download",
    "send": "chat.postMessage",
    "send_reply_lost": "chat.postMessage",
}


class SlackDriver:
    platform = "slack"

    async def start(self):
        self.slack = await LoopbackSlack().__aenter__()
        self.settings = {name.lower(): value for name, value in self.slack.environment().items()}
        self._gateway = None
        self._seen = {}
        self._read_from = {}
        self._last_deliveries = []

    async def surface(self, settings):
        self._gateway = SlackGateway(settings)
        return hurried(self._gateway.surface)

    async def connect(self, accept):
        await self._gateway.listen(FastAPI(), accept)
        await self.slack.until(lambda: self.slack.sockets)

    async def stop(self):
        if self._gateway:
            await self._gateway.close()
        await self.slack.__aexit__()
        assert not [post.notifications for post in self.slack.posts if post.notifications]

    @property
    def seen(self):
        return [self._as_seen(post) for post in self.slack.posts]

    def home(self, person):
        return self._as_seen(self.slack.homes[person])

    def add_person(self, name, *, guest=False, outsider=False, admin=False, timezone=None):
        return self.slack.add_user(name, guest=guest, outsider=outsider, admin=admin, timezone=timezone)

    def add_place(self, name, kind, members, *, shared=False):
        return self.slack.add_channel(name, members, private=kind == "private", shared=shared)

    def direct(self, person):
        return self.slack.dm(person)

    async def say(self, person, place, text, *, files=None, thread=None, mention=True, mentioning=None):
        direct = self.slack.channels[place].type == "im"
        uploads = [self.slack.add_file(person, name, data) for name, data in (files or {}).items()]
        before = len(self.slack.deliveries)
        ts = await self.slack.say(
            person, place, text, files=uploads, thread=thread, mention=mention and not direct, mentioning=mentioning
        )
        self._last_deliveries = self.slack.deliveries[before:]
        return Said(ts, thread if direct else thread or ts, {file.name: file.id for file in uploads})

    async def deliver_again(self):
        for delivery in self._last_deliveries:
            await self.slack.deliver(delivery, retry=1)

    async def press(self, person, seen, label, *, number=0, typed=None):
        post = next(post for post in [*self.slack.posts, *self.slack.homes.values()] if post.ts == seen.id)
        self._last_deliveries = [await self.slack.press(person, post, label, number, typed)]

    async def leave(self, person, place):
        self.slack.channels[place].members.remove(person)

    async def join(self, person, place):
        self.slack.channels[place].members.append(person)

    def fail(self, what, times=1):
        self.slack.fail(METHODS[what], "hang_up" if what == "send_reply_lost" else "internal_error", times)

    def throttle(self, what, times=1):
        self.slack.fail(METHODS[what], "ratelimited", times)

    async def command(self, person, place, text):
        self._last_deliveries = [await self.slack.command(person, place, text)]

    async def share_bare(self, person, place, name, data):
        _, events = self.slack.compose(person, place, files={name: data})
        await self.slack.emit(events[-1])
        return events[-1]["file_id"]

    async def share_again(self, person, place, file_id):
        await self.slack.say(person, place, files=[self.slack.files[file_id]])

    async def delete_file(self, file_id, *, silently=False):
        if silently:
            del self.slack.files[file_id]
        else:
            await self.slack.delete_file(file_id)

    async def unshare_file(self, file_id, place):
        await self.slack.unshare_file(file_id, place)

    async def make_private(self, place, *, silently=False):
        if silently:
            self.slack.channels[place].type = "group"
        else:
            await self.slack.make_private(place)

    async def open_home(self, person):
        await self.slack.open_home(person)

    def _as_seen(self, post):
        # Reading blocks is slow, and a long scenario looks at every post after every step.
        if self._read_from.get(post.ts) == post.arguments:
            return self._seen[post.ts]
        self._read_from[post.ts] = deepcopy(post.arguments)
        picture = self.slack.files[post.picture].data if post.picture else None
        place = post.channel or self.direct(post.only_for)
        now = Seen(
            post.ts,
            place,
            post.thread,
            post.only_for,
            post.text,
            post.table,
            post.buttons,
            sorted(post.links),
            picture,
            post.bold,
        )
        entry = self._seen.setdefault(post.ts, now)
        vars(entry).update(vars(now))
        return entry
