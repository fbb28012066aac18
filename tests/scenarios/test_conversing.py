"""Help channels, pointing, quick messages, small talk, profiles and other languages."""

import asyncio

import pytest
from sqlalchemy import select

from bot.conversation.questions import joining
from bot.conversation.store.schema import turns
from rag.answers import Answer, Choice, Citation, Profile
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, MILEAGE, SECRET, TRAVEL, UNANSWERABLE, leave_policy


def listen(office, monkeypatch, answer=None):
    """The questions that reach the engine. `answer` may stand in for it, given the question and the view."""
    heard, real = [], office.services.engine.answer

    async def listening(question, view, **how):
        heard.append(question)
        return (answer and answer(question, view)) or await real(question, view, **how)

    monkeypatch.setattr(office.services.engine, "answer", listening)
    return heard


@pytest.mark.settings(help_channels=["hr"])
async def test_in_a_help_channel_it_speaks_unasked_only_when_it_is_sure(office):
    await office.ingest("leave.md", leave_policy())
    reply = await office.ask(office.bob, office.hr, BEREAVEMENT, mention=False)
    assert "3 days" in reply.text and reply.thread == office.last.thread
    for text in (UNANSWERABLE, "Lunch is in the kitchen", "how is everyone?"):
        assert await office.say(office.ann, office.hr, text, mention=False) == []
    assert await office.say(office.ann, office.hr, BEREAVEMENT, mention=False, mentioning=office.olive) == []
    assert await office.say(office.ann, office.general, BEREAVEMENT, mention=False) == []
    async with office.services.database.read() as connection:
        assert list(await connection.scalars(select(turns.c.question))) == [BEREAVEMENT]


async def test_pointing_at_a_colleagues_question_answers_it_for_the_one_who_points(office):
    await office.ingest("leave.md", leave_policy())
    await office.say(office.ann, office.general, BEREAVEMENT, mention=False)
    thread = office.last.thread
    await office.say(office.olive, office.general, "no idea, sorry", thread=thread, mention=False)
    assert "3 days" not in (await office.ask(office.gus, office.general, "^", thread=thread)).text
    reply = await office.ask(office.bob, office.general, "^", thread=thread)
    assert "3 days" in reply.text and reply.thread == thread
    assert "can't see a question above" in (await office.ask(office.bob, office.hr, "^")).text


@pytest.mark.slack_only
async def test_pointing_works_outside_a_thread_too(office):
    await office.ingest("travel.md", TRAVEL)
    await office.say(office.ann, office.general, MILEAGE, mention=False)
    assert "$0.62" in (await office.ask(office.bob, office.general, ":point_up:")).text


async def test_two_quick_messages_are_one_question_but_two_questions_are_two(office, monkeypatch):
    await office.ingest("leave.md", leave_policy())
    heard, direct = listen(office, monkeypatch), office.driver.direct(office.bob)
    await office.driver.say(office.bob, direct, "How many days")
    assert "3 days" in (await office.ask(office.bob, direct, "of bereavement leave do I get?")).text
    await office.driver.say(office.bob, office.general, "How many days of leave do I get")
    await office.driver.say(office.ann, office.general, "for a wedding", mention=False)
    await office.ask(office.bob, office.general, "for bereavement?", mention=False)
    assert [each.text for each in heard] == [BEREAVEMENT, "How many days of leave do I get for bereavement?"]
    await office.driver.say(office.bob, direct, BEREAVEMENT)
    assert len(await office.say(office.bob, direct, MILEAGE)) == 2


async def test_an_unfinished_message_waits_for_the_rest(office, monkeypatch):
    monkeypatch.setattr(joining, "PAUSE_SECONDS", (3600, 3600))
    direct, desk = office.driver.direct(office.bob), office.conversation.desk
    await office.driver.say(office.bob, direct, "quick one about bereavement leave")
    (job,) = await desk.services.jobs.claim("questions", 1)
    with pytest.raises(joining.Later):
        await joining.gather(desk, job, joining.Message.model_validate(job.payload))
    await office.driver.say(office.bob, direct, "how many days do I get?")
    await desk.services.jobs.release(job, 0)
    async with asyncio.timeout(120):
        await office.one()


async def test_small_talk_is_not_searched_and_a_complaint_is_a_vote(office, monkeypatch):
    await office.ingest("leave.md", leave_policy())
    await office.ask_directly(office.bob, BEREAVEMENT)
    heard = listen(office, monkeypatch)
    assert (await office.ask_directly(office.bob, "thanks, that was really helpful!")).text == "Any time."
    assert (await office.ask_directly(office.bob, "hey, how are you today?")).text.startswith("Hello!")
    why = await office.ask_directly(office.bob, "no that's wrong")
    assert await office.press(office.bob, why, "Out of date") == []
    assert office.now(why).buttons == ["Ask a person"]
    assert heard == []
    assert f"{BEREAVEMENT}\nAsked 1 time; out of date (1)" in (await office.home(office.olive)).text


async def test_asking_for_a_human_offers_one(office):
    await office.ask_directly(office.bob, UNANSWERABLE)
    form = await office.ask_directly(office.bob, "can I talk to a human")
    assert UNANSWERABLE in form.text
    assert (
        "Type your question" in (await office.press(office.bob, form, "Send it", typed={"Your question": ""}))[0].text
    )
    (notice,) = await office.press(office.bob, form, "Send it", typed={"Your question": "Are ferrets allowed?"})
    assert notice.place == office.owners and "Bob" in notice.text and "ferrets" in notice.text
    passed_on, _ = await office.say(office.olive, office.owners, "No.", thread=notice.id, mention=False)
    assert passed_on.place == office.driver.direct(office.bob)


async def test_whats_new_lists_the_changes_that_the_asker_may_see(office):
    assert "No document" in (await office.ask_directly(office.bob, "what's new?")).text
    for days in (3, 5):
        await office.ingest("leave.md", leave_policy(days))
    await office.ask_directly(office.ann, "", files={"bonuses.md": BONUSES})
    news = await office.ask_directly(office.bob, "what's new?")
    assert "leave.md was updated" in news.text and "3 days → 5 days" in news.text and "bonuses" not in news.text


async def test_a_profile_is_told_seen_edited_and_cleared_in_private(office, monkeypatch):
    await office.ingest("leave.md", leave_policy())
    noted = await office.ask(office.bob, office.general, "I'm a contractor in the Dublin office")
    assert office.is_private(noted, office.bob) and "Office: Dublin" in noted.text
    assert "Kind of employment: contractor" in (await office.home(office.bob)).text
    assert "Dublin" not in (await office.home(office.olive)).text
    await office.press_at_home(office.bob, "Edit my details")
    assert "Country: Ireland" in (await office.press_at_home(office.bob, "Save", typed={"Country": "Ireland"})).text

    heard, shared = (
        listen(office, monkeypatch),
        office.driver.add_place("partners", "public", [office.bob], shared=True),
    )
    await office.ask_directly(office.bob, BEREAVEMENT)
    await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.ask(office.ann, office.general, BEREAVEMENT)
    assert office.is_private(await office.ask(office.bob, shared, BEREAVEMENT), office.bob)
    assert "Dublin" not in (await office.press_at_home(office.bob, "Clear")).text
    await office.ask_directly(office.bob, BEREAVEMENT)
    everything = ["Dublin", "Ireland", "contractor"]
    assert [each.profile.facts for each in heard] == [everything, everything[:2], [], everything, []]


async def test_a_fact_that_matters_is_asked_once_and_employment_is_used_only_in_private(office, monkeypatch):
    def by_employment(question, view):
        kind = question.profile.employment or next((each for each in ("Staff", "Intern") if each in question.text), "")
        choices = [
            Choice(label=each, question=f"Leave for {each}?", about="employment") for each in ("Staff", "Intern")
        ]
        return (
            Answer(status="answered", text=f"{kind}: 9 days.", confidence=1)
            if kind
            else Answer(status="clarify", text="Which?", choices=choices)
        )

    listen(office, monkeypatch, by_employment)
    asked_back = await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.press(office.ann, asked_back, "Staff")
    (chosen,) = await office.press(office.bob, asked_back, "Intern")
    assert "I will remember" in chosen.text
    assert await office.conversation.desk.profiles.get(f"{office.driver.platform}:{office.ann}") == Profile()
    again = await office.ask(office.bob, office.general, BEREAVEMENT)
    assert again.text.startswith("Intern: 9 days") and office.is_private(again, office.bob)
    await office.ask_directly(office.bob, "forget my profile")
    assert (await office.ask_directly(office.bob, BEREAVEMENT)).buttons == ["Staff", "Intern"]


async def test_without_a_model_another_language_is_told_so(office):
    await office.ingest("leave.md", leave_policy())
    reply = await office.ask_directly(office.bob, "¿Cuántos días de permiso tengo por duelo?")
    assert reply.text.startswith("I can only read questions in English")


async def test_the_closest_passages_are_labelled_and_go_with_their_document(office, monkeypatch):
    def unsure(question, view):
        (version,) = view.versions.values()
        quote = "See the form (https://hr.example.com/bonus) for $41,500."
        near = Citation(document=version.name, version_id=version.id, section="Retention bonus", quote=quote)
        return Answer(status="not_found", text="I am not sure; these come closest.", related=[near])

    receipt = await office.ingest("bonuses.md", BONUSES)
    listen(office, monkeypatch, unsure)
    reply = await office.ask(office.bob, office.general, UNANSWERABLE)
    assert reply.text.index(SECRET) < reply.text.index("bonuses.md") < reply.text.index("Retention bonus")
    assert reply.links == ["https://hr.example.com/bonus"]
    shared = office.driver.add_place("partners", "public", [office.bob], shared=True)
    assert office.is_private(await office.ask(office.bob, shared, UNANSWERABLE), office.bob)
    await office.services.library.remove(receipt.version.document_id)
    async with office.services.database.read() as connection:
        assert list(await connection.scalars(select(turns.c.id))) == []


@pytest.mark.slack_only
async def test_earlier_turns_go_to_the_engine_only_while_their_sources_may_be_seen(office, monkeypatch):
    await office.ingest("leave.md", leave_policy(3))
    await office.upload(office.olive, office.board, "bonuses.md", BONUSES)
    heard = listen(office, monkeypatch)
    for text in (BEREAVEMENT, BONUS, MILEAGE):
        await office.ask_directly(office.ann, text)
    leave, bonus = heard[-1].earlier
    assert (leave.question, "3 days" in leave.answer, SECRET in bonus.answer) == (BEREAVEMENT, True, True)
    await office.driver.leave(office.ann, office.board)
    await office.conversation.desk.ledger.switch_corrections(False)
    await office.ingest("leave.md", leave_policy(5))
    await office.ask_directly(office.ann, UNANSWERABLE)
    assert (heard[-1].earlier[0].question, heard[-1].earlier[0].answer) == (BEREAVEMENT, "")
    assert SECRET not in heard[-1].model_dump_json() and BONUS not in heard[-1].model_dump_json()
