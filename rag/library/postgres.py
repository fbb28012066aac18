"""A PostgreSQL URL as hosting services hand it out, turned into an engine that also works behind a pooler."""

import logging
import ssl

import certifi
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from rag.errors import PolicybotError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
STATEMENT_SECONDS = 60
# Other clients' own parameters. asyncpg would pass them to the server, which refuses what it does not know.
NOT_FOR_THE_SERVER = (
    *("channel_binding", "connect_timeout", "fallback_application_name", "gssencmode", "sslcompression", "sslsni"),
    *("keepalives", "keepalives_count", "keepalives_idle", "keepalives_interval", "tcp_user_timeout"),
    *("connection_limit", "pgbouncer", "pool_timeout"),
)
UNBOUND = (
    "DATABASE_URL asks for channel binding, which the driver lacks, so the server's identity is not checked. "
    "Add sslrootcert=system, or sslmode=verify-full with your authority's file as sslrootcert."
)


def postgres_engine(url: URL) -> AsyncEngine:
    given = _parameters(url)
    kept = {name: value for name, value in given.items() if name not in NOT_FOR_THE_SERVER}
    if given.get("channel_binding") == "require" and kept.get("sslmode", "prefer") in ("allow", "prefer"):
        kept["sslmode"] = "require"
    if given.get("sslrootcert") == "system":
        # As in libpq: anyone can get a certificate from a public authority, so the name on it must match too.
        kept |= {"sslrootcert": ssl.get_default_verify_paths().cafile or certifi.where(), "sslmode": "verify-full"}
    if is_unbound(url):
        log.warning(UNBOUND)
    # asyncpg understands libpq's parameters, such as sslmode, only in a URL that it parses itself.
    dsn = url.set(drivername="postgresql", query=kept).render_as_string(hide_password=False)
    arguments = {
        "dsn": dsn,
        "timeout": _connect_seconds(given.get("connect_timeout", "0")),
        "command_timeout": STATEMENT_SECONDS,
        # A pooler gives each transaction any of its connections, so no statement may be left on one.
        "statement_cache_size": 0,
        "prepared_statement_cache_size": 0,
        "prepared_statement_name_func": lambda: "",
    }
    return create_async_engine(
        "postgresql+asyncpg://", hide_parameters=True, pool_pre_ping=True, connect_args=arguments
    )


def is_unbound(url: URL) -> bool:
    """The URL demands proof of the server's identity, and only in a way that asyncpg cannot give."""
    given = _parameters(url)
    is_verified = given.get("sslrootcert") == "system" or given.get("sslmode", "").startswith("verify")
    return given.get("channel_binding") == "require" and not is_verified


def _parameters(url: URL) -> dict[str, str]:
    return {name: values[-1] for name, values in url.normalized_query.items()}


def _connect_seconds(text: str) -> int:
    try:
        return max(int(text), 0) or CONNECT_SECONDS
    except ValueError:
        raise PolicybotError("In DATABASE_URL, connect_timeout must be a whole number of seconds.") from None
