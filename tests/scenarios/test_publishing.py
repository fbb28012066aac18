"""What keeps an old or conflicting document from being used, and a stale one from being trusted."""

import io
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.conversation.documents import reviews
from rag.library.records import now
from rag.library.schema import versions
from tests.scenarios.office import BEREAVEMENT, BONUSES, MILEAGE, SECRET, TRAVEL, leave_policy

JOKE = b"# Musings\n\nEmployees receive 30 days of paid bereavement leave.\n"


@pytest.mark.slack_only
@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("leave-2019.md", leave_policy(1), "looks like an older copy of leave.md"),
        ("musings.md", JOKE, "conflicts with leave.md: this says “Employees receive 30 days"),
        ("leave (1).md", leave_policy(preamble="Interns are not covered."), "looks like another copy of leave.md"),
    ],
)
async def test_a_members_older_or_conflicting_copy_waits_for_an_owner(office, name, data, reason):
    await office.ingest("leave.md", leave_policy(3))
    notice, receipt = await office.say(office.bob, office.general, "", files={name: data}, mention=False)
    assert "waiting for an owner" in receipt.text and reason in receipt.text
    assert notice.place == office.owners
    answer = await office.ask_directly(office.ann, BEREAVEMENT)
    assert "3 days" in answer.text and name not in answer.text
    again = await office.upload(office.bob, office.general, name, data)
    assert "waiting for an owner" in again.text
    await office.press(office.olive, notice, "Approve")
    assert "is now in use" in office.now(notice).text


@pytest.mark.slack_only
async def test_a_conflict_is_found_in_a_library_too_large_to_compare_whole(office):
    for topic in ("parking", "laptop", "gym", "lunch", "training", "phone", "relocation"):
        await office.ingest(f"{topic}.md", f"# {topic}\n\nThe {topic} allowance is $50 a month.\n".encode())
    await office.ingest("leave.md", leave_policy(3))
    _, receipt = await office.say(office.bob, office.general, "", files={"musings.md": JOKE}, mention=False)
    assert "conflicts with leave.md" in receipt.text
    assert (await office.upload(office.bob, office.general, "travel.md", TRAVEL)).text.startswith("Added")


@pytest.mark.slack_only
async def test_a_receipt_among_outsiders_does_not_name_what_it_conflicts_with(office):
    await office.ingest("bonuses.md", BONUSES)
    shared = office.driver.add_place("partners", "public", [office.bob], shared=True)
    _, receipt = await office.say(office.bob, shared, "", files={"x.md": BONUSES.replace(b"41,5", b"9")}, mention=False)
    assert "waiting" in receipt.text and "conflicts with a document" in receipt.text
    assert SECRET not in receipt.text and "bonuses" not in receipt.text


async def test_an_owners_upload_is_used_and_its_receipt_names_conflicts_and_what_has_run_out(office):
    await office.ingest("leave.md", leave_policy(3))
    receipt = await office.publish(office.olive, "musings.md", JOKE)
    assert receipt.text.startswith("Added") and "conflicts with leave.md" in receipt.text
    rates = TRAVEL + b"\nThis rate is valid until 31 March 2020.\n"
    assert "ran out on 31 March 2020" in (await office.publish(office.olive, "travel.md", rates)).text
    calendar = b"# Holidays 2020\n\n| Holiday | Date |\n|---|---|\n| New Year | 1 January 2020 |\n"
    assert "for 2020, which is over" in (await office.publish(office.olive, "holidays.md", calendar)).text


async def test_owners_hear_of_a_new_public_document_and_can_remove_it(office):
    await office.ask_directly(office.ann, "", files={"bonuses.md": BONUSES})
    await office.publish(office.olive, "travel.md", TRAVEL)
    (news,) = office.news
    assert news.place == office.owners and "travel.md" in news.text
    assert "Only the person who uploaded" in (await office.press(office.bob, news, "Remove"))[0].text
    await office.press(office.olive, news, "Remove")
    assert "$0.62" not in (await office.ask_directly(office.bob, MILEAGE)).text


@pytest.mark.slack_only
@pytest.mark.settings(library_channels=["hr"])
async def test_the_library_can_be_confined_to_named_channels(office):
    aside = await office.upload(office.olive, office.general, "bonuses.md", BONUSES)
    assert aside.only_for == office.olive and not office.driver.slack.downloads
    assert (await office.upload(office.ann, office.hr, "travel.md", TRAVEL)).text.startswith("Added")


async def test_a_zip_gets_one_receipt_and_its_documents_go_with_it(office):
    await office.ingest("leave.md", leave_policy(3))
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for name, data in {"travel.md": TRAVEL, "musings.md": JOKE, "blank.md": b" "}.items():
            files.writestr(name, data)
    in_channel = office.driver.platform == "slack"
    place = office.hr if in_channel else office.driver.direct(office.bob)
    *_, receipt = await office.say(office.bob, place, "", files={"export.zip": archive.getvalue()}, mention=False)
    file_ids = office.last.files
    assert "export.zip holds 3 documents" in receipt.text and "blank.md was refused" in receipt.text
    assert ("musings.md: It waits for an owner" in receipt.text) is in_channel
    assert "$0.62" in (await office.ask_directly(office.bob, MILEAGE)).text
    if in_channel:
        await office.driver.delete_file(file_ids["export.zip"])
        assert "1 document" in (await office.ask_directly(office.bob, "list")).text


async def reminders(office):
    await reviews.remind(office.conversation.desk, None)
    return await office.settle()


async def test_a_documents_owner_is_reminded_once_and_answers_say_that_it_is_overdue(office):
    await office.publish(office.olive, "travel.md", TRAVEL)
    assert "Only the person" in (await office.ask(office.bob, office.hr, "review travel.md by 1 May 2020")).text
    assert "By when?" in (await office.ask(office.olive, office.hr, "review travel.md by teatime")).text
    assert (
        "Bob now owns"
        in (await office.ask(office.olive, office.hr, "assign travel.md to @", mentioning=office.bob)).text
    )
    assert await reminders(office) == []
    await office.ask(office.bob, office.hr, "review travel.md by 1 May 2020")
    assert (
        "Owner: Bob. Due for review on 1 May 2020"
        in (await office.ask(office.ann, office.hr, "history travel.md")).text
    )
    assert "due for review on 1 May 2020" in (await office.ask(office.ann, office.hr, MILEAGE)).text
    assert "Overdue for review" in (await office.home(office.olive)).text
    (reminder,) = await reminders(office)
    assert reminder.place == office.driver.direct(office.bob)
    assert await reminders(office) == []
    await office.press(office.bob, reminder, "Still right")
    assert "review" not in (await office.ask(office.ann, office.hr, MILEAGE)).text


async def test_by_default_a_document_is_its_uploaders_for_a_year_and_an_ingested_one_the_owners(office):
    await office.publish(office.olive, "travel.md", TRAVEL)
    await office.ingest("leave.md", leave_policy())
    await office.ask_directly(office.ann, "", files={"bonuses.md": BONUSES})
    async with office.services.library.catalog.change() as connection:
        await connection.execute(update(versions).values(uploaded_at=now() - timedelta(days=370)))
    told = {each.place: each.text for each in await reminders(office)}
    assert told.keys() == {office.driver.direct(office.olive), office.owners}
    assert "travel.md" in told[office.driver.direct(office.olive)] and "leave.md" in told[office.owners]
    await office.ingest("leave.md", leave_policy(5))
    assert "review" not in (await office.ask(office.ann, office.hr, BEREAVEMENT)).text
