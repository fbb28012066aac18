"""Feedback, asking a person, verified answers and the home page."""

from datetime import UTC, datetime

import pytest

from bot.conversation.questions.feedback import REASONS
from bot.conversation.store.usage import misses
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, SECRET, TRAVEL, UNANSWERABLE, leave_policy

RULING = "Step-parents count too, so 3 days."


async def refer(office, person, answer):
    """The notice in the owners' channel."""
    (consent,) = await office.press(person, answer, "Ask a person")
    (notice,) = await office.press(person, consent, "Send it")
    return notice


async def reply_as_owner(office, notice, text=RULING):
    """What the asker gets, and the offer to save it."""
    return await office.say(office.olive, office.owners, text, thread=notice.id, mention=False)


async def test_a_question_reaches_the_owners_only_with_its_askers_consent(office):
    await office.ingest("leave.md", leave_policy())
    answer = await office.ask(office.bob, office.general, UNANSWERABLE)
    assert "Only the person who asked" in (await office.press(office.ann, answer, "Ask a person"))[0].text
    (consent,) = await office.press(office.bob, answer, "Ask a person")
    assert "with your name" in consent.text
    assert await office.press(office.bob, consent, "Cancel") == []
    assert not any(seen.place == office.owners for seen in office.driver.seen)

    notice = await refer(office, office.bob, answer)
    assert notice.place == office.owners
    assert "Bob" in notice.text
    assert UNANSWERABLE in notice.text
    assert "have sent" in (await office.press(office.bob, answer, "Ask a person"))[0].text


async def test_an_owners_reply_goes_back_and_nobody_elses(office):
    answer = await office.ask(office.bob, office.general, UNANSWERABLE)
    notice = await refer(office, office.bob, answer)
    here = {"thread": notice.id, "mention": False}
    assert await office.say(office.olive, office.owners, "do you know?", mentioning=office.ann, **here) == []
    (aside,) = await office.say(office.ann, office.owners, "Surely not", **here)
    assert aside.place == office.owners
    passed_on, _ = await reply_as_owner(office, notice, "Only on Fridays.")
    assert (passed_on.place, passed_on.thread) == (office.general, answer.thread)
    assert "Olive replied" in passed_on.text
    assert "Only on Fridays." in passed_on.text
    await office.driver.deliver_again()
    assert await office.settle() == []


async def test_a_verified_answer_shows_who_gave_it_and_lapses_with_its_source(office):
    await office.ingest("leave.md", leave_policy(3))
    answer = await office.ask(office.bob, office.general, BEREAVEMENT)
    _, offer = await reply_as_owner(office, await refer(office, office.bob, answer))
    assert "Only an owner" in (await office.press(office.ann, offer, "Save as verified answer"))[0].text
    await office.press(office.olive, offer, "Save as verified answer")

    verified = await office.ask_directly(office.ann, "how many days bereavement leave do we get")
    assert verified.text.startswith(RULING)
    assert "Verified by Olive" in verified.text
    assert RULING not in (await office.ask_directly(office.ann, "How many days of sick leave do I get?")).text
    assert RULING not in (await office.ask(office.gus, office.general, BEREAVEMENT)).text
    await office.ingest("leave.md", leave_policy(5))
    assert "Employees receive 5 days" in (await office.ask_directly(office.ann, BEREAVEMENT)).text


async def test_a_verified_answer_from_a_public_channel_reaches_those_who_are_not_in_it(office):
    answer = await office.ask(office.bob, office.general, UNANSWERABLE)
    _, offer = await reply_as_owner(office, await refer(office, office.bob, answer))
    await office.press(office.olive, offer, "Save as verified answer")
    assert RULING in (await office.ask_directly(office.driver.add_person("Cy"), UNANSWERABLE)).text


async def test_a_verified_answer_keeps_the_audience_of_its_question(office):
    answer = await office.ask(office.ann, office.board, UNANSWERABLE)
    _, offer = await reply_as_owner(office, await refer(office, office.ann, answer))
    assert offer.buttons == ["Save as verified answer"]
    await office.press(office.olive, offer, "Save as verified answer")
    assert RULING in (await office.ask(office.olive, office.board, UNANSWERABLE)).text
    assert RULING not in (await office.ask(office.ann, office.general, UNANSWERABLE)).text
    assert RULING not in (await office.ask_directly(office.bob, UNANSWERABLE)).text
    await office.press(office.olive, office.now(offer), "Withdraw")
    assert RULING not in (await office.ask(office.olive, office.board, UNANSWERABLE)).text


@pytest.mark.parametrize(("label", "for_others"), [("Save as verified answer", False), ("Save for everyone", True)])
async def test_the_answer_to_a_direct_question_stays_there_unless_saved_for_everyone(office, label, for_others):
    answer = await office.ask_directly(office.bob, UNANSWERABLE)
    passed_on, offer = await reply_as_owner(office, await refer(office, office.bob, answer))
    assert passed_on.place == office.driver.direct(office.bob)
    await office.press(office.olive, offer, label)
    assert RULING in (await office.ask_directly(office.bob, UNANSWERABLE)).text
    assert (RULING in (await office.ask(office.ann, office.general, UNANSWERABLE)).text) is for_others
    assert RULING not in (await office.ask_directly(office.gus, UNANSWERABLE)).text


@pytest.mark.slack_only
async def test_a_private_question_is_answered_privately_and_its_document_stays_so(office):
    await office.upload(office.ann, office.board, "bonuses.md", BONUSES)
    await office.driver.command(office.ann, office.general, BONUS)
    notice = await refer(office, office.ann, await office.one())
    assert SECRET not in notice.text
    passed_on, offer = await reply_as_owner(office, notice, "It is paid net.")
    assert passed_on.place == office.driver.direct(office.ann)
    await office.press(office.olive, offer, "Save for everyone")
    assert "paid net" in (await office.ask(office.olive, office.board, BONUS)).text
    assert "paid net" not in (await office.ask_directly(office.bob, BONUS)).text


@pytest.mark.slack_only
@pytest.mark.settings(approvals=True)
async def test_an_owners_home_page_shows_what_needs_them_and_no_askers_name(office):
    await office.ingest("leave.md", leave_policy())
    elsewhere = office.driver.add_place("union", "private", [office.ann, office.bob])
    await office.say(office.ann, office.hr, "", files={"travel.md": TRAVEL, "blank.md": b" "}, mention=False)
    await office.say(office.ann, elsewhere, "", files={"bonuses.md": BONUSES, "void.md": b" "}, mention=False)
    await office.ask(office.ann, elsewhere, "Is there a strike fund?")
    await office.ask(office.bob, office.general, UNANSWERABLE)
    await office.ask_directly(office.ann, UNANSWERABLE.lower())
    (thanks,) = await office.press(office.bob, await office.ask(office.bob, office.hr, BEREAVEMENT), "Not helpful")
    assert (thanks.only_for, thanks.buttons) == (office.bob, [*REASONS.values(), "Ask a person"])

    home = await office.home(office.olive)
    for shown in ("travel.md", "blank.md", f"{UNANSWERABLE}\nAsked 2 times", f"voted down\n{BEREAVEMENT}"):
        assert shown in home.text
    for hidden in ("bonuses.md", "void.md", "strike", "Ann", "Bob"):
        assert hidden not in home.text
    (news,) = await office.press(office.olive, home, "Approve")
    assert news.place == office.hr
    await office.press(office.olive, office.driver.home(office.olive), "Turn off")
    assert office.driver.home(office.olive).buttons[-1] == "Turn on"

    members = await office.home(office.bob)
    assert "leave.md" in members.text
    assert "parrot" not in members.text
    assert members.buttons == ["Edit my details"]


async def test_a_colleague_who_votes_an_answer_down_is_asked_why_in_private(office):
    await office.ingest("leave.md", leave_policy())
    (why,) = await office.press(office.ann, await office.ask(office.bob, office.hr, BEREAVEMENT), "Not helpful")
    assert office.is_private(why, office.ann) and why.buttons == list(REASONS.values())
    assert await office.press(office.ann, why, "Wrong") == []
    assert "wrong (1)" in (await office.home(office.olive)).text


async def test_a_later_vote_replaces_an_earlier_one(office):
    await office.ingest("leave.md", leave_policy())
    answer = await office.ask_directly(office.bob, BEREAVEMENT)
    for label, expected in (("Not helpful", ["down-voted"]), ("Helpful", [])):
        assert "Thanks" in (await office.press(office.bob, answer, label))[0].text
        found = await misses(office.services.database, datetime(2000, 1, 1, tzinfo=UTC))
        assert [miss.kind for miss in found] == expected
