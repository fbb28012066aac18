"""Questions from the command line, put to the engine that chat uses, as a full member would put them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from bot.cli.stores import report_rebuild
from bot.conversation.owners.at_the_terminal import owners_answer
from bot.conversation.questions.coming_changes import coming_changes
from bot.conversation.store.glossary import Glossary
from bot.wiring import Services
from rag.answers import Answer, Earlier, Question
from rag.errors import PolicybotError
from rag.library.records import MEMBER


class Asked(BaseModel):
    """One line of a batch."""

    id: Any = None
    question: str
    today: date | None = None
    earlier: list[str] = []
    """The same person's previous messages, oldest first."""


async def get_ready(services: Services) -> None:
    """Load everything first, so that the first answer's time is its own."""
    await services.upkeep.refresh(report_rebuild)
    await services.warm_up()


async def answer(services: Services, asked: Asked, *, use_cache: bool) -> Answer:
    """The reply to the last message. The earlier ones are asked first, in turn, as in chat."""
    settings = services.settings
    messages = [*asked.earlier, asked.question]
    if max(map(len, messages)) > settings.max_question_length:
        raise PolicybotError(f"The question is too long: the limit is {settings.max_question_length} characters.")
    today = asked.today or datetime.now(ZoneInfo(settings.timezone)).date()
    view = await services.library.view(MEMBER, today)
    earlier: list[Earlier] = []
    glossary = await Glossary(services.database).words(None)
    for message in messages:
        # A lone surrogate, which JSON and shells can both deliver, cannot be encoded.
        question = Question(
            text=message.encode(errors="replace").decode(), today=today, earlier=earlier, glossary=glossary
        )
        written = await owners_answer(services, question.text, view)
        found = written or await services.engine.answer(question, view, use_cache=use_cache)
        earlier = [*earlier, Earlier(question=found.standalone or question.text, answer=found.text)]
    coming = await coming_changes(services.engine, question, view, found)
    return found.model_copy(update={"notes": [*found.notes, *coming]})


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Windows shells write UTF-16, and editors a byte order mark."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise PolicybotError(f"{path}: {error.strerror}.") from error
    text = data.decode(json.detect_encoding(data), errors="replace")
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def line_fault(number: int, error: ValidationError) -> str:
    faults = [": ".join([*map(str, fault["loc"][:1]), fault["msg"]]) for fault in error.errors()]
    return f"Line {number}: {'; '.join(faults)}."


def id_in(line: str) -> object:
    """The id of a line that is otherwise bad, so that its error can be matched to it."""
    try:
        return json.loads(line).get("id")
    except (ValueError, AttributeError):
        return None
