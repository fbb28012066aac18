"""Who may see what. Each check follows an answer to the same question, so a careless cache would be caught."""

import pytest

from ingestion import worker
from rag.library.records import Upload
from tests.scenarios.office import (
    BEREAVEMENT,
    BONUS,
    BONUSES,
    CALENDARS,
    HOLIDAYS,
    MILEAGE,
    SECRET,
    TRAVEL,
    example,
    leave_policy,
)


async def is_told(office, person, place):
    return SECRET in (await office.ask(person, place, BONUS)).text


async def test_a_file_sent_directly_serves_only_its_sender_there(office):
    receipt = await office.ask_directly(office.ann, "", files={"bonuses.md": BONUSES})
    assert "Only you" in receipt.text
    assert await is_told(office, office.ann, office.driver.direct(office.ann))
    assert not await is_told(office, office.ann, office.general)
    assert not await is_told(office, office.olive, office.driver.direct(office.olive))
    for text in ("list", "help", "history bonuses.md"):
        assert "bonuses" not in (await office.ask_directly(office.olive, text)).text


async def test_a_guest_gets_nothing_from_the_organisations_documents(office):
    await office.ingest("bonuses.md", BONUSES)
    answer = await office.ask(office.bob, office.general, BONUS)
    assert SECRET in answer.text
    assert not await is_told(office, office.gus, office.general)
    assert SECRET not in (await office.press(office.gus, answer, "Show source"))[0].text
    assert await office.say(office.gus, office.general, BONUS, thread=answer.thread, mention=False) == []
    for text in (BONUS, "help", "list"):
        reply = await office.ask_directly(office.gus, text)
        assert SECRET not in reply.text
        assert "bonuses" not in reply.text


@pytest.mark.slack_only
async def test_a_guest_gets_the_documents_of_the_channel_they_ask_in(office):
    await office.upload(office.ann, office.general, "travel.md", TRAVEL)
    await office.upload(office.ann, office.hr, "bonuses.md", BONUSES)
    assert "$0.62" in (await office.ask(office.gus, office.general, MILEAGE)).text
    assert not await is_told(office, office.gus, office.general)
    await office.driver.command(office.gus, office.general, MILEAGE)
    assert "$0.62" in (await office.one()).text
    assert "$0.62" not in (await office.ask_directly(office.gus, MILEAGE)).text


@pytest.mark.slack_only
async def test_a_private_channels_file_serves_that_channel_and_its_members_in_private(office):
    await office.upload(office.ann, office.board, "bonuses.md", BONUSES)
    assert await is_told(office, office.ann, office.board)
    assert await is_told(office, office.ann, office.driver.direct(office.ann))
    for place in (office.general, office.owners):
        assert not await is_told(office, office.ann, place)
    assert not await is_told(office, office.bob, office.driver.direct(office.bob))
    for person, may_see in ((office.ann, True), (office.bob, False)):
        await office.driver.command(person, office.general, BONUS)
        assert (SECRET in (await office.one()).text) is may_see
        assert ("bonuses.md" in (await office.home(person)).text) is may_see
    assert "bonuses" not in (await office.ask(office.ann, office.general, "list")).text


@pytest.mark.slack_only
async def test_leaving_a_channel_ends_questions_follow_ups_and_buttons_alike(office):
    await office.upload(office.olive, office.board, *example("pay-scale.pdf").popitem())
    await office.say(office.olive, office.board, "", files=CALENDARS, mention=False)
    choices = await office.ask_directly(office.ann, HOLIDAYS)
    assert "Pune" in " ".join(choices.buttons)
    answer = await office.ask_directly(office.ann, "What is the salary for grade L-01 step 1?")
    assert "$53,560" in answer.text
    await office.driver.command(office.ann, office.board, "What is the salary for grade L-01 step 1?")
    hidden = await office.one()
    await office.driver.leave(office.ann, office.board)
    replies = [
        *await office.press(office.ann, choices, choices.buttons[1]),
        *await office.press(office.ann, answer, "Show source"),
        *await office.press(office.ann, hidden, "Show source"),
        await office.ask_directly(office.ann, "and step 2?"),
    ]
    assert len(replies) == 4
    assert not any(
        "$" in reply.text or "L-0" in reply.text or "Pune" in reply.text or reply.picture for reply in replies
    )
    await office.driver.join(office.ann, office.board)
    assert "$53,560" in (await office.press(office.ann, answer, "Show source"))[0].text


@pytest.mark.slack_only
@pytest.mark.parametrize("silently", [False, True])
@pytest.mark.parametrize("text", [BONUS, "list"])
async def test_a_channel_that_turns_private_takes_its_documents_with_it(office, silently, text):
    await office.upload(office.ann, office.hr, "bonuses.md", BONUSES)
    assert "bonuses.md" in (await office.ask(office.bob, office.general, text)).text
    await office.driver.make_private(office.hr, silently=silently)
    assert "bonuses.md" not in (await office.ask(office.bob, office.general, text)).text
    assert await is_told(office, office.bob, office.hr)


@pytest.mark.slack_only
async def test_among_outsiders_a_members_answer_from_wider_documents_is_hidden(office):
    outsider = office.driver.add_person("Otto", outsider=True)
    shared = office.driver.add_place("partners", "public", [office.ann, outsider], shared=True)
    await office.ingest("bonuses.md", BONUSES)
    await office.upload(office.ann, shared, "travel.md", TRAVEL)
    assert "Only full members" in (await office.upload(outsider, shared, "leave.md", leave_policy())).text

    wide = await office.ask(office.ann, shared, BONUS)
    assert SECRET in wide.text
    (source,) = await office.press(office.ann, wide, "Show source")
    listing = await office.ask(office.ann, shared, "list")
    assert all(office.is_private(each, office.ann) for each in (wide, source, listing))
    assert not await is_told(office, outsider, shared)
    for person in (office.ann, outsider):
        local = await office.ask(person, shared, MILEAGE)
        assert "$0.62" in local.text
        assert local.only_for is None


@pytest.mark.slack_only
async def test_among_outsiders_a_follow_up_to_a_hidden_answer_is_hidden_too(office):
    shared = office.driver.add_place("partners", "public", [office.ann], shared=True)
    await office.ingest("leave.md", b"# Leave\n\nEmployees receive 3 days of paid bereavement leave.\n")
    await office.upload(office.ann, shared, "sick.md", b"# Illness\n\nEmployees receive 12 days of paid sick leave.\n")
    assert (await office.ask(office.ann, shared, BEREAVEMENT)).only_for == office.ann
    follow_up = await office.ask(office.ann, shared, "and sick leave?", thread=office.last.thread)
    assert ("12 days" in follow_up.text, follow_up.only_for) == (True, office.ann)


@pytest.mark.parametrize(
    "shared", [False, pytest.param(True, marks=pytest.mark.settings(share_between_platforms=True))]
)
async def test_the_other_platforms_documents_are_used_only_when_that_is_set(office, shared):
    other = {"slack": "teams", "teams": "slack"}[office.driver.platform]
    await office.services.pipeline.ingest(Upload("bonuses.md", BONUSES, place=f"{other}:open"))
    await office.services.pipeline.ingest(Upload("travel.md", TRAVEL, place=f"{other}:closed", visibility="private"))
    await office.ingest("leave.md", leave_policy())
    assert await is_told(office, office.bob, office.general) is shared
    assert "$0.62" not in (await office.ask_directly(office.bob, MILEAGE)).text
    assert "3 days" in (await office.ask_directly(office.bob, BEREAVEMENT)).text


@pytest.mark.slack_only
@pytest.mark.parametrize("failing", ["person", "place", "members"])
async def test_if_the_audience_cannot_be_established_nothing_is_used(office, impatient, failing):
    await office.ingest("travel.md", TRAVEL)
    await office.upload(office.ann, office.board, "bonuses.md", BONUSES)
    office.driver.fail(failing, times=100)
    await office.driver.command(office.ann, office.general, MILEAGE)
    reply = await office.one()
    assert reply.text.startswith("I couldn't check who may see what here")
    assert "$0.62" not in reply.text


async def test_an_answer_is_found_again_if_its_document_was_replaced_meanwhile(office, monkeypatch):
    await office.ingest("leave.md", leave_policy(3))
    answer = office.services.engine.answer

    async def overtaken(question, view, **how):
        found = await answer(question, view, **how)
        await office.ingest("leave.md", leave_policy(5))
        return found

    monkeypatch.setattr(office.services.engine, "answer", overtaken)
    assert "5 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.slack_only
async def test_an_answer_is_found_again_if_a_document_goes_while_it_is_being_read(office, monkeypatch, caplog):
    await office.ingest("leave.md", leave_policy())
    doomed, answer = [(await office.ingest("travel.md", TRAVEL)).version], office.services.engine.answer

    async def undermined(question, view, **how):
        if doomed:
            await office.services.library.remove(doomed[0].document_id)
            await view.content(doomed.pop().id)
        return await answer(question, view, **how)

    monkeypatch.setattr(office.services.engine, "answer", undermined)
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    assert "failed on attempt" not in caplog.text


@pytest.mark.slack_only
async def test_questions_that_wait_together_share_a_look_up_of_their_channel(office, monkeypatch):
    surface, asked = office.conversation.desk.surfaces["slack"], []
    place = surface.place

    async def counting(address):
        asked.append(address.place)
        return await place(address)

    monkeypatch.setattr(surface, "place", counting)
    monkeypatch.setitem(worker.PACES, "questions", worker.Pace(concurrency=1, patience=15))
    for _ in range(3):
        await office.driver.say(office.bob, office.general, "help")
    assert len(await office.settle()) == 3
    assert asked == [office.general]
    await office.ask(office.bob, office.general, "help")
    assert asked == [office.general] * 2
