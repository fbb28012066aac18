from dataclasses import dataclass

import pytest

from bot.wiring import Services
from ingestion.sources import requesting
from ingestion.sources.kinds import new_source
from ingestion.sources.records import Source
from rag.library.records import MEMBER, OPERATOR
from tests.library.conftest import catalog, start  # noqa: F401 (fixtures)


@dataclass
class Followed:
    """A source, and the library that follows it."""

    services: Services
    source: Source

    async def sync(self, watcher=None, **how):
        self.outcome = await self.services.syncer.sync(self.source, watcher, **how)
        self.source = self.outcome.source
        return self.outcome

    async def changes(self, **how):
        """Those of a sync that must succeed."""
        outcome = await self.sync(**how)
        assert not outcome.source.error
        return {each.name: each.what for each in outcome.news}

    async def failure(self):
        assert (await self.sync()).source.error
        return f"{self.source.cause}: {self.source.error}"

    async def versions(self, audience=MEMBER):
        return {each.name: each for each in (await self.services.library.view(audience)).versions.values()}

    async def texts(self, audience=MEMBER):
        view = await self.services.library.view(audience)
        contents = [await view.content(key) for key in view.versions]
        return {each.version.name: "\n".join(block.text for block in each.document.blocks) for each in contents}

    async def document(self, name):
        return next(each for each in await self.services.library.documents(OPERATOR) if each.name == name)

    async def standing(self):
        return await self.services.sources.standing(self.source)


@pytest.fixture
def follow(start):  # noqa: F811
    async def followed(kind, location, channel=None, link=None, **settings):
        services = await start(**settings)
        source, _ = await services.sources.add(new_source(kind, str(location), channel, link))
        return Followed(services, source)

    return followed


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "policies").mkdir()
    return tmp_path / "policies"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(requesting, "FIRST_WAIT_SECONDS", 0.001)
