"""A floor under the keyless answers, on a fictional library that no weight was fitted on."""

import json
from pathlib import Path

from typer.testing import CliRunner

from bot.cli.main import app

LIBRARY = Path(__file__).parent / "library"


def test_keyless_answers_stay_above_their_floor():
    result = CliRunner().invoke(app, ["eval", str(LIBRARY), "--json"])
    figures = json.loads(result.stdout)
    del figures["misses"]
    assert figures["questions"] == 80
    assert figures["accuracy"] >= 0.7, figures
    assert figures["helped"] >= 0.87, figures
    assert figures["recall"] >= 0.95, figures
    assert figures["wrong"] <= 0.1, figures
