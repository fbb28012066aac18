"""Owners' own answers, the glossary, and how they learn what to mend."""

import asyncio
from copy import copy
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update
from typer import Typer
from typer.testing import CliRunner

from bot.cli import faq
from bot.conversation.housekeeping import keep_diary
from bot.conversation.owners.answers import for_everyone
from bot.conversation.owners.at_the_terminal import owners_answer
from bot.conversation.store.schema import turns
from rag.library.records import MEMBER, now
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, UNANSWERABLE, leave_policy
from tests.scenarios.test_conversing import listen

DOUBTFUL = "can i bring my dog to the office"
MATERNITY = {"Question": "mat leave how long", "Answer": "26 weeks, on full pay."}


async def write(office, label, typed):
    await office.home(office.olive)
    form = copy(await office.press_at_home(office.olive, label))
    return form, await office.press_at_home(office.olive, "Save", typed=typed)


async def test_an_owner_writes_edits_and_withdraws_an_answer_that_serves_paraphrases_only(office):
    await office.ingest("leave.md", leave_policy())
    _, incomplete = await write(office, "Write an answer", MATERNITY | {"Answer": ""})
    assert "give both" in incomplete.text and "mat leave how long" in incomplete.text
    assert "26 weeks" in (await office.press_at_home(office.olive, "Save", typed=MATERNITY)).text

    reply = await office.ask(office.bob, office.general, "How long is maternity leave?")
    assert (
        reply.text.startswith("26 weeks") and "Verified by Olive" in reply.text and "“mat leave how long”" in reply.text
    )
    assert "26 weeks" not in (await office.press(office.bob, reply, "Not my question"))[0].text
    for other in ("How long is paternity leave?", "How long is maternity leave for contractors?"):
        assert "26 weeks" not in (await office.ask(office.bob, office.general, other)).text
    assert "26 weeks" not in (await office.ask(office.gus, office.general, MATERNITY["Question"])).text

    form, _ = await write(office, "Edit", {"Answer": "30 weeks."})
    assert "26 weeks" in form.text
    assert (await office.ask_directly(office.bob, "how long is mat leave")).text.startswith("30 weeks")
    await office.press_at_home(office.olive, "Withdraw")
    assert "30 weeks" not in (await office.ask_directly(office.ann, "how long is mat leave")).text


async def test_in_doubt_an_owners_answer_is_only_a_note_and_keeps_its_audience(office):
    # The band of doubt is narrow, and an encoder's last digits differ between processors.
    sameness = office.conversation.desk.likeness._sameness
    sameness.fit = sameness.fit.model_copy(update={"sure": 99.0})
    saved = for_everyone("1", "Are dogs allowed in the office?", "Only guide dogs.", "Olive")
    await office.conversation.desk.verified.put(saved)
    reply = await office.ask(office.bob, office.general, DOUBTFUL)
    assert "Olive answered a similar question, “Are dogs allowed in the office?”: Only guide dogs." in reply.text
    assert not reply.text.startswith("Only guide") and "Verified by" not in reply.text
    assert "guide dogs" not in (await office.ask(office.gus, office.general, DOUBTFUL)).text

    await office.conversation.desk.verified.put(
        replace(saved, published=False, visibility="private", place="slack:elsewhere")
    )
    assert "guide dogs" not in (await office.ask(office.bob, office.general, DOUBTFUL)).text


async def test_an_unanswered_question_is_grouped_by_meaning_and_answered_from_home(office):
    await office.ask(office.bob, office.general, "Are dogs allowed in the office?")
    await office.ask_directly(office.ann, "can i bring my dog to the office")
    await office.ask(office.ann, office.general, "Is there a bicycle shed?")
    home = await office.home(office.olive)
    assert "3 questions, 0% answered" in home.text and "Are dogs allowed in the office?\nAsked 2 times" in home.text
    _, home = await write(office, "Answer it", {"Answer": "Only guide dogs."})
    assert "Asked 2 times" not in home.text and "bicycle shed" in home.text
    assert "guide dogs" in (await office.ask_directly(office.bob, "can i bring my dog to the office")).text


async def test_an_answer_that_mends_a_down_voted_one_lapses_with_its_document(office):
    await office.ingest("leave.md", leave_policy(3))
    await office.press(office.bob, await office.ask(office.bob, office.general, BEREAVEMENT), "Not helpful")
    form, _ = await write(office, "Answer it", {"Answer": "3 days, and 2 more for travel."})
    assert "lapses" in form.text
    assert "for travel" in (await office.ask_directly(office.ann, BEREAVEMENT)).text
    await office.ingest("leave.md", leave_policy(5))
    assert "for travel" not in (await office.ask_directly(office.ann, BEREAVEMENT)).text


async def test_an_answer_to_a_private_channels_question_stays_there(office):
    await office.ask(office.ann, office.board, UNANSWERABLE)
    form, _ = await write(office, "Answer it", {"Answer": "Directors may."})
    assert "where it was asked" in form.text
    assert "Directors may" in (await office.ask(office.ann, office.board, UNANSWERABLE)).text
    assert "Directors may" not in (await office.ask(office.ann, office.general, UNANSWERABLE)).text
    assert "Directors may" not in (await office.ask_directly(office.bob, UNANSWERABLE)).text


@pytest.mark.slack_only
async def test_someone_who_is_an_owner_no_more_cannot_save_an_open_form(office):
    await office.home(office.olive)
    form = await office.press_at_home(office.olive, "Write an answer")
    office.driver.slack.users[office.olive]["is_admin"] = False
    assert "Only an owner" in (await office.press(office.olive, form, "Save", typed=MATERNITY))[0].text
    assert await office.conversation.desk.verified.all() == []


async def test_the_glossary_is_edited_at_home_and_reaches_the_engine_for_members(office, monkeypatch):
    _, faulty = await write(office, "Edit the glossary", {"Glossary": "OOO = out of office\nnonsense"})
    assert "“nonsense” needs" in faulty.text
    assert (
        "OOO = out of office"
        in (await office.press_at_home(office.olive, "Save", typed={"Glossary": "OOO=out of office"})).text
    )
    heard = listen(office, monkeypatch)
    for person in (office.bob, office.gus):
        await office.ask(person, office.general, UNANSWERABLE)
    assert [each.glossary for each in heard] == [[("OOO", "out of office")], []]


async def test_faq_at_the_command_line(office):
    async def policybot(*arguments):
        app = Typer()
        app.add_typer(faq.app, name="faq")
        result = await asyncio.to_thread(CliRunner().invoke, app, ["faq", *arguments])
        return result.output if result.exit_code == 0 else f"failed: {result.exception}"

    assert "The answer is empty" in await policybot("add", "When is payday?", " ")
    await policybot("add", "When is payday?", "The 24th.")
    answer_id = (await policybot("add", "when is payday", "The [b]25th[/b].")).split()[-1].strip(".")
    listing = await policybot("list")
    assert listing.startswith(answer_id) and "[b]25th" in listing and "24th" not in listing
    await policybot("edit", answer_id, "The 26th.", "--by", "Payroll")
    assert "The 26th.\nVerified by Payroll" in (await office.ask_directly(office.bob, "what day do we get paid")).text
    view = await office.services.library.view(MEMBER)
    assert (await owners_answer(office.services, "what day is payday?", view)).text == "The 26th."
    assert "no answer with the id" in await policybot("remove", "0")
    await policybot("remove", answer_id)
    assert "26th" not in (await office.ask_directly(office.ann, "When is payday?")).text


async def last_week(office):
    """The digest, had all so far been asked in the week that it covers."""
    day = (now() - timedelta(hours=9)).date()
    async with office.services.database.write() as connection:
        await connection.execute(update(turns).values(created_at=now() - timedelta(days=day.weekday() + 4)))
    await keep_diary(office.conversation.desk)
    return await office.settle()


async def test_the_weekly_digest_comes_once_and_names_no_asker_and_no_private_channels_question(office):
    await office.ingest("leave.md", leave_policy())
    await office.press(office.bob, await office.ask_directly(office.bob, BEREAVEMENT), "Helpful")
    await office.ask(office.bob, office.general, UNANSWERABLE)
    await office.ask_directly(office.olive, "can I bring a parrot to work")
    await office.ask(office.ann, office.board, "Is there a merger plan?")
    await office.ask_directly(office.ann, "", files={"bonuses.md": BONUSES})
    await office.press(office.ann, await office.ask_directly(office.ann, BONUS), "Not helpful")
    (digest,) = await last_week(office)
    assert digest.place == office.owners
    assert "5 questions, 40% answered. Votes: 1 helpful, 1 not." in digest.text
    assert f"{UNANSWERABLE} (Asked 2 times" in digest.text
    assert not [word for word in ("Bob", "Ann", office.bob, "merger", "bonus") if word in digest.text]
    assert await last_week(office) == []


@pytest.mark.slack_only
async def test_a_digest_in_a_public_channel_leaves_out_what_was_asked_in_private(office):
    office.driver.slack.channels[office.owners].type = "channel"
    await office.ask(office.bob, office.general, UNANSWERABLE)
    await office.ask(office.bob, office.hr, "Is there a strike fund?")
    await office.ask_directly(office.ann, "Is there a bicycle shed?")
    await office.driver.command(office.ann, office.general, "Is there a sauna?")
    await office.settle()
    await office.driver.make_private(office.hr, silently=True)
    (digest,) = await last_week(office)
    assert "parrot" in digest.text and not [word for word in ("strike", "bicycle", "sauna") if word in digest.text]


@pytest.mark.slack_only
@pytest.mark.settings(approvals=True, owners_channel=[])
async def test_without_a_channel_the_named_owners_get_the_digest(office):
    await office.ask(office.bob, office.general, UNANSWERABLE)
    assert [each.place for each in await last_week(office)] == [office.driver.direct(office.olive)]
