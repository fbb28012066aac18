"""A small organisation on a loopback platform, with the real bot in it."""

import calendar
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from pathlib import Path

import numpy as np

from bot.conversation.service import Conversation
from bot.settings import Settings
from bot.wiring import open_services
from rag.library.records import Upload

EXAMPLES = Path(__file__).parents[2] / "examples"
BEREAVEMENT = "How many days of bereavement leave do I get?"
MILEAGE = "What is the mileage rate?"
BONUS = "How much is the retention bonus?"
UNANSWERABLE = "Can I bring my parrot to the office?"


def leave_policy(days=3, *, sick_days=12, preamble=""):
    return f"""# Leave Policy

{preamble}

## Bereavement leave

Employees receive {days} days of paid bereavement leave.

## Sick leave

Employees receive {sick_days} days of paid sick leave a year.
""".encode()


TRAVEL = b"# Travel Policy\n\n## Mileage\n\nThe mileage rate for business travel is $0.62 per mile.\n"
BONUSES = b"# Bonus Plan\n\n## Retention bonus\n\nThe retention bonus is $41,500, paid in March.\n"
CALENDARS = {
    f"{site.lower()}.md": (
        f"# {site} Holidays 2031\n\n| Holiday | Date |\n|---|---|\n"
        + "".join(f"| {name} {month} Day | {day} {month} 2031 |\n" for month in calendar.month_name[1:])
    ).encode()
    for site, name, day in (("Leeds", "Harbour", 5), ("Pune", "Lantern", 12))
}
HOLIDAYS = "list the holidays"
SECRET = "41,500"


def example(name):
    return {name: (EXAMPLES / name).read_bytes()}


class Remembering:
    """A real encoder that computes each text once for the whole suite."""

    def __init__(self, encoder):
        self._encoder = encoder
        self._once = cache(lambda method, *texts: getattr(encoder, method)(*texts[:-1], [texts[-1]])[0])

    def __getattr__(self, name):
        return getattr(self._encoder, name)

    def embed_passages(self, texts):
        return np.array([self._once("embed_passages", text) for text in texts], dtype=np.float32)

    def embed_queries(self, texts):
        return np.array([self._once("embed_queries", text) for text in texts], dtype=np.float32)

    def score(self, question, passages):
        return [self._once("score", question, passage) for passage in passages]


class Office:
    """Olive is an admin, so an owner. Ann and Bob are members, and Gus is a guest. Bob is not in `board`."""

    def __init__(self, driver):
        self.driver = driver
        self.olive = driver.add_person("Olive", admin=True)
        self.ann = driver.add_person("Ann")
        self.bob = driver.add_person("Bob")
        self.gus = driver.add_person("Gus", guest=True)
        members = [self.olive, self.ann, self.bob]
        self.general = driver.add_place("general", "public", [*members, self.gus])
        self.hr = driver.add_place("hr", "public", members)
        self.board = driver.add_place("board", "private", [self.olive, self.ann])
        self.owners = driver.add_place("owners", "private", members)
        self.services = self.conversation = self.last = None
        self.news = []
        """What the owners were told of new documents, which `settle` leaves out."""
        self._read = 0

    async def settle(self):
        """Let the bot do all its work, and return the messages that it has posted since the last time."""
        await self.conversation.run_until_idle()
        seen = self.driver.seen
        new, self._read = seen[self._read :], len(seen)
        news = [each for each in new if "added a document that anyone can now" in each.text]
        self.news += news
        return [each for each in new if each not in news]

    async def one(self):
        new = await self.settle()
        assert len(new) == 1, [each.text for each in new]
        return new[0]

    async def say(self, person, place, text, **how):
        self.last = await self.driver.say(person, place, text, **how)
        return await self.settle()

    async def ask(self, person, place, text, **how):
        """The one reply."""
        self.last = await self.driver.say(person, place, text, **how)
        return await self.one()

    async def ask_directly(self, person, text, **how):
        return await self.ask(person, self.driver.direct(person), text, **how)

    async def upload(self, person, place, name, data):
        """The one receipt."""
        return await self.ask(person, place, "", files={name: data}, mention=False)

    async def press(self, person, seen, label, **how):
        await self.driver.press(person, seen, label, **how)
        return await self.settle()

    async def ingest(self, name, data):
        """As `policybot ingest` does."""
        return await self.services.pipeline.ingest(Upload(name, data, by_owner=True))

    async def home(self, person):
        await self.driver.open_home(person)
        await self.settle()
        return self.driver.home(person)

    async def press_at_home(self, person, label, **how):
        """The page as it is afterwards."""
        await self.press(person, self.driver.home(person), label, **how)
        return self.driver.home(person)

    async def publish(self, person, name, data):
        """A public document from chat, in each platform's own way."""
        if self.driver.platform == "slack":
            return await self.upload(person, self.hr, name, data)
        receipt = await self.ask_directly(person, "", files={name: data})
        await self.press(person, receipt, "Publish to everyone")
        return receipt

    def now(self, seen):
        """A message as it stands after any update."""
        return next(each for each in self.driver.seen if each.id == seen.id)

    def is_private(self, seen, person):
        return seen.only_for == person or seen.place == self.driver.direct(person)


@asynccontextmanager
async def open_office(drivers, encoders, data_dir, *, approvals=False, **fields):
    """One bot, and an office on each driver's platform. `approvals` names Olive in POLICYBOT_OWNERS.

    `help_channels` and `library_channels` are given by name, such as "hr".
    """
    async with AsyncExitStack() as stack:
        offices = []
        for driver in drivers:
            await driver.start()
            stack.push_async_callback(driver.stop)
            offices.append(Office(driver))
            fields = driver.settings | fields
        fields.setdefault("owners_channel", [office.owners for office in offices])
        if approvals:
            fields["owners"] = [office.olive for office in offices]
        embedder, cross_encoder, sentence_encoder, second_embedder = encoders
        for name in ("help_channels", "library_channels"):
            fields[name] = [getattr(office, place) for office in offices for place in fields.get(name, [])]
        settings = Settings(data_dir=data_dir, **fields)
        services = await stack.enter_async_context(open_services(settings, embedder, cross_encoder))
        services.sentence_encoder, services.second_embedder = sentence_encoder, second_embedder
        conversation = Conversation(services, [await driver.surface(settings) for driver in drivers])
        for office in offices:
            office.services, office.conversation = services, conversation
            await office.driver.connect(conversation.accept)
        yield offices
