"""Opening, migrating, losing and copying the catalog."""

import asyncio
import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text
from typer import Typer
from typer.testing import CliRunner

from bot.catalog.backup import back_up, restore
from bot.cli import stores
from bot.settings import Settings
from bot.wiring import open_database, open_services
from rag.errors import PolicybotError, Unavailable
from rag.library.records import MEMBER, OPERATOR, now
from rag.library.schema import jobs, metadata
from tests.support.servers import free_port
from tests.support.uploads import CountingEmbedder, found, upload

OPEN_ON_CUE = """
import asyncio, sys, alembic.command
from rag.library.database import Database
from bot.wiring import parse_url
from bot.catalog.migrations import migrate

async def main():
    database = Database(parse_url(sys.argv[1]))
    print(flush=True)
    sys.stdin.readline()
    await migrate(database)
    await database.close()

asyncio.run(main())
"""


def say(*arguments):
    app = Typer()
    for command in (stores.backup, stores.restore, stores.reindex):
        app.command()(command)
    result = CliRunner().invoke(app, arguments)
    return str(result.exception or result.stdout.strip())


async def test_the_migrations_build_the_schema(services):
    async with services.database.read() as connection:
        assert (
            await connection.run_sync(lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)) == []
        )


def test_processes_that_start_at_once_all_open_a_new_catalog(catalog):
    command = [sys.executable, "-c", OPEN_ON_CUE, catalog.get("database_url", "sqlite:///new.db")]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
        process.stdout.close()

    assert [process.wait() for process in processes] == [0, 0]


async def test_a_catalog_from_a_newer_release_is_left_alone(start):
    async with (await start()).database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(PolicybotError, match="newer policybot"):
        await start()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("secret", "not a URL"),
        ("mysql://ann:secret@127.0.0.1/x", "must start with postgresql://"),
        ("postgres://ann:secret@127.0.0.1:{port}/x?sslmode=disable", "cannot be used just now.*DATABASE_URL"),
    ],
)
async def test_a_bad_database_url_is_named_without_its_password(start, url, message):
    with pytest.raises(PolicybotError, match=message) as error:
        await start(database_url=url.format(port=free_port()))
    assert "secret" not in str(error.value)


async def test_a_file_in_place_of_the_data_folder_or_the_catalog_is_named(start, tmp_path):
    (tmp_path / "catalog.db").write_text("not a database " * 100)
    with pytest.raises(PolicybotError, match="POLICYBOT_DATA_DIR"):
        await start(data_dir=tmp_path / "catalog.db")
    with pytest.raises(PolicybotError, match="damaged"):
        await start(data_dir=tmp_path)


async def test_postgresql_going_down_is_unavailable_until_it_is_back(start, postgres):
    services = await start(database_url=postgres.new_database())
    await upload(services, 20)
    with pytest.raises(Unavailable):
        async with services.database.write() as connection:
            postgres.stop()
            await connection.execute(text("SELECT 1"))
    with pytest.raises(Unavailable, match="database"):
        await found(services)
    assert [check.name for check in await services.checks() if not check.ok] == ["catalog"]

    postgres.start()
    assert "20 days" in await found(services)


async def test_a_full_catalog_refuses_clearly_and_recovers(start):
    services = await start()
    await upload(services, 20)
    engine = services.database.engine

    def forbid_growth(connection, _):
        connection.cursor().execute("PRAGMA max_page_count=1")

    event.listen(engine.sync_engine, "connect", forbid_growth)
    await engine.dispose()
    with pytest.raises(Unavailable, match="disk is full"):
        await services.jobs.add("a", "questions", "message", {"text": "x" * 500_000})
    assert "20 days" in await found(services)

    event.remove(engine.sync_engine, "connect", forbid_growth)
    await engine.dispose()
    assert await services.jobs.add("a", "questions", "message", {"text": "x" * 500_000})


async def test_a_full_disk_is_not_ready(start, monkeypatch):
    services = await start()
    await services.library.check()
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)

    with pytest.raises(Unavailable, match="disk is full"):
        await services.library.check()
    assert [check.name for check in await services.checks() if not check.ok] == ["catalog", "index"]


def test_restore_replaces_a_damaged_catalog_and_keeps_it(embedder, tmp_path):
    async def saved():
        async with open_services(Settings(), embedder) as services:
            await upload(services, 20)
            await back_up(services.database, tmp_path / "saved")

    asyncio.run(saved())
    catalog = tmp_path / "data/catalog.db"
    whole = catalog.read_bytes()
    for damaged in (b"not a database " * 100, whole[:30_000], whole[:-8192] + b"\xff" * 8192):
        catalog.write_bytes(damaged)
        assert "not a policybot backup" in say("restore", str(catalog), "--replace")
        assert catalog.read_bytes() == damaged
        assert say("restore", "saved", "--replace") == "Restored 1 document."
        (kept,) = catalog.parent.glob("*damaged*")
        assert kept.read_bytes() == damaged
        kept.unlink()
    catalog.write_bytes(whole[:30_000])
    assert "restore FILE --replace" in say("restore", "saved")


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
async def test_a_backup_restores_into_either_database(services, start, embedder, postgres, tmp_path, into):
    await upload(services, 20, file_id="F1")
    await upload(services, 25, file_id="F2")
    await upload(services, 77, place="slack:BOARD", visibility="private")
    await services.jobs.add("stale", "questions", "message", {"text": "long answered by then"})
    async with services.database.write() as connection:
        await connection.execute(jobs.update().values(created_at=now() - timedelta(days=1)))
    await services.jobs.add("moved", "questions", "message", {"text": "still waiting"})
    assert await back_up(services.database, tmp_path / "backup") == 2

    counting = CountingEmbedder(embedder)
    url = postgres.new_database() if into == "postgresql" else None
    other = await start(embedder=counting, data_dir=tmp_path / "other", database_url=url)
    assert await found(other) == ""
    await other.jobs.add("own", "questions", "message", {})
    assert await restore(tmp_path / "backup", other.database, tmp_path, replace=False) == 2

    assert await other.library.documents(OPERATOR) == await services.library.documents(OPERATOR)
    assert await found(other, MEMBER, query="holiday") == "Staff get 25 days of annual leave."
    assert counting.passages == [] and await other.jobs.unfinished(["stale", "moved", "own"]) == {"moved", "own"}


def test_the_commands_never_destroy_anything_unasked(embedder, tmp_path):
    async def add(name):
        async with open_services(Settings(), embedder) as services:
            await upload(services, 20, name=name)

    async def count():
        async with open_database(Settings()) as database, database.read() as connection:
            return await connection.scalar(text("SELECT count(*) FROM documents"))

    asyncio.run(add("a.md"))
    assert say("backup", "saved") == "Backed up 1 document to saved."
    asyncio.run(add("b.md"))
    (tmp_path / "cut").write_bytes((tmp_path / "saved").read_bytes()[:20_000])
    (tmp_path / "empty").touch()

    assert "already exists" in say("backup", "saved")
    assert "cannot be written" in say("backup", "no/such/folder")
    assert "--replace" in say("restore", "saved")
    assert "No such file" in say("restore", "missing", "--replace")
    assert all("not a policybot backup" in say("restore", name, "--replace") for name in ("cut", "empty"))
    assert asyncio.run(count()) == 2
    assert say("restore", "saved", "--replace") == "Restored 1 document."
    (old_index := tmp_path / "data/index/policybot-old-0").mkdir()
    assert say("reindex") == "Indexed 1 document." and old_index.exists()
    assert say("reindex", "--prune") == "Indexed 1 document." and not old_index.exists()


def test_a_tilde_in_the_data_folder_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("POLICYBOT_DATA_DIR", "~/library")
    assert Settings().data_dir == tmp_path / "library"
