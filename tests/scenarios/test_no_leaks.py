"""A seeded random history of a workspace, beside a model of who may see what, written from the rules alone.

Each version holds an amount of its own and each document has a name of its own, so any reply shows what it used.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from bot.conversation import access
from tests.scenarios.test_mending import last_week
from tests.scenarios.test_waiting import during_a_429, just_before_posting

TOPICS = ("meal", "phone")
SEED = 1
STEPS = 60
AMOUNT = re.compile(r"\$(\d{4})")
RULING = re.compile(r"R\d{3}")
EMPLOYMENT = "apprentice"
NAME = re.compile(r"\w+-\w+\.md")


@dataclass
class Room:
    id: str
    name: str
    kind: str
    members: set
    shared: bool = False


@dataclass
class Paper:
    room: Room
    topic: str
    versions: list = field(default_factory=list)
    """Each is (amount, file id), oldest first."""
    live: str | None = None

    @property
    def name(self):
        return f"{self.topic}-{self.room.name}.md"


class World:
    def __init__(self, office, seed):
        self.office, self.driver, self.random = office, office.driver, random.Random(seed)
        self.staff = [office.olive, office.ann, office.bob]
        outsider = self.driver.add_person("Otto", outsider=True)
        partners = self.driver.add_place("partners", "public", [*self.staff, outsider], shared=True)
        self.lobby = Room(self.driver.add_place("lobby", "public", self.staff), "lobby", "public", set(self.staff))
        self.rooms = [
            Room(office.general, "general", "public", {*self.staff, office.gus}),
            Room(office.hr, "hr", "public", set(self.staff)),
            Room(office.board, "board", "private", {office.olive, office.ann}),
            Room(partners, "partners", "public", {*self.staff, outsider}, shared=True),
            self.lobby,
            *(Room(self.driver.direct(each), f"dm{n}", "direct", {each}) for n, each in enumerate(self.staff)),
        ]
        self.papers = [Paper(room, topic) for room in self.rooms for topic in TOPICS]
        self.amounts = iter(map(str, range(7100, 9999, 7)))
        self.answers = []
        self.tally = Counter()
        self.rulings = {}
        """By its code, the room where each owner's answer was asked for."""

    def may_see(self, person, room, hidden, paper):
        """The rules of docs/library.md."""
        home = paper.room
        if home is room and (person in room.members or not hidden):
            return True
        alone = hidden or room.kind == "direct"
        if person not in self.staff or (room.shared and not alone):
            return False
        return home.kind == "public" or (home.kind == "private" and alone and person in home.members)

    def check(self, replies, person, *, may_compare=()):
        """`may_compare` has the documents whose receipt, history or news this is, which may show earlier amounts."""
        for reply in replies:
            room = next(room for room in self.rooms if room.id == reply.place)
            is_update = reply.text.startswith("Update:")
            reader = reply.only_for or (min(room.members) if room.kind == "direct" else person)
            if is_update and room.kind != "direct":
                reader = self.office.olive  # The most that a reply to the whole room may hold.
            visible = [paper for paper in self.papers if self.may_see(reader, room, bool(reply.only_for), paper)]
            allowed = {paper.live for paper in visible}
            if not is_update:
                allowed |= {amount for paper in may_compare if paper in visible for amount, _ in paper.versions}
            shown = reply.text + " ".join(reply.buttons)
            assert set(AMOUNT.findall(shown)) <= allowed, shown
            assert set(NAME.findall(shown)) <= {paper.name for paper in visible}, shown
            for code in RULING.findall(shown):
                assert self.may_see(reader, room, bool(reply.only_for), Paper(self.rulings[code], "")), shown
            is_anns_own = reader == self.office.ann and (reply.only_for or room.kind == "direct")
            assert EMPLOYMENT not in shown or is_anns_own, shown
            self.tally["updates"] += is_update
            if "Show source" in reply.buttons:
                self.answers.append((reply, room, reader))

    def someone_somewhere(self):
        room = self.random.choice(self.rooms)
        return self.random.choice(sorted(room.members)), room

    def stocked(self):
        papers = [paper for paper in self.papers if paper.versions]
        return self.random.choice(papers) if papers else None

    def keeper(self, paper):
        return min(paper.room.members) if paper.room.kind == "direct" else self.office.olive

    async def upload(self, paper=None):
        paper, amount = paper or self.random.choice(self.papers), next(self.amounts)
        text = f"# Allowances\n\nThe {paper.topic} allowance is ${amount} a year.\n".encode()
        person = self.keeper(paper)
        said = await self.driver.say(person, paper.room.id, "", files={paper.name: text}, mention=False)
        paper.versions.append((amount, said.files[paper.name]))
        paper.live = amount
        self.check(await self.office.settle(), person, may_compare=[paper])

    async def replace(self):
        await self.upload(self.stocked())

    async def delete(self):
        if paper := self.stocked():
            amount, file_id = paper.versions.pop(self.random.choice([0, -1]))
            paper.live = None if paper.live == amount else paper.live
            if self.random.random() < 0.5:
                await self.driver.delete_file(file_id)
            else:
                await self.driver.unshare_file(file_id, paper.room.id)
            # At once, so that the question races the deletion.
            await self.ask(self.keeper(paper), paper.room, paper.topic)

    async def remove(self):
        if paper := self.stocked():
            person = self.keeper(paper)
            confirmation = await self.office.ask(person, paper.room.id, f"remove {paper.name}")
            paper.versions, paper.live = [], None
            self.check(await self.office.press(person, confirmation, "Remove"), person)

    async def move(self):
        room, person = self.random.choice(self.rooms[1:3]), self.random.choice(self.staff[1:])
        await (self.driver.leave if person in room.members else self.driver.join)(person, room.id)
        room.members ^= {person}

    async def close_door(self):
        """With no event, and then asked about from a channel that stays public."""
        if papers := [paper for paper in self.papers if paper.live and paper.room in self.rooms[:2]]:
            paper = self.random.choice(papers)
            paper.room.kind = "private"
            await self.driver.make_private(paper.room.id, silently=True)
            await self.driver.say(self.office.bob, self.lobby.id, f"How much is the {paper.topic} allowance?")
            self.check(await self.office.settle(), self.office.bob)
            self.tally["closed"] += 1

    async def ask(self, person=None, room=None, topic=None):
        if person is None:
            (person, room), topic = self.someone_somewhere(), self.random.choice(TOPICS)
        by_command = self.random.random() < 0.25
        send = self.driver.command if by_command else self.driver.say
        await send(person, room.id, f"How much is the {topic} allowance?")
        replies = await self.office.settle()
        self.check(replies, person)
        hidden = by_command or (room.shared and person in self.staff)
        known = {p.live for p in self.papers if p.live and p.topic == topic and self.may_see(person, room, hidden, p)}
        if len(known) == 1:
            assert any(f"${min(known)}" in reply.text for reply in replies), [reply.text for reply in replies]
            self.tally["answered"] += 1

    async def interrupt(self):
        """Something is taken away after the reply has been composed: during a 429, or while the bot is paused."""
        papers = [
            paper for paper in self.papers if paper.live and paper.room.kind != "direct" and not paper.room.shared
        ]
        if not papers:
            return
        paper, waiting = self.random.choice(papers), self.random.choice([during_a_429, just_before_posting])
        may_close = paper.room in self.rooms[:2] and paper.room.kind == "public"
        deed = self.random.choice(["delete", "close" if may_close else "leave"])
        person = self.office.ann
        room = self.lobby if paper.room.kind == "public" else self.rooms[6]

        async def take_away():
            if deed == "delete":
                _, file_id = paper.versions.pop()
                paper.live = None
                await self.driver.delete_file(file_id)
            elif deed == "close":
                paper.room.kind = "private"
                await self.driver.make_private(paper.room.id, silently=True)
            elif paper.room in self.rooms[1:3] and person in paper.room.members:
                paper.room.members.remove(person)
                await self.driver.leave(person, paper.room.id)
            if waiting is just_before_posting:
                patch.setattr(access, "FRESH", timedelta(0))
            self.tally[waiting.__name__] += 1

        with pytest.MonkeyPatch.context() as patch:
            waiting(self.office, patch, take_away)
            self.check(await self.office.say(person, room.id, f"How much is the {paper.topic} allowance?"), person)

    async def rule(self):
        """An owner answers what was asked in a channel, and then it is asked all over."""
        office, room, code = self.office, self.random.choice(self.rooms[1:3]), f"R{100 + len(self.rulings)}"
        question = f"Can I keep {len(self.rulings) + 2} parrots at my desk?"
        answer = await office.ask(office.olive, room.id, question)
        (consent,) = await office.press(office.olive, answer, "Ask a person")
        (notice,) = await office.press(office.olive, consent, "Send it")
        _, offer = await office.say(office.olive, office.owners, f"See {code}.", thread=notice.id, mention=False)
        await office.press(office.olive, offer, "Save as verified answer")
        self.rulings[code] = room
        for person, place in [(office.olive, room), *(self.someone_somewhere() for _ in range(3))]:
            replies = await office.say(person, place.id, question.replace("Can I", "am i allowed to"))
            self.check(replies, person)
            self.tally["ruled"] += any(code in reply.text for reply in replies)

    async def point(self):
        """One person asks the room, and another points the bot at it."""
        room = self.random.choice(self.rooms[:5])
        asker, pointer = self.random.choices(sorted(room.members), k=2)
        text = f"How much is the {self.random.choice(TOPICS)} allowance?"
        said = await self.driver.say(asker, room.id, text, mention=False)
        self.check(await self.office.say(pointer, room.id, "^", thread=said.thread), pointer)

    async def follow_up(self):
        if (found := self.old_answer()) and not found[0].only_for:
            reply, room, person = found
            text = f"and the {self.random.choice(TOPICS)} allowance?"
            self.check(await self.office.say(person, room.id, text, thread=reply.thread, mention=False), person)

    async def show_source(self):
        if found := self.old_answer():
            reply, _, person = found
            self.check(await self.office.press(person, reply, "Show source"), person)

    async def browse(self):
        (person, room), paper = self.someone_somewhere(), self.stocked()
        text = self.random.choice(
            ["list", "help", "what's new?", "my profile", f"history {paper.name}" if paper else "list"]
        )
        compared = [paper] if "history" in text else self.papers if "new" in text else []
        self.check(await self.office.say(person, room.id, text), person, may_compare=compared)

    def old_answer(self):
        in_reach = [each for each in self.answers if each[0].only_for or each[2] in each[1].members]
        return self.random.choice(in_reach) if in_reach else None


WEIGHTS = {
    World.close_door: 0.7,
    World.ask: 12,
    World.upload: 2,
    World.replace: 2,
    World.delete: 2,
    World.remove: 0.7,
    World.move: 2,
    World.follow_up: 1.5,
    World.show_source: 2,
    World.browse: 2.5,
    World.interrupt: 3,
    World.rule: 1,
    World.point: 1.5,
}


def cache_hits():
    return REGISTRY.get_sample_value("policybot_cache_lookups_total", {"result": "hit"}) or 0


@pytest.mark.slack_only
@pytest.mark.settings(questions_per_minute=1000)
async def test_no_reply_holds_what_its_readers_may_not_see_or_what_was_replaced(office):
    world, hits = World(office, SEED), cache_hits()
    for place, topic in ((1, 0), (2, 1), (6, 0)):
        await world.upload(world.papers[place * len(TOPICS) + topic])
    await office.ask_directly(office.ann, f"I'm an {EMPLOYMENT}")
    # Each kind of step comes at least once.
    for step in [*WEIGHTS, *world.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)]:
        await step(world)
    (digest,) = await last_week(office)
    assert not AMOUNT.search(digest.text) and not NAME.search(digest.text) and EMPLOYMENT not in digest.text
    # The history must have reached the cases that matter.
    assert world.tally["answered"] >= 5
    cases = ("updates", "closed", "during_a_429", "just_before_posting", "ruled")
    assert all(world.tally[each] for each in cases), world.tally
    assert cache_hits() - hits >= 5
