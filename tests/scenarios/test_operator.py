"""`policybot docs` and `policybot report` beside a bot, and the records of chat on PostgreSQL."""

import asyncio
import csv
import io
from datetime import timedelta

import pytest
from sqlalchemy import func, select
from typer.testing import CliRunner

from bot.cli.main import app
from bot.conversation.store import schema
from bot.conversation.store.purge import purge_old
from tests.scenarios.office import BEREAVEMENT, MILEAGE, TRAVEL, UNANSWERABLE, leave_policy, open_office

pytestmark = pytest.mark.slack_only


async def policybot(*arguments, typed=None):
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments, typed)
    return result.output if result.exit_code == 0 else f"failed: {result.exception}"


async def test_documents_are_listed_rolled_back_and_removed(office):
    assert "empty" in await policybot("docs")
    await office.ingest("leave.md", leave_policy(3))
    await office.ingest("leave.md", leave_policy(5))
    await office.upload(office.ann, office.board, "travel.md", TRAVEL)
    listing = (await policybot("docs", "list")).splitlines()
    assert [line.split()[1:4] for line in listing[1:]] == [
        ["leave.md", "local", "public"],
        ["travel.md", f"slack:{office.board}", "private"],
    ]
    assert "3 days → 5 days" in await policybot("docs", "history", "leave.md")
    assert "no approved version 7" in await policybot("docs", "roll-back", "leave.md", "--to", "7")
    assert "back at version 1" in await policybot("docs", "roll-back", "leave.md")
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text

    await office.ingest("travel.md", TRAVEL)
    assert "Give one's id" in await policybot("docs", "remove", "travel.md", "--yes")
    assert "no document called" in await policybot("docs", "remove", "nothing.md", "--yes")
    assert (await policybot("docs", "remove", "leave.md", typed="n\n")).startswith("failed")
    assert "Removed leave.md" in await policybot("docs", "remove", listing[1].split()[0], typed="y\n")
    assert "3 days" not in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    assert await policybot("docs", "corrections", "off") == "Corrections are off.\n"
    assert not await office.conversation.desk.ledger.corrections_on()


@pytest.mark.settings(approvals=True)
async def test_the_report_is_safe_in_a_spreadsheet_and_names_no_asker(office, tmp_path):
    formula = '=HYPERLINK("x", "parrot")'
    for person in (office.ann, office.bob):
        await office.ask_directly(person, formula)
    await office.say(office.ann, office.hr, "", files={"travel.md": TRAVEL, "@blank.md": b" "}, mention=False)
    text = await policybot("report")
    assert [row[:3] for row in csv.reader(io.StringIO(text))] == [
        ["kind", "text", "times"],
        ["unanswered", f"'{formula}", "2"],
        ["failed upload", "'@blank.md", "1"],
        ["waiting for approval", "travel.md", "1"],
        ["total", "questions asked", "2"],
        ["total", "answered", "0"],
        ["total", "voted helpful", "0"],
        ["total", "voted not helpful", "0"],
    ]
    assert not any(name in text for name in ("Ann", "Bob", office.ann, office.bob))

    assert "Approved" in await policybot("docs", "approve", "travel.md")
    await office.press(office.bob, await office.ask(office.bob, office.general, MILEAGE), "Not helpful")
    await policybot("report", "--out", str(tmp_path / "report.csv"))
    assert f'"down-voted","{MILEAGE}",1' in (tmp_path / "report.csv").read_text("utf-8-sig")
    assert "Cannot write" in await policybot("report", "--out", str(tmp_path))


async def test_every_record_of_chat_is_kept_and_forgotten_on_postgresql(driver, encoders, tmp_path, postgres):
    async with open_office([driver], encoders, tmp_path, database_url=postgres.new_database()) as (office,):
        await office.upload(office.ann, office.hr, "leave.md", leave_policy(3))
        answer = await office.ask(office.bob, office.general, BEREAVEMENT + "\0")
        await office.press(office.bob, answer, "Not helpful")
        _, update = await office.say(office.ann, office.hr, "", files={"leave.md": leave_policy(5)}, mention=False)
        file_id = office.last.files["leave.md"]
        (consent,) = await office.press(office.bob, update, "Ask a person")
        (notice,) = await office.press(office.bob, consent, "Send it")
        _, offer = await office.say(office.olive, office.owners, "It is five.", thread=notice.id, mention=False)
        await office.press(office.olive, offer, "Save as verified answer")
        await office.ask(office.bob, office.general, UNANSWERABLE)
        home = await office.home(office.olive)
        assert "It is five." in home.text
        assert UNANSWERABLE in home.text

        database = office.services.database
        await office.driver.unshare_file(file_id, office.hr)
        await office.settle()
        assert await counts(database, schema.verified_answers, schema.turns, schema.votes) == [0, 2, 1]
        await purge_old(database, timedelta(0))
        assert not any(await counts(database, schema.turns, schema.threads, schema.votes, schema.owner_replies))


async def counts(database, *tables):
    async with database.read() as connection:
        return [await connection.scalar(select(func.count()).select_from(table)) for table in tables]
