from contextlib import AsyncExitStack

import pytest

from bot.settings import Settings
from bot.wiring import open_services


@pytest.fixture(params=["sqlite", "postgresql"])
def catalog(request):
    """The settings of each kind of catalog, which makes every test that uses it a contract."""
    if request.param == "sqlite":
        return {}
    return {"database_url": request.getfixturevalue("postgres").new_database()}


@pytest.fixture
async def start(embedder, cross_encoder):
    """Opens the services, as one more process would."""
    async with AsyncExitStack() as stack:

        async def opened(embedder=embedder, **settings):
            return await stack.enter_async_context(open_services(Settings(**settings), embedder, cross_encoder))

        yield opened


@pytest.fixture
async def services(start, catalog):
    return await start(**catalog)
