"""Through atlassian-python-api to a loopback Confluence."""

import logging
from types import SimpleNamespace

import pytest

from ingestion.sources.base import SourceError
from ingestion.sources.kinds import new_source
from tests.support.confluence_server import GATEWAY, TOKEN, LoopbackConfluence
from tests.support.loopback import LoopbackSite

ALL = {"Leave", "Travel", "Hotels", "Sick pay", "rates.csv"}
RATES = "Vehicle,Rate\nCar,${}\nBicycle,$0.20\n"


@pytest.fixture
async def wiki():
    async with LoopbackSite() as media, LoopbackConfluence(media) as wiki:
        home = wiki.add("Home", "<ul><li><a href='/wiki/x'>Leave</a></li></ul>")
        leave = wiki.add("Leave", "<h1>Annual leave</h1><p>Staff get 20 days.</p>", home)
        files = {"rates.csv": [RATES.format("0.62").encode()], "logo.png": [b"\x89PNG"]}
        travel = wiki.add("Travel", "<p>Book trains in standard class.</p>", home, attachments=files)
        folder = wiki.add("Stays", parent=travel, type="folder")
        hotels = wiki.add("Hotels", "<p>A night may cost $150.</p>", folder)
        wiki.add("Sick pay", "<p>Staff get 5 days.</p>", leave)
        wiki.add("Leave 2019", "<p>Staff get 10 days.</p>", home, status="archived")
        wiki.pages = SimpleNamespace(home=home, leave=leave, travel=travel, folder=folder, hotels=hotels)
        yield wiki


@pytest.fixture
async def space(follow, wiki):
    followed = await follow("confluence", f"{wiki.url}/wiki/spaces/HR/overview?homepageId=100", **wiki.settings)
    await followed.changes()
    return followed


async def test_a_space_is_taken_with_its_attachments_and_only_changes_are_fetched(space, wiki):
    assert set(await space.texts()) == ALL
    leave = (await space.versions())["Leave"]
    assert (leave.title, leave.link) == ("Leave", f"{wiki.url}/wiki/spaces/HR/pages/{wiki.pages.leave.id}")
    assert [request.headers.get("Authorization") for request in wiki.media.requests] == [None]
    wiki.asked()
    assert await space.changes() == {} and not wiki.asked("export_view") and len(wiki.media.requests) == 1

    wiki.pages.leave.edit("<h1>Annual leave</h1><p>Staff get 25 days.</p>")
    wiki.pages.leave.title = "Time off"
    wiki.pages.travel.attachments["rates.csv"].append(RATES.format("0.70").encode())
    wiki.pages.hotels.status = "archived"
    assert await space.changes() == {"Time off": "changed", "rates.csv": "changed", "Hotels": "removed"}
    assert len(wiki.asked("export_view")) == 1 and "$0.70" in (await space.texts())["rates.csv"]


async def test_a_tree_is_taken_through_the_gateway_with_the_cursor_in_a_header(follow, wiki):
    wiki.prefix, wiki.cursor_in_header = GATEWAY, True
    location = f"{wiki.url}/wiki/spaces/HR/pages/{wiki.pages.travel.id}/Travel"
    followed = await follow("confluence", location, confluence_api_url=wiki.url + GATEWAY, **wiki.settings)
    assert set(await followed.changes()) == {"Travel", "Hotels", "rates.csv"}

    wiki.pages.travel.status = "trashed"
    assert "missing" in await followed.failure() and len(await followed.texts()) == 3


@pytest.mark.parametrize(
    ("name", "gone"), [("folder", {"Hotels"}), ("travel", {"Travel", "Hotels", "rates.csv"}), ("home", ALL)]
)
async def test_a_restricted_page_goes_at_once_with_all_below_it(space, wiki, name, gone):
    restricted = getattr(wiki.pages, name)
    restricted.readers = ["directors"]
    wiki.pages.hotels.edit("<p>Directors may spend $900.</p>")
    wiki.asked()

    assert await space.changes() == dict.fromkeys(gone, "removed") and not wiki.asked("export_view")
    restricted.readers = []
    assert await space.changes() == dict.fromkeys(gone, "added")


async def test_a_page_whose_restrictions_cannot_be_told_is_not_taken(space, wiki):
    draft = wiki.add("Plans", parent=wiki.pages.home, status="draft")
    wiki.add("Merger", "<p>We are buying Initech.</p>", draft)
    bonus = wiki.add("Bonus", "<p>It is $41,500.</p>", wiki.pages.home)
    wiki.fail(f"{bonus.id}/restriction", 404)
    assert await space.changes() == {} and space.outcome.withheld == 1
    wiki.fail(f"{wiki.pages.home.id}/restriction", 404)
    assert "held" in await space.failure()

    wiki.fail(f"{bonus.id}/restriction", 500)
    wiki.pages.hotels.edit("<p>A night may cost $180.</p>")
    assert "500" in await space.failure() and set(await space.texts()) == ALL
    assert "$180" in (await space.texts())["Hotels"]


async def test_a_failure_in_mid_listing_removes_nothing(space, wiki):
    wiki.pages.hotels.status = "trashed"
    for part, status in (("cursor", 500), ("cursor", 404), ("cursor", 200), ("/attachments", 502)):
        wiki.fail(part, status)
        assert await space.failure() and set(await space.texts()) == ALL
    assert await space.changes() == {"Hotels": "removed"}


async def test_a_rate_limit_is_waited_out_and_a_missing_file_stops_nothing(space, wiki):
    wiki.pages.leave.edit("<p>Staff get 25 days.</p>")
    wiki.pages.hotels.edit("<p>A night may cost $180.</p>")
    wiki.pages.travel.attachments["rates.csv"].append(RATES.format("0.70").encode())
    wiki.fail("cursor", 429, times=2, Retry_After=0)
    wiki.fail("/download", 429)
    wiki.fail(f"pages/{wiki.pages.leave.id}?", 404)

    assert await space.changes() == {"Leave": "refused", "Hotels": "changed", "rates.csv": "changed"}
    assert await space.changes() == {"Leave": "changed"}


async def test_the_token_is_neither_stored_nor_logged_and_a_bad_one_is_named(follow, wiki, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    location = f"{wiki.url}/wiki/spaces/HR"
    await (await follow("confluence", location, **wiki.settings)).changes()
    assert "POLICYBOT_CONFLUENCE_TOKEN" in await (await follow("confluence", location)).failure()
    expired = wiki.settings | {"confluence_token": f"{TOKEN}-old"}
    assert "credentials" in await (await follow("confluence", location, **expired)).failure()
    assert "no space IT" in await (await follow("confluence", location[:-2] + "IT", **wiki.settings)).failure()

    assert TOKEN not in caplog.text
    assert not any(TOKEN.encode() in path.read_bytes() for path in (tmp_path / "data").glob("catalog.db*"))


@pytest.mark.parametrize(
    "location",
    [
        "HR",
        "http://wiki.example/wiki/spaces/HR",
        "https://a.example/wiki/x/AbC",
        "https://a.example/wiki/spaces/HR/blog/1",
    ],
)
def test_an_address_that_is_not_a_space_or_a_tree_is_refused(location):
    with pytest.raises(SourceError):
        new_source("confluence", location)
