"""`policybot faq`: the owners' own answers."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import out, printable, run
from rag.errors import PolicybotError

if TYPE_CHECKING:
    from bot.conversation.store.verified import VerifiedAnswer, VerifiedAnswers

SHORT_ID = 8
Id = Annotated[str, typer.Argument(metavar="ID", help="As `policybot faq list` shows it.")]
Author = Annotated[str, typer.Option(help="The name shown under the answer.")]
AN_OWNER = "an owner"

app = typer.Typer(help="Write, list and withdraw the owners' own answers.", no_args_is_help=True)


@app.command()
def add(question: str, answer: str, by: Author = AN_OWNER) -> None:
    """Give every full member this answer, however they word the question. The same question again replaces it."""
    _say(f"Saved as {run(_add(question, answer, by))[:SHORT_ID]}.")


@app.command("list")
def list_answers() -> None:
    """Show every owner's answer, with its id and who gets it."""
    answers = run(_all())
    for each in answers:
        audience = "everyone" if each.published or each.visibility == "public" else f"only {each.place}"
        _say(f"{each.id[:SHORT_ID]}  {each.question}")
        _say(f"{'':{SHORT_ID}}  {each.text} ({each.verifier}, {each.created_at:%Y-%m-%d}, for {audience})")
    if not answers:
        _say("There are none. Write one with `policybot faq add QUESTION ANSWER`.")


@app.command()
def edit(answer_id: Id, answer: str, by: Author = AN_OWNER) -> None:
    """Change an answer's text. Its question and audience stay."""
    _say(f"Changed the answer to: {run(_edit(answer_id, answer, by))}")


@app.command()
def remove(answer_id: Id) -> None:
    """Withdraw an answer."""
    _say(f"Removed the answer to: {run(_remove(answer_id))}")


def _say(line: str) -> None:
    out.print(printable(" ".join(line.splitlines())), markup=False, soft_wrap=True)


@asynccontextmanager
async def _store() -> AsyncIterator[VerifiedAnswers]:
    from bot.conversation.store.verified import VerifiedAnswers
    from bot.settings import load_settings
    from bot.wiring import open_database

    async with open_database(load_settings()) as database:
        yield VerifiedAnswers(database)


async def _all() -> list[VerifiedAnswer]:
    async with _store() as store:
        return await store.all()


async def _add(question: str, text: str, author: str) -> str:
    from bot.conversation.actions import opaque_id
    from bot.conversation.owners.answers import LONGEST_ANSWER, LONGEST_QUESTION, for_everyone
    from bot.conversation.store.question_key import question_key

    question, text = _checked(question, "question", LONGEST_QUESTION), _checked(text, "answer", LONGEST_ANSWER)
    if not (key := question_key(question)):
        raise PolicybotError("The question has no words to know it by.")
    answer = for_everyone(opaque_id("faq", key), question, text, _checked(author, "name", LONGEST_QUESTION))
    async with _store() as store:
        await store.put(answer)
    return answer.id


async def _edit(answer_id: str, text: str, author: str) -> str:
    from dataclasses import replace

    from bot.conversation.owners.answers import LONGEST_ANSWER, LONGEST_QUESTION
    from rag.library.records import now

    text, author = _checked(text, "answer", LONGEST_ANSWER), _checked(author, "name", LONGEST_QUESTION)
    async with _store() as store:
        answer = await _named(store, answer_id)
        await store.put(replace(answer, text=text, verifier=author, created_at=now()))
    return answer.question


async def _remove(answer_id: str) -> str:
    async with _store() as store:
        answer = await _named(store, answer_id)
        await store.remove(answer.id)
    return answer.question


async def _named(store: VerifiedAnswers, answer_id: str) -> VerifiedAnswer:
    found = [each for each in await store.all() if len(answer_id) >= SHORT_ID and each.id.startswith(answer_id)]
    if len(found) != 1:
        raise PolicybotError(f"There is no answer with the id {answer_id}. `policybot faq list` shows the ids.")
    return found[0]


def _checked(text: str, what: str, longest: int) -> str:
    from rag.library.catalog import storable

    if not (text := storable(text).strip()):
        raise PolicybotError(f"The {what} is empty.")
    if len(text) > longest:
        raise PolicybotError(f"The {what} is too long: the limit is {longest:,} characters.")
    return text
