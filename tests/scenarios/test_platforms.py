"""What Teams does differently, and one bot on both platforms."""

import pytest

from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, MILEAGE, SECRET, TRAVEL, leave_policy, open_office
from tests.support.slack_driver import SlackDriver
from tests.support.teams_driver import TeamsDriver


@pytest.mark.teams_only
async def test_a_file_in_a_channel_gets_told_where_to_go(office):
    reply = await office.ask(office.ann, office.hr, "please add this", files={"travel.md": TRAVEL})
    assert "chat" in reply.text
    assert "0.62" not in (await office.ask(office.ann, office.hr, MILEAGE)).text


@pytest.mark.teams_only
async def test_a_group_chat_is_answered_when_the_bot_is_named(office):
    await office.ingest("leave.md", leave_policy())
    chat = office.driver.teams.add_chat("lunch", [office.ann, office.bob], kind="groupChat")
    assert await office.say(office.ann, chat, BEREAVEMENT, mention=False) == []
    reply = await office.ask(office.ann, chat, BEREAVEMENT)
    assert (reply.place, reply.thread, "3 days" in reply.text) == (chat, None, True)


@pytest.mark.parametrize("sharing", [False, True])
async def test_ingest_reaches_both_platforms_and_uploads_cross_only_by_choice(encoders, tmp_path, sharing):
    drivers = [SlackDriver(), TeamsDriver()]
    async with open_office(drivers, encoders, tmp_path / "data", share_between_platforms=sharing) as (slack, teams):
        await slack.ingest("leave.md", leave_policy())
        await slack.upload(slack.ann, slack.hr, "travel.md", TRAVEL)
        receipt = await teams.ask_directly(teams.olive, "", files={"bonus.md": BONUSES})
        await teams.press(teams.olive, receipt, receipt.buttons[0])
        for office in (slack, teams):
            assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
        assert ("0.62" in (await teams.ask(teams.bob, teams.general, MILEAGE)).text) is sharing
        assert (SECRET in (await slack.ask(slack.bob, slack.general, BONUS)).text) is sharing
