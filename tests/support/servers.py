"""Real Redis, PostgreSQL and PgBouncer on free loopback ports. Each can be stopped and started again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

START_SECONDS = 60
# PostgreSQL refuses to run as root.
UNPRIVILEGED = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    found = found or next(iter(sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))[::-1]), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return str(found)


class Server:
    stop_signal = signal.SIGKILL

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.process = None

    def start(self):
        if self.process is not None:
            return
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = self.spawn(stdout=output, stderr=output, cwd=self.folder)
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        """Abruptly, as in a crash."""
        if self.process is not None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def spawn(self, **how):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return subprocess.Popen([program("redis-server"), *options], **how)


class RedisNode(Redis):
    """One node of a cluster."""

    def spawn(self, **how):
        self.bus_port = free_port()
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        cluster = ["--cluster-enabled", "yes", "--cluster-port", str(self.bus_port)]
        return subprocess.Popen([program("redis-server"), *options, *cluster], **how)

    def command(self, *words):
        command = [program("redis-cli"), "-p", str(self.port), *map(str, words)]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout


class Postgres(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self, folder):
        super().__init__(folder)
        self.bin = Path(program("initdb")).resolve().parent
        if UNPRIVILEGED:
            shutil.chown(folder, UNPRIVILEGED["user"])
        self.run("initdb", "-D", "data", "-U", "policybot", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def run(self, name, *arguments, check=True):
        command = [self.bin / name, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=check, **UNPRIVILEGED)

    def spawn(self, **how):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-c", "shared_buffers=16MB"]
        return subprocess.Popen([self.bin / "postgres", *options], **how, **UNPRIVILEGED)

    @property
    def address(self):
        return ["-h", "127.0.0.1", "-p", str(self.port), "-U", "policybot"]

    def is_ready(self):
        return self.run("pg_isready", *self.address, "-d", "postgres", check=False).returncode == 0

    def sql(self, statement):
        self.run("psql", *self.address, "-X", "-d", "postgres", "-c", statement)

    def new_database(self):
        """The URL of an empty schema, which is much quicker to make than a database."""
        name = f"test_{uuid4().hex}"
        self.sql(f"CREATE SCHEMA {name}")
        return f"postgresql://policybot@127.0.0.1:{self.port}/postgres?search_path={name}"


class PgBouncer(Server):
    """Pools by the transaction, over two connections that it hands out in turn."""

    def __init__(self, folder, postgres):
        super().__init__(folder)
        role = f"pooled_{uuid4().hex}"
        postgres.sql(f"CREATE ROLE {role} LOGIN; CREATE SCHEMA AUTHORIZATION {role}")
        self.url = f"postgresql://{role}@127.0.0.1:{self.port}/postgres"
        settings = {"listen_addr": "127.0.0.1", "listen_port": self.port, "unix_socket_dir": "", "auth_type": "any"}
        settings |= {"pool_mode": "transaction", "default_pool_size": 2, "server_round_robin": 1}
        lines = ["[databases]", f"postgres = host=127.0.0.1 port={postgres.port} user={role}", "[pgbouncer]"]
        (folder / "pgbouncer.ini").write_text("\n".join([*lines, *(f"{k} = {v}" for k, v in settings.items()), ""]))
        if UNPRIVILEGED:
            shutil.chown(folder, UNPRIVILEGED["user"])

    def spawn(self, **how):
        return subprocess.Popen([program("pgbouncer"), "pgbouncer.ini"], **how, **UNPRIVILEGED)


@contextmanager
def running(kind, *arguments):
    # Not under pytest's own folder, which another user may not enter.
    with tempfile.TemporaryDirectory(prefix="policybot-") as folder:
        server = kind(Path(folder), *arguments)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture
def redis():
    with running(Redis) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_cluster():
    with running(Postgres) as server:
        yield server


@pytest.fixture
def postgres(postgres_cluster):
    """Running, even if the last test stopped it."""
    postgres_cluster.start()
    return postgres_cluster


@pytest.fixture
def redis_cluster():
    with running(RedisNode) as one, running(RedisNode) as other:
        one.command("CLUSTER", "ADDSLOTSRANGE", 0, 8191)
        other.command("CLUSTER", "ADDSLOTSRANGE", 8192, 16383)
        one.command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
        while not all("cluster_state:ok" in node.command("CLUSTER", "INFO") for node in (one, other)):
            time.sleep(0.1)
        yield one, other


@pytest.fixture
def pgbouncer(postgres):
    with running(PgBouncer, postgres) as server:
        yield server
