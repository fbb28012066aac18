"""`policybot sources` and `policybot sync`, as an operator uses them."""

import pytest

from bot.cli.sources import Kind
from ingestion.sources.kinds import KINDS
from tests.cli.test_commands import policybot  # noqa: F401 (a fixture)
from tests.support.uploads import write_policies


@pytest.fixture
def run(policybot, monkeypatch):  # noqa: F811
    monkeypatch.setenv("POLICYBOT_SECOND_EMBEDDER", "none")

    def printed(*arguments, code=0):
        outcome, out, err = policybot(*arguments)
        assert outcome == code, out + err
        return out + err

    return printed


def test_a_source_from_adding_to_removing(run, folder, tmp_path):
    assert "no sources" in run("sync") and "no sources" in run("sources")
    write_policies(folder, leave=20, sick=5, travel=3)
    write_policies(tmp_path, leave=15)
    run("ingest", "leave.md")
    (folder / "blank.pdf").touch()
    added = run("sources", "add", "folder", "policies")
    source = added.split()[2].rstrip(":")
    assert "for all members" in added and source in run("sources", "add", "folder", folder)
    assert "never synced" in run("sources", "list")

    first = run("sync")
    assert "3 added, 1 not read; 3 documents in all" in first and "blank.pdf: not read. It is empty" in first
    assert "leave.md: warning: an uploaded one" in first
    write_policies(folder, sick=6)
    assert "1 changed" in run("sync", source, "--full") and "Nothing changed" in run("sync")
    assert "6" in run("docs", "history", "sick.md") and f"source {source}" in run("docs", "list")

    assert f"sources include {source}" in run("docs", "remove", "travel.md", "--yes")
    assert "left out: travel.md" in run("sources", "list") and "1 document again" in run("sources", "include", source)
    assert "1 added" in run("sync")

    assert "No removal" in run("sources", "confirm", source, code=1)
    for name in ("sick.md", "travel.md"):
        (folder / name).unlink()
    assert f"sources confirm {source}" in run("sync", code=1)
    listed = run("sources", "list")
    assert "last synced 20" in listed and "error: 2 of its 3" in listed and "missing: sick.md" in listed
    assert f"FAIL  source {source}" in run("doctor", code=1)
    assert "Removed 2 documents" in run("sources", "confirm", source) and f"ok    source {source}" in run("doctor")

    assert "its 1 document" in run("sources", "remove", source) and "no one source" in run("sync", source, code=1)
    assert f"source {source}" not in run("docs", "list") and (folder / "leave.md").exists()


def test_a_source_that_fails_does_not_stop_the_next(run, folder, tmp_path):
    write_policies(tmp_path, other__leave=20)
    for each in (folder, "other"):
        run("sources", "add", "folder", each)
    folder.rmdir()
    printed = run("sync", code=1)
    assert "No such file" in printed and "1 added" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["folder", "nowhere"], "is not a folder"),
        (["folder", ".", "--channel", "#hr"], "channel's id"),
        (["folder", ".", "--channel", ""], "channel's id"),
        (["folder", ".", "--link", "javascript:x"], "web address"),
        (["web", "https://a.example", "--link", "https://b.example"], "leave out --link"),
        (["confluence", "https://a.example/wiki/spaces/HR"], "POLICYBOT_CONFLUENCE_TOKEN"),
        (["notion", "0" * 32], "POLICYBOT_NOTION_TOKEN"),
    ],
)
def test_a_bad_source_is_refused_with_the_cause(run, arguments, message):
    assert message in run("sources", "add", *arguments, code=1) and "no sources" in run("sources", "list")


def test_the_command_offers_every_kind():
    assert list(Kind) == list(KINDS)
