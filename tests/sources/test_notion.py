"""Through notion-client to a loopback Notion."""

from types import SimpleNamespace

import pytest

from ingestion.sources.base import SourceError
from ingestion.sources.kinds import new_source
from rag.library.records import MEMBER
from tests.support.loopback import LoopbackSite
from tests.support.notion_server import TOKEN, LoopbackNotion, rich

ALL = {"Leave", "Travel", "Hotels", "Holidays", "rates.csv"}


@pytest.fixture
async def notion():
    async with LoopbackSite() as store, LoopbackNotion(store) as notion:
        home = notion.page("Handbook")
        leave = notion.page("Leave", "Staff get 20 days.", home)
        travel = notion.page("Travel", "Book trains in standard class.", home)
        hotels = notion.page("Hotels", "A night may cost $150.", notion.block(travel, "toggle", "Stays"))
        notion.attach(travel, "rates.csv", b"Vehicle,Rate\nCar,$0.62\nBicycle,$0.20\n")
        notion.block(travel, "file", type="external", name="x.pdf", external={"url": f"{store.url}/elsewhere.pdf"})
        holidays = notion.database("Holidays", home)
        for name, day in (("New Year", "2027-01-01"), ("May Day", "2027-05-03"), ("Christmas", "2027-12-25")):
            notion.page(name, parent=holidays, Date=("date", {"start": day}), Paid=("checkbox", True))
        notion.ids = SimpleNamespace(home=home, leave=leave, travel=travel, hotels=hotels, holidays=holidays)
        yield notion


@pytest.fixture
async def tree(follow, notion):
    link = f"https://www.notion.so/acme/Handbook-{notion.ids.home.replace('-', '')}?pvs=4"
    followed = await follow("notion", link, **notion.settings)
    await followed.changes()
    return followed


async def blocks_of(tree, name):
    view = await tree.services.library.view(MEMBER)
    return (await view.content((await tree.versions())[name].id)).document.blocks


async def test_a_tree_is_taken_with_its_files_and_databases_and_only_changes_are_fetched(tree, notion):
    assert set(await tree.texts()) == ALL
    assert (await tree.versions())["Leave"].link == f"https://www.notion.so/{notion.ids.leave.replace('-', '')}"
    rows = (await blocks_of(tree, "Holidays"))[-1].table.rows
    assert (rows[0], rows[3]) == (["Name", "Date", "Paid"], ["Christmas", "2027-12-25", "Yes"])
    assert [request.headers.get("Authorization") for request in notion.store.requests] == [None]
    notion.asked()
    assert await tree.changes() == {} and not notion.asked("/blocks/") and len(notion.store.requests) == 1

    notion.edit(notion.ids.hotels, "A night may cost $180.", minutes_ago=10)
    notion.page("Boxing Day", "The office is closed.", notion.ids.holidays, Date=("date", {"start": "2027-12-26"}))
    notion.objects[notion.ids.leave]["in_trash"] = True
    expected = {"Hotels": "changed", "Holidays": "changed", "Boxing Day": "added", "Leave": "removed"}
    assert await tree.changes() == expected


async def test_a_second_edit_within_the_minute_and_one_to_a_synced_block_are_noticed(tree, notion):
    for days in (25, 30):
        notion.edit(notion.ids.leave, f"Staff get {days} days.")
        assert await tree.changes() == {"Leave": "changed"}

    shared = notion.block(notion.block(notion.ids.leave, "synced_block"), "paragraph", "Ask Ann.")
    notion.edit(notion.ids.leave, "Staff get 30 days.", minutes_ago=10)
    await tree.changes()
    notion.blocks[shared]["paragraph"]["rich_text"] = rich("Ask Bob.")
    assert await tree.changes() == {"Leave": "changed"}


async def test_headings_lists_and_tables_keep_their_shape_and_text_stays_text(tree, notion):
    page = notion.page("Pay", parent=notion.ids.hotels)
    notion.block(page, "heading_1", "Grades")
    for text in ("Ask <b>first</b>", "Then wait"):
        notion.block(page, "numbered_list_item", text)
    table = notion.block(page, "table", has_column_header=True)
    notion.block(table, "table_row", cells=[rich("Grade"), rich("Salary")])
    notion.block(table, "table_row", cells=[rich("A"), rich("$40,000", strikethrough=True) + rich("$42,000")])
    notion.block(table, "table_row", cells=[rich("B"), rich("$50,000")])
    closed = notion.block(page, "unsupported")
    notion.block(closed, "paragraph", "A button.")
    notion.fail(closed, 400)
    await tree.changes(full=True)

    *_, steps, grid = await blocks_of(tree, "Pay")
    assert (steps.text, steps.path[-1]) == ("1. Ask <b>first</b>\n2. Then wait", "Grades")
    assert (grid.table.header_rows, grid.table.rows[1]) == (1, ["A", "$42,000"])


async def test_a_page_closed_to_the_integration_goes_with_all_below_it(tree, notion):
    notion.page("Sick pay", "Staff get 5 days.", notion.ids.home)
    await tree.changes(full=True)
    notion.objects[notion.ids.holidays]["data_sources"].append({"id": "sunshared"})
    notion.unshared.add(notion.ids.travel)
    assert await tree.changes() == dict.fromkeys(["Travel", "Hotels", "rates.csv"], "removed")

    notion.unshared.add(notion.ids.home)
    assert "Connections" in await tree.failure() and len(await tree.texts()) == 3


async def test_a_failure_in_mid_listing_or_a_cut_query_removes_nothing(tree, notion):
    notion.objects[notion.ids.leave]["in_trash"] = True
    notion.edit(notion.ids.travel, "Book trains in first class.")
    notion.edit(notion.ids.hotels, "A night may cost $180.")
    notion.fail("start_cursor", 500)
    assert "500" in await tree.failure()
    texts = await tree.texts()
    assert set(texts) == ALL and "standard class" in texts["Travel"] and "$180" in texts["Hotels"]

    notion.is_query_cut = True
    assert "only a part" in await tree.failure() and "Christmas" in (await tree.texts())["Holidays"]
    notion.is_query_cut = False
    assert await tree.changes() == {"Leave": "removed"}


async def test_rate_limits_are_waited_out_but_not_for_ever(tree, notion):
    notion.edit(notion.ids.leave, "Staff get 25 days.")
    notion.fail("/query", 429, times=2, Retry_After=0)
    notion.fail("/children", 529, times=2, Retry_After=0)
    assert await tree.changes() == {"Leave": "changed"}

    notion.fail("/query", 429, times=100)
    assert "rate: Notion answered 429" in await tree.failure()


async def test_a_database_can_be_the_top_and_a_bad_token_is_named(follow, notion):
    link = f"https://www.notion.so/{notion.ids.holidays}?v={'0' * 32}"
    assert await (await follow("notion", link, **notion.settings)).changes() == {"Holidays": "added"}

    failure = await (await follow("notion", link, **notion.settings | {"notion_token": f"{TOKEN}-old"})).failure()
    assert "POLICYBOT_NOTION_TOKEN" in failure and TOKEN not in failure
    with pytest.raises(SourceError, match="Copy link"):
        new_source("notion", "https://www.notion.so/acme")
