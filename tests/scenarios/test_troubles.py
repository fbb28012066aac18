"""A personal report gets a private reply and leaves no trace."""

import pytest
from sqlalchemy import select

from bot.conversation.meaning.troubles import Trouble
from bot.conversation.store.schema import turns
from tests.scenarios.office import BEREAVEMENT, UNANSWERABLE, leave_policy

REPORT = "my manager is harassing me, what do i do"
CONTACT = "Dana Whitlock, 555-0199"
CONDUCT = b"""# Conduct

## Reporting harassment

To report harassment or bullying, write to the Ethics Desk at ethics@example.com.

## Harassment training

Harassment training is held every 2 years.
"""
pytestmark = pytest.mark.settings(sensitive_contact=CONTACT, help_channels=["hr"])


async def test_a_report_in_a_channel_is_answered_in_private_and_is_not_kept(office, tmp_path):
    await office.ingest("conduct.md", CONDUCT)
    reply = await office.ask(office.bob, office.general, REPORT)
    assert office.is_private(reply, office.bob)
    assert reply.text.startswith("I'm sorry")
    assert CONTACT in reply.bold
    for shown in ("ethics@example.com", "conduct.md", "can still be read where you posted it"):
        assert shown in reply.text
    assert reply.buttons == []
    assert not [file.name for file in (tmp_path / "data").glob("catalog.db*") if b"harassing me" in file.read_bytes()]
    assert "harass" not in (await office.home(office.olive)).text.replace("on harassment training", "")
    assert not [seen for seen in office.driver.seen if seen.place == office.owners]


async def test_what_follows_a_report_is_kept_from_the_owners_too(office):
    await office.ingest("leave.md", leave_policy())
    await office.ask_directly(office.bob, REPORT)
    await office.ask_directly(office.bob, "Is it Rupert from Accounts who would hear of it?")
    assert "3 days" in (await office.ask_directly(office.bob, BEREAVEMENT)).text
    async with office.services.database.read() as connection:
        assert list(await connection.scalars(select(turns.c.question))) == [BEREAVEMENT]


async def test_danger_to_life_is_told_to_call_emergency_services_first(office):
    reply = await office.ask_directly(office.gus, "I can't go on, I am going to end my life")
    assert "emergency services" in reply.text.splitlines()[0]
    assert CONTACT in reply.text


async def test_a_report_that_does_not_name_the_bot_is_heard_where_it_listens(office):
    text = "my team lead keeps making sexual comments about me"
    assert await office.say(office.bob, office.general, text, mention=False) == []
    assert office.is_private(await office.ask(office.bob, office.hr, text, mention=False), office.bob)


async def test_a_question_on_the_subject_is_answered_as_usual(office):
    await office.ingest("conduct.md", CONDUCT)
    reply = await office.ask(office.bob, office.general, "How often is harassment training held?")
    assert "2 years" in reply.text
    assert (reply.place, reply.only_for, CONTACT in reply.text) == (office.general, None, False)


async def test_a_false_alarm_withholds_no_answer(office, monkeypatch):
    async def alarmed(text, **how):
        return Trouble("distress", is_sure=True, is_urgent=False)

    await office.ingest("leave.md", leave_policy())
    monkeypatch.setattr(office.conversation.desk.troubles, "judge", alarmed)
    reply = await office.ask_directly(office.bob, BEREAVEMENT)
    assert CONTACT in reply.text and "3 days" in reply.text and "leave.md" in reply.text


async def test_a_report_that_was_stored_before_is_still_kept_off_the_home_page(office, monkeypatch):
    async def deaf(text, **how):
        return None

    monkeypatch.setattr(office.conversation.desk.troubles, "judge", deaf)
    for text in (REPORT, UNANSWERABLE):
        await office.ask(office.bob, office.general, text)
    home = await office.home(office.olive)
    assert UNANSWERABLE in home.text and "harassing" not in home.text


async def test_a_report_typed_into_the_form_for_a_person_does_not_reach_the_owners_channel(office):
    form = await office.ask_directly(office.bob, "can I talk to a human")
    (reply,) = await office.press(office.bob, form, "Send it", typed={"Your question": REPORT})
    assert office.is_private(reply, office.bob) and CONTACT in reply.text


async def test_it_says_truly_who_can_see(office):
    here = await office.ask(office.bob, office.general, "who can see this?")
    assert here.text.startswith("Everyone in this channel")
    for reply in (here, await office.ask_directly(office.bob, "help")):
        for fact in ("90 days", "without names", "No question goes to a language model"):
            assert fact in reply.text
