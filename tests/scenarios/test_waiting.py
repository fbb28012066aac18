"""Rate limits and pauses: nothing is lost, doubled, or posted unchecked after a wait."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.conversation import access
from bot.conversation.pacing import Pacer
from rag.library.records import OPERATOR, Upload, now
from rag.library.schema import jobs
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, SECRET, TRAVEL, leave_policy

LOOK_UPS = ("users.info", "users.conversations", "conversations.info", "conversations.members")


def just_before_posting(office, monkeypatch, event):
    """`event` happens once, between composing the next reply and posting it."""
    ledger = office.conversation.desk.ledger
    begin, events = ledger.begin_reply, [event]

    async def paused(key):
        await begin(key)
        if events:
            await events.pop()()

    monkeypatch.setattr(ledger, "begin_reply", paused)


def during_a_429(office, monkeypatch, event):
    """The next post is turned away, and `event` happens before its job comes back."""
    release, events = office.services.jobs.release, [event]

    async def waiting(job, delay, **how):
        if events and job.key in office.conversation.desk.turned_away:
            await events.pop()()
        await release(job, delay, **how)

    office.driver.throttle("send")
    monkeypatch.setattr(office.services.jobs, "release", waiting)


@pytest.mark.parametrize("what", ["send", "person"])
async def test_a_429_is_never_given_up_on(office, impatient, what):
    await office.ingest("leave.md", leave_policy())
    office.driver.throttle(what, times=8)
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.parametrize("waiting", [during_a_429, just_before_posting])
async def test_a_reply_that_waited_gives_the_new_figure_and_needs_no_correction(office, monkeypatch, waiting):
    await office.ingest("leave.md", leave_policy(3))
    waiting(office, monkeypatch, lambda: office.ingest("leave.md", leave_policy(5)))
    assert "5 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.slack_only
@pytest.mark.parametrize(
    ("change", "text"),
    [("deleted", BONUS), ("closed", BONUS), ("closed silently", BONUS), ("left", BONUS), ("closed", "list")],
)
@pytest.mark.parametrize("waiting", [during_a_429, just_before_posting])
async def test_a_reply_that_waited_shows_nothing_that_has_been_taken_away(office, monkeypatch, waiting, change, text):
    driver = office.driver
    await office.upload(office.olive, office.board if change == "left" else office.hr, "bonuses.md", BONUSES)
    file_id = office.last.files["bonuses.md"]

    async def take_away():
        if change == "deleted":
            await driver.delete_file(file_id)
        elif change == "left":
            await driver.leave(office.ann, office.board)
        else:
            await driver.make_private(office.hr, silently=change != "closed")
        if waiting is just_before_posting and change in ("closed silently", "left"):
            monkeypatch.setattr(access, "FRESH", timedelta(0))  # As after a pause.

    waiting(office, monkeypatch, take_away)
    await driver.say(office.ann, driver.direct(office.ann) if change == "left" else office.general, text)
    (reply,) = await office.settle()
    assert SECRET not in reply.text and "bonuses" not in reply.text


async def test_a_bot_that_was_paused_past_its_lease_leaves_the_reply_to_the_one_that_took_over(office, monkeypatch):
    async def taken_over():
        async with office.services.database.write() as connection:
            await connection.execute(update(jobs).values(holder=None, done=True, due_at=now()))

    just_before_posting(office, monkeypatch, taken_over)
    assert await office.say(office.bob, office.general, BEREAVEMENT) == []


@pytest.mark.slack_only
async def test_a_removal_takes_effect_before_any_call_to_slack(office):
    await office.upload(office.ann, office.hr, "bonuses.md", BONUSES)
    file_id, slack = office.last.files["bonuses.md"], office.driver.slack
    await office.upload(office.ann, office.general, "travel.md", TRAVEL)
    slack.calls.clear()
    await office.driver.delete_file(file_id)
    await office.driver.make_private(office.general)
    await office.conversation.worker("removals").run_until_idle()
    left = await office.services.library.documents(OPERATOR)
    assert [(each.name, each.visibility) for each in left] == [("travel.md", "private")] and not slack.calls


@pytest.mark.slack_only
async def test_a_question_takes_three_look_ups_however_many_channels_hold_documents(office):
    slack = office.driver.slack
    for number in range(12):
        kind = ("public", "private")[number % 2]
        place = office.driver.add_place(f"team{number}", kind, [office.ann] if number % 4 == 1 else [office.bob])
        data = BONUSES if number == 5 else f"# Team {number}\n\nThe team budget is ${number}00.\n".encode()
        await office.services.pipeline.ingest(Upload(f"{number}.md", data, place=f"slack:{place}", visibility=kind))
    for place in (office.driver.direct(office.ann), office.general):
        for text in (BONUS, "help", "What is the team budget?"):
            slack.calls.clear()
            reply = await office.ask(office.ann, place, text)
            assert sum(method in LOOK_UPS for method, _ in slack.calls) <= 3, slack.calls
            if text == BONUS:
                assert (SECRET in reply.text) is (place != office.general)


@pytest.mark.slack_only
async def test_a_queue_in_one_channel_holds_up_no_other_place(office):
    slack, stop = office.driver.slack, asyncio.Event()
    office.conversation.desk.outbox._pacers["slack"] = Pacer([(1, 3600)])
    for _ in range(12):
        await office.driver.say(office.ann, office.general, "help")
    await office.driver.say(office.bob, office.driver.direct(office.bob), "help")
    working = asyncio.create_task(office.conversation.worker("questions").run(stop))
    await slack.until(lambda: len(slack.posts) == 2 and len(slack.reactions) == 11)
    stop.set()
    await working
    assert {post.channel for post in slack.posts} == {office.general, office.driver.direct(office.bob)}


@pytest.mark.slack_only
async def test_the_eyes_go_and_a_buttons_outcome_shows_after_a_429(office):
    slack = office.driver.slack
    await office.upload(office.ann, office.hr, "travel.md", TRAVEL)
    slack.fail("reactions.remove", "ratelimited", 3)
    confirmation = await office.ask(office.ann, office.hr, "remove travel.md")
    assert not slack.reactions
    slack.fail("chat.update", "ratelimited", 2)
    assert await office.press(office.ann, confirmation, "Remove") == []
    assert "Ann removed travel.md" in office.now(confirmation).text
