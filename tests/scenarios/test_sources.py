"""A policy is edited where it lives, and chat follows."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.conversation.documents.removals import reconcile
from bot.conversation.documents.sources import look_for_summaries
from bot.conversation.questions.corrections import look_for_outdated
from bot.conversation.store.schema import turns
from ingestion.sources.kinds import new_source
from ingestion.sources.schema import sources
from rag.library.records import now
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, SECRET, TRAVEL, leave_policy

LINK = "https://files.example/hr"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies/leave.md").write_bytes(leave_policy(3))
    return tmp_path / "policies"


async def follow(office, folder, channel=None):
    return (await office.services.sources.add(new_source("folder", str(folder), channel, LINK)))[0]


async def synced(office, source):
    """What the bot posts after a sync, once it has had its regular look round."""
    await office.services.syncer.sync(source)
    for look in (look_for_summaries, look_for_outdated):
        await look(office.conversation.desk)
    return await office.settle()


async def change(office, statement):
    async with office.services.database.write() as connection:
        await connection.execute(statement)


async def test_an_edit_at_the_source_corrects_last_weeks_answer_in_its_thread(office, folder):
    source = await follow(office, folder)
    assert ["1 added" in each.text for each in await synced(office, source)] == [True]
    answer = await office.ask(office.bob, office.general, BEREAVEMENT)
    assert "3 days" in answer.text and f"{LINK}/leave.md" in answer.links
    last_week = now() - timedelta(days=7)
    await change(office, update(turns).values(created_at=last_week, watched_from=last_week, today=last_week.date()))
    assert await synced(office, source) == []

    (folder / "leave.md").write_bytes(leave_policy(5))
    posts = await synced(office, source)
    (correction,) = (each for each in posts if (each.place, each.thread) == (answer.place, answer.thread))
    (summary,) = (each for each in posts if each is not correction)
    assert "5 days" in correction.text and "3 days" not in correction.text
    assert summary.place == office.owners and all(part in summary.text for part in ("leave.md", "3", "5"))
    assert await synced(office, source) == []


@pytest.mark.slack_only
async def test_answers_and_home_say_when_a_source_has_been_failing(office, folder):
    source = await follow(office, folder)
    await synced(office, source)
    assert "out of date" not in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    folder.rename(folder.with_name("unmounted"))
    assert await synced(office, source) == []
    await change(office, update(sources).values(failing_since=now() - timedelta(days=4)))
    await synced(office, source)

    answer = await office.ask(office.ann, office.general, BEREAVEMENT)
    assert "3 days" in answer.text and "has been failing since" in answer.text
    home = (await office.home(office.olive)).text
    assert "last synced" in home and "No such file" in home
    assert "No such file" not in (await office.home(office.bob)).text


@pytest.mark.slack_only
async def test_only_an_owner_lets_held_removals_through_and_only_those_that_were_shown(office, folder):
    (folder / "travel.md").write_bytes(TRAVEL)
    (folder / "bonus.md").write_bytes(BONUSES)
    source = await follow(office, folder)
    await synced(office, source)
    for name in ("travel.md", "bonus.md"):
        (folder / name).unlink()
    (first,) = await synced(office, source)
    assert "Only an owner" in (await office.press(office.bob, first, "Remove 2 documents"))[0].text

    (folder / "leave.md").unlink()
    (second,) = await synced(office, source)
    assert "removed nothing" in (await office.press(office.olive, first, "Remove 2 documents"))[0].text
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    assert "Remove 3 documents" in (await office.home(office.olive)).buttons

    await office.press(office.olive, second, "Remove 3 documents")
    assert "removed the 3 documents" in office.now(second).text
    assert "3 days" not in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


async def test_a_channels_source_is_for_that_channel_alone(office, folder):
    (folder / "bonus.md").write_bytes(BONUSES)
    team = office.driver.add_place("team", "private", [office.ann])
    source = await follow(office, folder, team)
    (summary,) = await synced(office, source)
    await reconcile(office.conversation.desk)

    assert SECRET in (await office.ask(office.ann, team, BONUS)).text
    assert SECRET not in (await office.ask(office.ann, office.general, BONUS)).text
    assert SECRET not in (await office.ask_directly(office.bob, BONUS)).text
    homes = [await office.home(office.olive)] if office.driver.platform == "slack" else []
    for seen in (summary, *homes):
        assert source.id in seen.text and "bonus.md" not in seen.text and str(folder) not in seen.text


@pytest.mark.slack_only
@pytest.mark.settings(owners_channel=[], approvals=True)
async def test_without_an_owners_channel_each_named_owner_is_told(office, folder):
    (summary,) = await synced(office, await follow(office, folder))
    assert office.is_private(summary, office.olive) and "leave.md: added" in summary.text
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
