"""Each scenario runs once for each platform in `DRIVERS`, unless it is marked `slack_only` or `teams_only`."""

from importlib import import_module

import pytest

from rag.encoders.bert import BertEmbedder
from rag.encoders.options import EncoderOptions
from tests.scenarios.office import Remembering, open_office

DRIVERS = {"slack": "tests.support.slack_driver:SlackDriver", "teams": "tests.support.teams_driver:TeamsDriver"}
PLATFORMS = ("slack", "teams")


def pytest_configure(config):
    for platform in PLATFORMS:
        config.addinivalue_line("markers", f"{platform}_only: a scenario that only {platform} can play")
    config.addinivalue_line("markers", "settings(**fields): settings for a scenario's bot")


def pytest_generate_tests(metafunc):
    if "driver" in metafunc.fixturenames:
        only = [platform for platform in PLATFORMS if metafunc.definition.get_closest_marker(f"{platform}_only")]
        metafunc.parametrize("driver", [each for each in only or DRIVERS if each in DRIVERS], indirect=True)


@pytest.fixture(scope="session")
def encoders(embedder, cross_encoder):
    return (
        Remembering(embedder),
        Remembering(cross_encoder),
        Remembering(BertEmbedder(EncoderOptions(), "sentence_encoder")),
        Remembering(BertEmbedder(EncoderOptions(), "second_embedder")),
    )


@pytest.fixture
def driver(request):
    module, name = DRIVERS[request.param].split(":")
    return getattr(import_module(module), name)()


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    """The same retries and pauses, a hundred times sooner."""
    from bot.conversation.documents import removals
    from bot.conversation.questions import corrections, joining
    from ingestion import worker

    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(worker, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(joining, "PAUSE_SECONDS", (0, 0))
    monkeypatch.setattr(joining, "LOOK_AGAIN_SECONDS", 0.02)
    monkeypatch.setattr(corrections, "PAUSE_SECONDS", 0.015)
    monkeypatch.setattr(removals, "PAUSE_SECONDS", 0)


@pytest.fixture
def impatient(monkeypatch):
    """An outage is given up at its second try."""
    from ingestion import worker

    for lane, pace in worker.PACES.items():
        monkeypatch.setitem(worker.PACES, lane, worker.Pace(pace.concurrency, patience=0))


@pytest.fixture
async def office(request, driver, encoders, tmp_path):
    marker = request.node.get_closest_marker("settings")
    async with open_office([driver], encoders, tmp_path / "data", **(marker.kwargs if marker else {})) as (office,):
        yield office
