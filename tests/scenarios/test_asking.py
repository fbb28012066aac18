"""Questions, follow-ups, choices, sources and help."""

import io
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from PIL import Image
from sqlalchemy import select, update

from bot.conversation.store.schema import turns
from rag.library.records import now
from rag.library.schema import jobs
from tests.scenarios.office import (
    BEREAVEMENT,
    CALENDARS,
    HOLIDAYS,
    MILEAGE,
    TRAVEL,
    UNANSWERABLE,
    example,
    leave_policy,
)

SICK = "How many days of sick leave do I get?"


async def test_a_mention_is_answered_once_in_its_thread_with_its_source(office):
    await office.ingest("leave.md", leave_policy())
    reply = await office.ask(office.bob, office.general, BEREAVEMENT)
    assert (reply.place, reply.thread, reply.only_for) == (office.general, office.last.thread, None)
    assert "Employees receive 3 days" in reply.text
    assert reply.bold == ["3 days"]
    assert "leave.md" in reply.text
    assert "Bereavement leave" in reply.text
    assert reply.buttons == ["Show source", "Ask a person", "Helpful", "Not helpful"]
    await office.driver.deliver_again()
    assert await office.settle() == []


async def test_a_direct_message_is_answered_there_and_remembered_for_a_while(office):
    await office.ingest("leave.md", leave_policy())
    reply = await office.ask_directly(office.bob, BEREAVEMENT)
    assert (reply.place, reply.only_for) == (office.driver.direct(office.bob), None)
    assert "3 days" in reply.text
    await office.ask_directly(office.bob, "And sick leave?")
    assert (await stored_questions(office))[-1] == SICK
    async with office.services.database.write() as connection:
        await connection.execute(update(turns).values(created_at=now() - timedelta(hours=2)))
    await office.ask_directly(office.bob, "And bereavement?")
    assert (await stored_questions(office))[-1] == "And bereavement?"


async def test_a_follow_up_needs_no_mention_and_builds_on_its_own_askers_question(office):
    await office.ingest("leave.md", leave_policy())
    await office.ask(office.bob, office.general, BEREAVEMENT)
    thread = office.last.thread
    await office.ask(office.ann, office.general, "Is bereavement leave paid?", thread=thread)
    await office.ask(office.bob, office.general, "thanks", thread=thread)
    reply = await office.ask(office.bob, office.general, "what about sick leave?", thread=thread, mention=False)
    assert "12 days" in reply.text
    assert reply.thread == thread
    assert (await stored_questions(office))[-1] == SICK


async def test_people_talking_to_each_other_are_left_alone(office):
    await office.ingest("leave.md", leave_policy())
    assert await office.say(office.ann, office.general, SICK, mention=False) == []
    assert await office.say(office.bob, office.general, SICK, thread=office.last.thread, mention=False) == []
    await office.ask(office.bob, office.general, BEREAVEMENT)
    here = {"thread": office.last.thread, "mention": False}
    for person, text in [
        (office.bob, "Thanks!"),
        (office.ann, "I thought it was more than that."),
        (office.ann, "Did you take any sick leave this year?"),
        (office.bob, "Is the meeting still at noon?"),
    ]:
        assert await office.say(person, office.general, text, **here) == [], text
    assert "12 days" in (await office.ask(office.ann, office.general, SICK, **here)).text

    assert await office.say(office.bob, office.general, SICK, mentioning=office.olive, **here) == []
    assert await office.say(office.olive, office.general, SICK, **here) == []
    await office.ask(office.bob, office.general, BEREAVEMENT, thread=here["thread"])
    assert "12 days" in (await office.ask(office.bob, office.general, SICK, **here)).text

    assert not any("noon" in question for question in await stored_questions(office))
    async with office.services.database.read() as connection:
        assert set(await connection.scalars(select(jobs.c.payload))) == {None}


async def test_clarifying_choices_are_buttons_and_an_office_is_asked_for_once(office):
    for name, data in CALENDARS.items():
        await office.ingest(name, data)
    asked_back = await office.ask(office.bob, office.general, HOLIDAYS)
    label = next(label for label in asked_back.buttons if "Leeds" in label)
    (reply,) = await office.press(office.bob, asked_back, label)
    assert reply.thread == asked_back.thread
    assert await office.press(office.bob, asked_back, label) == []
    for answer in (reply, await office.ask(office.bob, office.general, HOLIDAYS)):
        assert "Harbour" in answer.text and "Lantern" not in answer.text
    assert "Office: Leeds\n" in (await office.ask_directly(office.bob, "my profile")).text
    assert label in (await office.ask(office.ann, office.general, HOLIDAYS)).buttons


async def test_show_source_gives_the_passage_once_and_a_picture_of_a_pdfs_page(office):
    await office.ingest(*example("hybrid-work-policy.pdf").popitem())
    await office.ingest("travel.md", TRAVEL)
    reply = await office.ask(office.bob, office.general, "How much is the home office allowance?")
    (source,) = await office.press(office.ann, reply, "Show source")
    assert "one-time home office allowance of $400" in source.text
    assert "page 1" in source.text
    assert Image.open(io.BytesIO(source.picture)).format == "PNG"
    (again,) = await office.press(office.bob, reply, "Show source")
    assert "already shown" in again.text

    (source,) = await office.press(office.bob, await office.ask_directly(office.bob, MILEAGE), "Show source")
    assert "$0.62 per mile" in source.text
    assert source.picture is None


async def test_help_says_what_is_known_with_examples_that_get_answers(office):
    assert "none to use here yet" in (await office.ask(office.bob, office.general, "Hello!")).text
    await office.ingest("travel.md", TRAVEL)
    await office.ingest(*example("contacts.csv").popitem())
    reply = await office.ask(office.bob, office.general, "help")
    assert "contacts.csv, travel.md" in reply.text
    examples = [line.strip("•- ") for line in reply.text.splitlines() if line.endswith("?")]
    answers = [(await office.ask(office.bob, office.general, question)).text for question in examples]
    assert len(answers) == 2
    assert "555-0141" in answers[0]
    assert "$0.62" in answers[1]


@pytest.mark.slack_only
async def test_the_command_asks_privately_and_so_do_its_buttons(office):
    await office.ingest("leave.md", leave_policy())
    await office.driver.command(office.bob, office.general, BEREAVEMENT)
    reply = await office.one()
    assert "3 days" in reply.text
    (source,) = await office.press(office.bob, reply, "Show source")
    await office.driver.command(office.bob, office.general, "")
    usage = await office.one()
    assert "leave.md" in usage.text
    assert [each.only_for for each in (reply, source, usage)] == [office.bob] * 3


async def test_today_is_the_askers_own(office):
    await office.ingest("leave.md", leave_policy())
    zones = ("Pacific/Kiritimati", "Pacific/Pago_Pago")  # 25 hours apart, so never on the same day.
    for number, zone in enumerate(zones):
        await office.ask_directly(office.driver.add_person(f"Far{number}", timezone=zone), BEREAVEMENT)
    async with office.services.database.read() as connection:
        stored = (await connection.execute(select(turns).order_by(turns.c.created_at))).all()
    assert stored[0].today > stored[1].today
    for turn, zone in zip(stored, zones, strict=True):
        assert turn.today in (turn.created_at.astimezone(ZoneInfo(zone)).date(), datetime.now(ZoneInfo(zone)).date())


@pytest.mark.settings(questions_per_minute=2, max_question_length=60, owners_channel=[])
async def test_each_person_has_a_rate_limit_and_each_question_a_length(office):
    await office.ingest("leave.md", leave_policy())
    assert "at most 60 characters" in (await office.ask(office.bob, office.general, BEREAVEMENT * 2)).text
    replies = [await office.ask(office.bob, office.general, BEREAVEMENT) for _ in range(3)]
    assert ["3 days" in reply.text for reply in replies] == [True, True, False]
    assert "in a minute" in replies[2].text
    unanswered = await office.ask(office.ann, office.general, UNANSWERABLE)
    assert "in a minute" not in unanswered.text
    assert unanswered.buttons == []


async def stored_questions(office):
    async with office.services.database.read() as connection:
        return list(await connection.scalars(select(turns.c.question).order_by(turns.c.created_at)))
