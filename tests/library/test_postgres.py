"""PostgreSQL as companies have it: behind a pooler, over TLS, and with a role that may not do everything."""

import asyncio
import shutil
from uuid import uuid4

import pytest
import trustme
from sqlalchemy import text

from bot.catalog.backup import back_up
from rag.errors import PolicybotError, Unavailable
from tests.support.servers import UNPRIVILEGED, Postgres, running
from tests.support.uploads import found, upload


class SecurePostgres(Postgres):
    def __init__(self, folder, authority):
        super().__init__(folder)
        pem = folder / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        pem.chmod(0o600)
        if UNPRIVILEGED:
            shutil.chown(pem, UNPRIVILEGED["user"])
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"ssl = on\nssl_cert_file = '{pem}'\nssl_key_file = '{pem}'\n")


async def test_processes_start_and_work_side_by_side_behind_a_transaction_pooler(start, pgbouncer, tmp_path):
    first = await start(database_url=pgbouncer.url)
    await upload(first, 20)
    second = await start(database_url=f"{pgbouncer.url}?pgbouncer=true")
    await upload(second, 25)

    assert all("25 days" in each for each in await asyncio.gather(*(found(both) for both in (first, second) * 4)))
    assert await first.jobs.add("a", "questions", "message", {"text": "x"})
    assert [job.payload for job in await second.jobs.claim("questions", 1)] == [{"text": "x"}]
    assert await back_up(second.database, tmp_path / "backup") == 1
    async with first.database.read() as connection:
        assert await connection.scalar(text("SELECT count(*) FROM pg_prepared_statements")) == 0


async def test_a_hosting_services_url_works_and_its_certificate_is_checked(start, monkeypatch, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    with running(SecurePostgres, authority) as postgres:
        url = f"{postgres.new_database()}&connect_timeout=60&keepalives=1&channel_binding=require"
        unchecked = await start(database_url=url)
        async with unchecked.database.read() as connection:
            assert await connection.scalar(text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
        assert "channel binding" in (await unchecked.checks())[0].remedy

        with pytest.raises(Unavailable, match="certificate verify failed"):
            await start(database_url=f"{url}&sslrootcert=system")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
        assert not (await (await start(database_url=f"{url}&sslrootcert=system")).checks())[0].remedy
        with pytest.raises(Unavailable, match="not valid for 'localhost'"):
            await start(database_url=f"{url}&sslrootcert=system".replace("127.0.0.1", "localhost"))


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("colour=red", 'parameter "colour"'),
        ("sslmode=always", "sslmode"),
        ("connect_timeout=soon", "whole number"),
        ("sslmode=verify-full&sslrootcert=missing.pem", "No such file"),
        ("channel_binding=require", "SSL"),
    ],
)
async def test_a_bad_parameter_is_named_in_one_line(start, postgres, parameter, cause):
    with pytest.raises(PolicybotError, match=cause) as error:
        await start(database_url=f"{postgres.new_database()}&{parameter}")
    assert "DATABASE_URL" in str(error.value) and "\n" not in str(error.value)


async def test_a_role_without_rights_is_told_so_in_one_line(start, postgres):
    role, url = f"role_{uuid4().hex}", postgres.new_database()
    schema, own_url = url.rpartition("=")[2], url.replace("policybot@", f"{role}@")

    async def refusal():
        with pytest.raises(Unavailable, match=r"lacks a right.*DATABASE_URL") as error:
            await start(database_url=own_url)
        assert "\n" not in str(error.value)
        return str(error.value)

    postgres.sql(f"CREATE ROLE {role} LOGIN")
    assert "no schema" in await refusal()
    postgres.sql(f"GRANT USAGE ON SCHEMA {schema} TO {role}")
    assert "permission denied for schema" in await refusal()
    await start(database_url=url)
    assert "permission denied for table" in await refusal()

    postgres.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}")
    services = await start(database_url=own_url)
    for call in (upload(services, 20), services.library.check()):
        with pytest.raises(Unavailable, match="lacks a right"):
            await call
    postgres.sql(f"GRANT ALL ON ALL TABLES IN SCHEMA {schema} TO {role}")
    await services.library.check()
