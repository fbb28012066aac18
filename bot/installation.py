"""What cannot be installed on every machine, and what the bot then does without."""

from __future__ import annotations

from importlib.util import find_spec

from bot.checks import Check
from rag.errors import PolicybotError

ELSEWHERE = "Run policybot in its Docker image, or on Linux, Windows or an Apple silicon Mac."
LOSSES = {
    "onnxruntime": "scans and pictures cannot be read",
    "microsoft_teams": "Teams cannot be served",
}


def missing_parts() -> list[Check]:
    """None of them fails `doctor`, since all else works."""
    from ingestion.readers.converted import libreoffice

    checks = [Check("installation", True, _lack(module), ELSEWHERE) for module in LOSSES if find_spec(module) is None]
    if libreoffice() is None:
        checks.append(
            Check("installation", True, "LibreOffice is not installed, so .doc and .ppt files cannot be read.")
        )
    return checks


def require(module: str) -> None:
    if find_spec(module) is None:
        raise PolicybotError(f"{_lack(module)} {ELSEWHERE}")


def _lack(module: str) -> str:
    return f"{module} is not installed, so {LOSSES[module]}."
