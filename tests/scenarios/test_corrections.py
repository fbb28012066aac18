"""A new version that changes a recent answer is announced where that answer was given."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.conversation.questions.corrections import look_for_outdated
from bot.conversation.store.schema import turns
from rag.library.records import now
from tests.scenarios.office import BEREAVEMENT, TRAVEL, leave_policy

SICK = "How many days of sick leave do I get?"


async def revise(office, data):
    """At the command line, which the bot notices at its next look."""
    await office.ingest("leave.md", data)
    await look_for_outdated(office.conversation.desk)
    return await office.settle()


async def test_each_changed_answer_is_corrected_once_in_its_thread(office):
    await office.ingest("leave.md", leave_policy(3))
    first = await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.ask(office.ann, office.general, BEREAVEMENT, thread=first.thread)
    direct = await office.ask_directly(office.ann, BEREAVEMENT)
    unchanged = await office.ask(office.bob, office.hr, SICK)

    updates = await revise(office, leave_policy(5))
    assert [(each.place, each.thread) for each in updates] == [(first.place, first.thread), (direct.place, None)]
    assert all("leave.md changed" in each.text and "5 days" in each.text for each in updates)
    assert not any("3 days" in each.text for each in updates)
    assert await revise(office, leave_policy(5)) == []
    assert "12 days" in (await office.press(office.bob, unchanged, "Show source"))[0].text
    assert "has changed" in (await office.press(office.bob, first, "Show source"))[0].text

    for days in (3, 5):
        updates = await revise(office, leave_policy(days))
        assert [f"{days} days" in each.text for each in updates] == [True, True]


async def test_an_answer_that_the_new_version_drops_is_taken_back(office):
    await office.ingest("leave.md", leave_policy())
    await office.ask(office.bob, office.general, BEREAVEMENT)
    (update,) = await revise(office, TRAVEL)
    assert "don't rely on my earlier one" in update.text


async def test_an_answer_of_over_thirty_days_ago_is_left(office):
    await office.ingest("leave.md", leave_policy(3))
    await office.ask(office.bob, office.general, BEREAVEMENT)
    async with office.services.database.write() as connection:
        await connection.execute(update(turns).values(created_at=now() - timedelta(days=31)))
    assert await revise(office, leave_policy(5)) == []


async def test_an_owner_can_turn_corrections_off_and_none_pile_up(office):
    await office.ingest("leave.md", leave_policy(3))
    await office.ask(office.bob, office.general, BEREAVEMENT)
    assert "Only an owner" in (await office.ask_directly(office.bob, "corrections off")).text
    assert "are off" in (await office.ask_directly(office.olive, "corrections off")).text
    assert await revise(office, leave_policy(5)) == []
    assert "are on" in (await office.ask_directly(office.olive, "turn corrections on")).text
    assert await revise(office, leave_policy(5)) == []


@pytest.mark.slack_only
async def test_a_correction_keeps_to_the_audience_as_it_is_now(office):
    await office.upload(office.olive, office.hr, "leave.md", leave_policy(3))
    await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.ask_directly(office.bob, BEREAVEMENT)
    await office.driver.command(office.ann, office.general, BEREAVEMENT)
    await office.one()
    await office.driver.make_private(office.hr)
    await office.driver.leave(office.bob, office.hr)
    receipt, update = await office.say(office.olive, office.hr, "", files={"leave.md": leave_policy(5)}, mention=False)
    assert receipt.place == office.hr
    assert (update.place, "5 days" in update.text) == (office.driver.direct(office.ann), True)


async def test_a_correction_that_cannot_be_posted_does_not_stop_the_next(office, impatient):
    await office.ingest("leave.md", leave_policy(3))
    await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.ask(office.ann, office.hr, BEREAVEMENT)
    office.driver.fail("send", times=2)
    assert [each.place for each in await revise(office, leave_policy(5))] == [office.hr]
