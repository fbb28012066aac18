"""Look-alike names, coming changes, history, rolling back and removal."""

from datetime import date, timedelta

import pytest
from sqlalchemy import select

from bot.conversation.store.schema import turns
from rag.text.phrases import spelled
from tests.scenarios.office import BEREAVEMENT, MILEAGE, TRAVEL, leave_policy

NEXT_QUARTER = date.today() + timedelta(days=90)


def calendar(year):
    return f"# Holiday Calendar {year}\n\n| Holiday | Date |\n|---|---|\n| New Year | 1 January {year} |\n".encode()


async def send(office, name, data):
    return await office.ask_directly(office.ann, "", files={name: data})


async def test_a_look_alike_name_is_asked_about_and_yes_replaces(office):
    await send(office, "leave-policy.md", leave_policy(3))
    receipt = await send(office, "leave-policy-v2.md", leave_policy(5))
    assert "Does this replace leave-policy.md?" in receipt.text
    assert await office.press(office.ann, receipt, "Yes, replace it") == []
    assert "3 days → 5 days" in office.now(receipt).text
    assert office.now(receipt).buttons == []
    answer = await office.ask_directly(office.ann, BEREAVEMENT)
    assert "5 days" in answer.text
    assert "3 days" not in answer.text


async def test_no_keeps_both_and_another_years_calendar_is_not_asked_about(office):
    await send(office, "leave-policy.md", leave_policy(3))
    await office.press(office.ann, await send(office, "Leave Policy (final).md", leave_policy(5)), "No, keep both")
    await send(office, "holidays-2031.md", calendar(2031))
    assert (await send(office, "holidays-2032.md", calendar(2032))).buttons == []
    listing = await office.ask_directly(office.ann, "What documents do you have?")
    assert [row[3] for row in listing.table[1:]] == ["in use"] * 4
    assert "To keep both" in (await send(office, "holidays-2032.md", calendar(2033))).text


@pytest.mark.slack_only
async def test_a_look_alike_does_not_let_someone_replace_anothers_document(office):
    await office.upload(office.ann, office.hr, "leave.md", leave_policy(3))
    _, receipt = await office.say(office.bob, office.hr, "", files={"leave-v2.md": leave_policy(9)}, mention=False)
    await office.press(office.olive, receipt, "Approve")
    (denial,) = await office.press(office.bob, receipt, "Yes, replace it")
    assert "Only the person who uploaded leave.md" in denial.text
    assert "Yes, replace it" in office.now(receipt).buttons
    assert (await office.upload(office.olive, office.board, "leave-v3.md", leave_policy(5))).buttons == []


async def test_a_later_policy_waits_for_its_day_and_answers_mention_it(office, monkeypatch):
    await send(office, "leave.md", leave_policy(3))
    receipt = await send(office, "leave.md", leave_policy(5, preamble=f"Effective date: {spelled(NEXT_QUARTER)}"))
    assert f"It takes effect on {spelled(NEXT_QUARTER)}" in receipt.text
    answer = await office.ask_directly(office.ann, BEREAVEMENT)
    assert "Employees receive 3 days" in answer.text
    assert "5 days" in answer.text.partition(f"takes effect on {spelled(NEXT_QUARTER)}. From then:")[2]
    unchanged = await office.ask_directly(office.ann, "How many days of sick leave do I get?")
    assert "does not change this answer" in unchanged.text

    monkeypatch.setattr(office.conversation.desk.access, "today", lambda timezone=None: NEXT_QUARTER)
    answer = await office.ask_directly(office.ann, BEREAVEMENT)
    assert "Employees receive 5 days" in answer.text
    assert "takes effect" not in answer.text


async def test_history_and_rolling_back(office):
    await send(office, "leave.md", leave_policy(3))
    assert "no earlier version" in (await office.ask_directly(office.ann, "roll back leave.md")).text
    await send(office, "leave.md", leave_policy(5))
    history = await office.ask_directly(office.ann, "history of the leave policy")
    assert [(row[0], row[2], row[3]) for row in history.table[1:]] == [("2", "Ann", "in use"), ("1", "Ann", "replaced")]
    assert "3 days → 5 days" in history.text

    await office.press(office.ann, await office.ask_directly(office.ann, "roll back leave.md"), "Roll back")
    assert "3 days" in (await office.ask_directly(office.ann, BEREAVEMENT)).text
    await office.press(office.ann, await office.ask_directly(office.ann, "restore leave.md to version 2"), "Roll back")
    assert "5 days" in (await office.ask_directly(office.ann, BEREAVEMENT)).text


async def test_removal_is_confirmed_by_one_who_may_and_purges_the_stored_answers(office):
    await office.ingest("travel.md", TRAVEL)
    await office.ingest("leave.md", leave_policy())
    await office.ask(office.bob, office.general, MILEAGE)
    await office.ask(office.bob, office.general, BEREAVEMENT)
    assert "or an owner" in (await office.ask(office.bob, office.general, "remove travel.md")).text
    cancelled = await office.ask(office.olive, office.general, "remove leave.md")
    await office.press(office.olive, cancelled, "Cancel")
    confirmation = await office.ask(office.olive, office.general, "remove travel.md")
    assert "or an owner" in (await office.press(office.bob, confirmation, "Remove"))[0].text
    await office.press(office.olive, confirmation, "Remove")
    assert "Olive removed travel.md" in office.now(confirmation).text

    async with office.services.database.read() as connection:
        assert list(await connection.scalars(select(turns.c.question))) == [BEREAVEMENT]
    stored = b"".join(path.read_bytes() for path in office.services.settings.data_dir.glob("catalog.db*"))
    assert b"paid bereavement" in stored
    assert b"per mile" not in stored
    assert "$0.62" not in (await office.ask(office.bob, office.general, MILEAGE)).text


async def test_an_order_that_names_no_document_may_be_a_question(office):
    await office.ingest(
        "plan.md", b"# Health Plan\n\n## Dependants\n\nTo remove a dependant, send form H7 to Benefits."
    )
    assert "form H7" in (await office.ask_directly(office.bob, "remove a dependant from my health plan")).text
    assert "no document of that name" in (await office.ask_directly(office.bob, "remove nothing.pdf")).text
    await office.ask_directly(office.bob, "", files={"plan.md": TRAVEL})
    confirmation = await office.ask_directly(office.bob, "remove plan.md")
    await office.press(office.bob, confirmation, "Remove")
    assert (await office.ask_directly(office.bob, "list")).table[1:][0][2] == "everyone"
