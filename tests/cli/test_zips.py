from zipfile import ZipFile

from tests.cli.test_commands import policybot  # noqa: F401 (a fixture)
from tests.support.uploads import leave_policy


def export(days):
    with ZipFile("export.zip", "w") as archive:
        archive.writestr("HR/leave.md", leave_policy(days))
        archive.writestr("HR/blank.pdf", b"")
        archive.writestr("HR/plan.md", b"# Parking (DRAFT)\n\nDRAFT\n\nParking is free.\n")


def test_each_document_in_a_zip_is_taken_or_refused_by_itself(policybot, monkeypatch):  # noqa: F811
    monkeypatch.setenv("POLICYBOT_SECOND_EMBEDDER", "none")
    export(20)
    code, out, err = policybot("ingest", "export.zip")
    assert (code, err) == (1, "export.zip: blank.pdf: It is empty.\n")
    assert "leave.md: added" in out and "warning: It is marked DRAFT" in out

    export(25)
    out = policybot("ingest", "export.zip")[1]
    assert "leave.md: replaced" in out and "plan.md: unchanged" in out

    ZipFile("empty.zip", "w").close()
    code, _, err = policybot("ingest", "empty.zip")
    assert code == 1 and err.startswith("empty.zip: ")
