import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli.main import main
from bot.settings import Settings
from scripts.write_reference import pages, variables

ROOT = Path(__file__).parents[2]
LEAVE = "# Leave\n\n## Bereavement leave\n\nEmployees receive {} days of paid bereavement leave.\n"


@pytest.fixture
def policybot(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["policybot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def write_lines(path, *lines):
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    return path


def test_a_refused_file_is_named_and_the_others_go_in(policybot, tmp_path):
    folder = tmp_path / "docs" / "hr"
    folder.mkdir(parents=True)
    (folder / "empty.pdf").touch()
    (folder / ".hidden").touch()
    (folder / "leave.md").write_text(LEAVE.format(3))
    code, out, err = policybot("ingest", folder.parent, "missing.md")
    assert code == 1
    assert "leave.md: added" in out
    assert [line.split(":")[0] for line in err.splitlines()] == [str(folder / "empty.pdf"), "missing.md"]


def test_what_cannot_be_opened_is_named_and_the_others_go_in(policybot, tmp_path, monkeypatch):
    (tmp_path / "docs" / "locked").mkdir(parents=True)
    (tmp_path / "docs" / "leave.md").write_text(LEAVE.format(3))
    scandir = os.scandir

    # Permissions do not hold for root, which tests may run as.
    def guarded(path):
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    code, out, err = policybot("ingest", "x" * 300, "docs")
    assert (code, "leave.md: added" in out) == (1, True)
    assert [line.split(":")[0] for line in err.splitlines()] == [str(Path("docs/locked")), "x" * 300]


def test_a_namesake_from_another_folder_is_pointed_out(policybot, tmp_path):
    for days, folder in enumerate(("docs/north", "docs/south", "moved"), 3):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "leave.md").write_text(LEAVE.format(days))
    assert policybot("ingest", "docs")[::2] == (0, "")
    code, _, err = policybot("ingest", "moved")
    north = next(line for line in err.splitlines() if "north" in line)
    assert (code, len(err.splitlines()), "still in use" in north) == (0, 2, True)
    assert policybot(*north.partition(": policybot ")[2].split(), "--yes")[0] == 0


def test_output_that_its_stream_cannot_encode_is_escaped(policybot, tmp_path, monkeypatch):
    (tmp_path / "休暇.md").write_text(LEAVE.format(3))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
        assert policybot("ingest", "休暇.md")[0] == 0
    assert rb"\u4f11\u6687.md: added" in pipe.buffer.getvalue()


def test_the_same_path_again_replaces_the_document(policybot, tmp_path):
    leave = tmp_path / "leave.md"
    leave.write_text(LEAVE.format(3))
    question = "how many days of bereavement leave?"
    assert "3 days" in json.loads(policybot("ask", question, "--docs", leave, "--json")[1])["text"]
    assert policybot("ingest", leave)[:2] == (0, "leave.md: unchanged\n")
    leave.write_text(LEAVE.format(5))
    assert "3 days → 5 days" in policybot("ingest", leave)[1]
    code, out, err = policybot("ask", question, "--explain")
    assert (code, "5 days" in out, "3 days" in out) == (0, True, False)
    assert "Source: leave.md, Bereavement leave" in out
    assert "1. " in err and " ms" in err


def test_a_documents_text_is_never_markup_or_control_codes(policybot, tmp_path):
    (tmp_path / "badge.txt").write_text("Visitors must wear a [bold]red[/nothing] badge :smile: \x1b[2J at all times.")
    out = policybot("ask", "what badge must visitors wear?", "--docs", "badge.txt")[1]
    assert "[bold]red[/nothing] badge :smile:" in out
    assert "\x1b" not in out


def test_a_batch_goes_on_after_a_bad_line(policybot, tmp_path):
    (tmp_path / "leave.md").write_text(LEAVE.format(3))
    question = "how many days of bereavement leave?"
    batch = write_lines(
        tmp_path / "batch.jsonl",
        {"id": 1, "question": question},
        "not json",
        {"id": "late", "question": question, "today": "someday"},
        {"id": "long", "question": "why " * 2000},
        "",
        {"id": 2, "question": question},
    )
    code, out, _ = policybot("ask", "--batch", batch, "--docs", "leave.md")
    answers = [json.loads(line) for line in out.splitlines()]
    assert code == 0
    assert [(a["id"], a["status"], a["cached"]) for a in answers] == [
        (1, "answered", False),
        (None, "error", False),
        ("late", "error", False),
        ("long", "error", False),
        (2, "answered", True),
    ]
    assert answers[2]["text"].startswith("Line 3: today")
    assert answers[0]["citations"][0].keys() == {"document", "page", "section", "quote"}
    assert answers[0]["context"][0]["document"] == "leave.md"


def test_an_empty_library_is_no_error(policybot):
    code, out, _ = policybot("ask", "anything?", "--json")
    assert (code, json.loads(out)["status"]) == (0, "not_found")


def test_the_examples_answer_their_questions(policybot):
    code, out, _ = policybot("eval", ROOT / "benchmarks" / "examples", "--docs", ROOT / "examples", "--json")
    report = json.loads(out)
    # Where it is not sure, the closest passages must still show the answer.
    assert (code, report["helped"], report["wrong"], report["precision"]) == (0, 1.0, 0.0, 1.0)
    assert report["accuracy"] > 0.9


def test_eval_shows_each_miss_and_leaves_the_library_alone(policybot, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "leave.md").write_text(LEAVE.format(30))
    question = "how many days of bereavement leave?"
    write_lines(
        tmp_path / "questions.jsonl",
        {"question": question, "expect": [["thirty", "30 days"]], "evidence": ["30 days of paid"]},
        {"question": question, "expect": ["3"], "sources": ["other.md"]},
    )
    out = policybot("eval", tmp_path)[1]
    assert "lacks “3”, does not cite other.md" in out
    assert next(line for line in out.splitlines() if line.strip().startswith("all")).split()[1:5] == [
        "2",
        "0.5",
        "0.5",
        "1.0",
    ]
    assert not (tmp_path / "data").exists()


def test_a_bad_setting_is_named_without_its_value(policybot, monkeypatch):
    monkeypatch.setenv("POLICYBOT_WEEKEND", "caturday")
    code, _, err = policybot("ask", "anything?")
    assert (code, "POLICYBOT_WEEKEND" in err, "caturday" in err) == (1, True, False)


def test_doctor_names_each_fault_and_its_remedy(policybot, monkeypatch, tmp_path):
    assert policybot("doctor")[0] == 0
    (tmp_path / ".env").write_text(f"POLICYBOT_CROSS_ENCODER={tmp_path}\nREDIS_URL=redis://127.0.0.1:1\n")
    code, out, _ = policybot("doctor")
    failed = [line for line in out.splitlines() if line.startswith("FAIL")]
    assert code == 1
    assert ["POLICYBOT_CROSS_ENCODER" in failed[0], "Redis" in failed[1] and "REDIS_URL" in out, len(failed)] == [
        True,
        True,
        2,
    ]


def test_help_imports_nothing_slow():
    probe = "import sys, bot.cli.main; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(
        subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    )
    assert not loaded & {"llama_index", "sqlalchemy", "numpy", "slack_bolt", "fastapi", "pydantic"}


def test_the_reference_pages_are_current():
    assert [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text] == []


def test_every_setting_is_listed_once():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    fields = Settings.model_fields.items()
    assert [name for name, field in fields if page.count(f"\n| {variables(name, field)} |") != 1] == []
