"""A file comes in, and gets one receipt."""

import asyncio
from dataclasses import replace

import pytest

from bot.conversation.documents.removals import reconcile
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, MILEAGE, SECRET, TRAVEL, example, leave_policy


async def test_a_file_gets_one_receipt_however_often_it_is_delivered(office):
    receipt = await office.ask_directly(office.ann, "Here is the calendar", files=example("holiday-calendar-2026.pdf"))
    assert receipt.text.startswith("Added holiday-calendar-2026.pdf (1 page, 2 tables).")
    await office.driver.deliver_again()
    assert await office.settle() == []
    again = await office.ask_directly(office.ann, "", files=example("holiday-calendar-2026.pdf"))
    assert "nothing has changed" in again.text


@pytest.mark.slack_only
async def test_a_channels_file_is_confirmed_in_its_thread_and_cited_with_its_link(office):
    receipts = await office.say(
        office.ann, office.hr, "", files={"leave.md": leave_policy(), "travel.md": TRAVEL}, mention=False
    )
    assert sorted(receipt.text.splitlines()[0] for receipt in receipts) == ["Added leave.md.", "Added travel.md."]
    assert {receipt.thread for receipt in receipts} == {office.last.thread}
    file_id, under_it = office.last.files["travel.md"], {"thread": office.last.thread, "mention": False}
    assert await office.say(office.bob, office.hr, "Is the meeting still at noon?", **under_it) == []
    reply = await office.ask(office.bob, office.hr, MILEAGE, **under_it)
    assert any(file_id in link for link in reply.links)

    await office.driver.share_bare(office.ann, office.hr, "bonuses.md", BONUSES)
    receipt = await office.one()
    assert "Added bonuses.md" in receipt.text
    assert receipt.thread is not None


async def test_a_question_sent_with_a_file_waits_for_it_and_other_questions_do_not(office, monkeypatch):
    await office.ingest("leave.md", leave_policy())
    read, release = office.services.pipeline.read, asyncio.Event()

    async def slow_read(*arguments):
        await release.wait()
        return await read(*arguments)

    monkeypatch.setattr(office.services.pipeline, "read", slow_read)
    place = office.driver.direct(office.ann)
    await office.driver.say(office.ann, place, MILEAGE, files={"travel.md": TRAVEL})
    await office.driver.say(office.ann, place, "Is there a dress code?")
    working = asyncio.create_task(office.settle())
    async with asyncio.timeout(60):
        while not office.driver.seen:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    release.set()
    meanwhile, receipt, answer = await working
    assert "still reading a file" in meanwhile.text
    assert "Added travel.md" in receipt.text
    assert "$0.62" in answer.text


async def test_a_refused_file_is_named_with_the_cause_and_replaces_nothing(office):
    await office.ask_directly(office.ann, "", files={"leave.md": leave_policy()})
    place = office.driver.direct(office.ann)
    refusal, answer = await office.say(office.ann, place, BEREAVEMENT, files={"leave.md": b" \n"})
    assert refusal.text.startswith("I couldn't add leave.md. ")
    assert "3 days" in answer.text
    assert "does not use leave.md" in answer.text


@pytest.mark.slack_only
@pytest.mark.settings(max_bytes=2000)
async def test_a_file_that_came_as_a_bare_id_is_refused_by_its_name(office):
    await office.driver.share_bare(office.ann, office.hr, "handbook.md", b"x" * 3000)
    assert (await office.one()).text.startswith("I couldn't add handbook.md. It is over the limit")
    assert "handbook.md" in (await office.home(office.olive)).text


async def test_a_new_version_says_what_changed_and_the_old_one_is_used_no_more(office):
    await office.ask_directly(office.ann, "", files={"leave.md": leave_policy(3)})
    assert "3 days" in (await office.ask_directly(office.ann, BEREAVEMENT)).text
    place = office.driver.direct(office.ann)
    receipt, _correction = await office.say(office.ann, place, "Can you add this?", files={"leave.md": leave_policy(5)})
    assert "Bereavement leave: 3 days → 5 days" in receipt.text
    answer = await office.ask_directly(office.ann, BEREAVEMENT)
    assert "5 days" in answer.text
    assert "3 days" not in answer.text


@pytest.mark.slack_only
async def test_only_its_uploader_or_an_owner_replaces_a_document_and_a_guest_adds_none(office):
    await office.upload(office.ann, office.general, "leave.md", leave_policy(3))
    assert (
        "only they or an owner" in (await office.upload(office.bob, office.general, "leave.md", leave_policy(9))).text
    )
    assert "Only full members" in (await office.upload(office.gus, office.general, "travel.md", TRAVEL)).text
    assert "3 days → 5 days" in (await office.upload(office.olive, office.general, "leave.md", leave_policy(5))).text
    assert "Added leave.md" in (await office.upload(office.bob, office.hr, "leave.md", leave_policy(5))).text
    assert "$0.62" not in (await office.ask(office.bob, office.general, MILEAGE)).text


@pytest.mark.slack_only
@pytest.mark.settings(approvals=True)
async def test_others_uploads_wait_for_an_owner(office):
    notice, receipt = await office.say(office.ann, office.hr, "", files={"leave.md": leave_policy(3)}, mention=False)
    assert notice.place == office.owners
    assert "waiting for an owner's approval" in receipt.text
    assert "3 days" not in (await office.ask(office.ann, office.hr, BEREAVEMENT)).text
    (denial,) = await office.press(office.ann, receipt, "Approve")
    assert (denial.only_for, denial.text) == (office.ann, "Only an owner of the library can approve an upload.")

    (news,) = await office.press(office.olive, notice, "Approve")
    assert (news.place, news.thread) == (office.hr, receipt.thread)
    assert "Olive approved leave.md" in news.text
    assert office.now(notice).buttons == []
    assert "no longer waiting" in (await office.press(office.olive, receipt, "Reject"))[0].text

    _, second = await office.say(office.ann, office.hr, "", files={"leave.md": leave_policy(9)}, mention=False)
    assert await office.press(office.olive, second, "Reject") == []
    assert "rejected" in office.now(second).text
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text

    assert (await office.upload(office.ann, office.board, "bonuses.md", BONUSES)).place == office.board
    assert "Added" in (await office.upload(office.olive, office.hr, "travel.md", TRAVEL)).text
    assert "Added" in (await office.ask_directly(office.bob, "", files={"travel.md": TRAVEL})).text


async def test_where_channels_give_no_files_an_owner_publishes_from_their_direct_chat(office):
    surface = office.conversation.desk.surfaces[office.driver.platform]
    surface.traits = replace(surface.traits, channel_files=False)
    assert (await office.ask_directly(office.ann, "", files={"travel.md": TRAVEL})).buttons == []
    receipt = await office.ask_directly(office.olive, "", files={"bonuses.md": BONUSES})
    assert SECRET not in (await office.ask(office.bob, office.general, BONUS)).text
    (published,) = await office.press(office.olive, receipt, "Publish to everyone")
    assert SECRET in (await office.ask(office.bob, office.general, BONUS)).text
    assert SECRET not in (await office.ask_directly(office.gus, BONUS)).text
    await office.press(office.olive, published, "Make private again")
    assert SECRET not in (await office.ask(office.bob, office.general, BONUS)).text


@pytest.mark.slack_only
async def test_a_file_that_is_unshared_or_deleted_is_used_no_more(office):
    await office.upload(office.ann, office.hr, "travel.md", TRAVEL)
    file_id = office.last.files["travel.md"]
    assert "$0.62" in (await office.ask(office.bob, office.general, MILEAGE)).text
    await office.driver.unshare_file(file_id, office.hr)
    assert "$0.62" not in (await office.ask(office.bob, office.general, MILEAGE)).text

    await office.driver.share_again(office.ann, office.hr, file_id)
    assert "Added travel.md" in (await office.one()).text
    answer = await office.ask(office.bob, office.general, MILEAGE)
    assert "$0.62" in answer.text
    await office.driver.delete_file(file_id)
    assert "$0.62" not in (await office.ask(office.bob, office.general, MILEAGE)).text
    assert "no longer have that answer" in (await office.press(office.bob, answer, "Show source"))[0].text


@pytest.mark.slack_only
async def test_a_late_delivery_does_not_bring_back_an_unshared_file(office):
    await office.upload(office.ann, office.hr, "travel.md", TRAVEL)
    await office.driver.unshare_file(office.last.files["travel.md"], office.hr)
    await office.settle()
    await office.driver.deliver_again()
    assert await office.settle() == []
    assert await office.services.library.places() == {}


@pytest.mark.slack_only
async def test_deleting_the_latest_version_revives_no_old_one_until_asked(office):
    await office.upload(office.ann, office.hr, "leave.md", leave_policy(3))
    await office.upload(office.ann, office.hr, "leave.md", leave_policy(5))
    await office.driver.delete_file(office.last.files["leave.md"])
    offer = await office.one()
    assert "days" not in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    await office.press(office.ann, offer, "Use version 1 again")
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.slack_only
async def test_a_deletion_that_was_never_announced_is_found(office):
    await office.upload(office.ann, office.hr, "leave.md", leave_policy())
    await office.upload(office.ann, office.hr, "travel.md", TRAVEL)
    await office.driver.delete_file(office.last.files["travel.md"], silently=True)
    await reconcile(office.conversation.desk)
    listing = await office.ask(office.bob, office.general, "list")
    assert [row[0] for row in listing.table[1:]] == ["leave.md"]
