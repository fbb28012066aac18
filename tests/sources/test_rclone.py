"""Through the real rclone: an alias of a folder, and a WebDAV server that rclone itself runs on loopback."""

import json
import os
import subprocess
import sys

import pytest

from ingestion.sources.base import SourceError
from ingestion.sources.kinds import new_source
from tests.support.servers import Server, program, running
from tests.support.uploads import leave_policy, write_policies

PASSWORD = "swordfish-42"
# No Drive can be reached from a test. This gives what rclone's documentation says that it lists for one.
DRIVE = """\
import json, pathlib, sys
command, files = sys.argv[2], json.loads(pathlib.Path(__file__).with_name("drive.json").read_text())
if command == "listremotes":
    print("hr: drive")
elif command == "cat":
    print(next(file["Text"] for file in files if sys.argv[-1] == "hr:" + file["Path"]))
else:
    print('{"IsDir": true}' if "--stat" in sys.argv else "[\\n" + ",\\n".join(map(json.dumps, files)) + "\\n]")
"""


class WebDav(Server):
    def __init__(self, folder, served):
        super().__init__(folder)
        self.served = served

    def spawn(self, **how):
        options = ["--addr", f"127.0.0.1:{self.port}", "--dir-cache-time", "0s", "--user", "bot", "--pass", PASSWORD]
        return subprocess.Popen([program("rclone"), "serve", "webdav", self.served, *options], **how)


@pytest.fixture
def remote(monkeypatch, tmp_path):
    """Sets up the remote `hr`."""
    program("rclone")
    monkeypatch.setenv("RCLONE_CONFIG", str(tmp_path / "rclone.conf"))
    monkeypatch.setenv("RCLONE_LOW_LEVEL_RETRIES", "1")

    def set_up(**options):
        for name, value in options.items():
            monkeypatch.setenv(f"RCLONE_CONFIG_HR_{name.upper()}", str(value))

    return set_up


def obscured(password):
    return subprocess.run(["rclone", "obscure", password], capture_output=True, text=True, check=True).stdout.strip()


async def test_a_remote_is_followed_and_unchanged_files_are_not_downloaded(follow, folder, remote, tmp_path):
    remote(type="alias", remote=tmp_path)
    write_policies(folder, leave=20, **{"UK & Ireland__-sick [*] é": 5, ".trash__old": 9})
    (folder / "talk.mp4").write_bytes(b"\0" * 100)
    followed = await follow("rclone", "hr:policies/", link="https://example.sharepoint.com/sites/HR/Shared%20Documents")

    assert await followed.changes() == {"leave.md": "added", "UK & Ireland/-sick [*] é.md": "added"}
    link = (await followed.versions())["-sick [*] é.md"].link
    assert link.endswith("/Shared%20Documents/UK%20%26%20Ireland/-sick%20%5B%2A%5D%20%C3%A9.md")
    assert await followed.changes() == {} and followed.outcome.fetched == 0

    write_policies(folder, leave=25)
    assert await followed.changes() == {"leave.md": "changed"} and "25 days" in (await followed.texts())["leave.md"]
    (folder / "leave.md").unlink()
    assert await followed.changes() == {"leave.md": "removed"}

    folder.rename(tmp_path / "moved")
    assert "missing: rclone failed" in await followed.failure() and len(await followed.texts()) == 1


async def test_a_server_that_refuses_or_is_down_removes_nothing_and_shows_no_password(follow, folder, remote):
    write_policies(folder, leave=20)
    os.utime(folder / "leave.md", (1e9, 1e9))
    with running(WebDav, folder) as server:
        remote(type="webdav", url=f"http://127.0.0.1:{server.port}", user="bot", **{"pass": obscured(PASSWORD)})
        followed = await follow("rclone", "hr:")
        assert await followed.changes() == {"leave.md": "added"}
        assert await followed.changes() == {} and followed.outcome.fetched == 0

        remote(**{"pass": obscured("wrong")})
        assert "401" in await followed.failure()
    remote(url=f"http://bot:{PASSWORD}@127.0.0.1:{server.port}/?token={PASSWORD}")
    assert "connection refused" in await followed.failure() and PASSWORD not in followed.source.error
    assert list(await followed.texts()) == ["leave.md"]


async def test_a_file_or_an_unknown_remote_is_named(follow, folder, remote):
    remote(type="alias", remote=folder)
    write_policies(folder, leave=20)
    assert "is a file" in await (await follow("rclone", "hr:leave.md")).failure()
    assert "config" in await (await follow("rclone", "nowhere:policies")).failure()


async def test_without_the_program_it_says_how_to_install_it(follow, monkeypatch, tmp_path):
    followed = await follow("rclone", "hr:policies")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install rclone" in await followed.failure()


@pytest.mark.parametrize("location", [":s3,secret_access_key=swordfish:hr", "hr,token=swordfish:", "--config=x:", "hr"])
def test_a_location_holds_no_credential_and_no_option(location):
    with pytest.raises(SourceError, match="REMOTE:FOLDER") as error:
        new_source("rclone", location)
    assert "swordfish" not in str(error.value)


async def test_drives_documents_are_known_by_id_and_have_no_size_or_hash(follow, monkeypatch, tmp_path):
    (tmp_path / "rclone").write_text(f"#!{sys.executable}\n{DRIVE}")
    (tmp_path / "rclone").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    def holds(*files):
        entries = [
            {"ID": key, "Path": path, "Size": -1, "ModTime": f"2026-01-0{day}T09:00:00.123Z", "Text": text.decode()}
            for key, path, day, text in files
        ]
        (tmp_path / "drive.json").write_text(json.dumps(entries))

    holds(("A", "leave.md", 1, leave_policy(20)), ("B", "large.md", 1, b"word " * 100_000))
    followed = await follow("rclone", "hr:", max_bytes=1000)
    assert await followed.changes() == {"leave.md": "added", "large.md": "refused"}
    assert (await followed.versions())["leave.md"].link == "https://drive.google.com/open?id=A"

    holds(("A", "hr/time off.md", 2, leave_policy(25)))
    assert await followed.changes() == {"hr/time off.md": "changed"}
    holds(("C", "hr/time off.md", 3, leave_policy(30)))
    assert await followed.changes() == {"hr/time off.md": "changed"}
    assert len((await followed.document("time off.md")).history) == 3
    assert (await followed.versions())["time off.md"].link.endswith("id=C")

    holds(("C", "hr/time off.md", 3, leave_policy(30)), ("D", "hr/time off.md", 4, leave_policy(99)))
    assert await followed.changes() == {"hr/time off.md": "refused"} and "30 days" in str(await followed.texts())
