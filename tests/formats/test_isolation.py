import asyncio
import json
import subprocess
import sys

import psutil
import pytest
import typer
from typer.testing import CliRunner

from bot.cli.read import read as read_command
from ingestion.isolation import close_idle_processes, read_isolated
from ingestion.options import ReadingOptions
from rag.errors import Refusal
from tests.support.reading import markdown_table, read

NOTE = b"# Leave\n\nYou get 25 days."
SLOW = b"Site,Cap\n" + b"Oban,90\n" * 1_000_000


def readers():
    children = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if "ingestion.reading_process" in child.cmdline()]


async def begin_slow_reading():
    started = asyncio.Event()
    task = asyncio.create_task(read_isolated(SLOW, "big.csv", ReadingOptions(), lambda done, total: started.set()))
    await started.wait()
    return task


@pytest.fixture(scope="module", autouse=True)
def own_processes():
    close_idle_processes()
    yield
    close_idle_processes()


async def test_one_low_priority_process_serves_file_after_file():
    assert await read_isolated(NOTE, "a.md", ReadingOptions()) == read(NOTE, "a.md")
    (process,) = readers()
    with pytest.raises(Refusal, match="truncated"):
        await read_isolated(b"PK\x03\x04", "a.docx", ReadingOptions())
    await read_isolated(NOTE, "a.md", ReadingOptions())
    assert readers() == [process]
    assert process.nice() > psutil.Process().nice() or process.nice() == 19


@pytest.mark.parametrize("limit", [{"max_reading_seconds": 0.1}, {"max_reading_memory": 1_000_000}], ids=str)
async def test_a_reading_over_a_limit_is_killed(limit):
    with pytest.raises(Refusal, match=f"POLICYBOT_{next(iter(limit)).upper()}"):
        await read_isolated(SLOW, "big.csv", ReadingOptions(**limit))
    assert readers() == []


async def test_cancelling_kills_the_process():
    task = await begin_slow_reading()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert readers() == []


async def test_a_crash_costs_only_that_file():
    task = await begin_slow_reading()
    readers()[0].kill()
    with pytest.raises(Refusal, match="reader stopped"):
        await task
    assert (await read_isolated(NOTE, "a.md", ReadingOptions())).title == "Leave"


def test_the_process_dies_with_its_parent():
    script = (
        "import asyncio; from ingestion.isolation import *\n"
        "asyncio.run(read_isolated(b'Text.', 'a.txt', ReadingOptions())); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def invoke(*arguments):
    app = typer.Typer()
    app.command()(read_command)
    return CliRunner().invoke(app, list(arguments))


def test_read_prints_json_and_goes_on_after_a_refusal(tmp_path):
    (tmp_path / "empty.md").touch()
    (tmp_path / "caps.md").write_text("# Caps\n\n" + markdown_table("Meal|Cap", "Lunch|15"))
    result = invoke("--json", "empty.md", "missing.md", "caps.md")
    assert result.exit_code == 1
    assert "empty.md: It is empty." in result.stderr and "missing.md: It cannot be opened" in result.stderr
    table = {
        "type": "table",
        "page": None,
        "text": "Meal | Cap\nLunch | 15",
        "rows": [["Meal", "Cap"], ["Lunch", "15"]],
    }
    assert json.loads(result.stdout) == {
        "file": "caps.md",
        "blocks": [{"type": "heading", "page": None, "text": "Caps"}, table],
    }


def test_read_draws_text_as_text(tmp_path):
    (tmp_path / "caps.csv").write_text("[bold]Meal,Cap\n[/red] :pizza:,15\n")
    result = invoke("caps.csv")
    assert result.exit_code == 0
    assert "│ [bold]Meal" in result.stdout and "│ [/red] :pizza: │ 15" in result.stdout
