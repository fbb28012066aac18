"""The reply to a greeting or "help": what the bot knows here, and questions that the library can answer."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bot.conversation.access import Reader
from bot.conversation.desk import Exchange
from bot.conversation.messages import Reply
from bot.conversation.questions.replies import NOTHING_FOR_GUESTS
from rag.documents import Block, Document, Table
from rag.library.view import LibraryView
from rag.text.phrases import counted, first_few
from rag.text.values import Contact, DateSpan, Number, find_values, parse_value

EXAMPLES = 3
DOCUMENTS_TRIED = 6
MOST_NAMED = 6
MOST_LABEL_WORDS = 4
_NUMBERING = re.compile(r"^(?:(?:section|article|part) )?[\dIVX]+(?:\.\d+)*[.):]?\s+", re.IGNORECASE)
_COUNTS = re.compile(r"(?i)\b(?:hours|days|nights|weeks|months|years)\b")
_NO_TOPIC = re.compile(r"(?i)purpose|scope|introduction|overview|background|general|definitions?|policy|contents")


async def greet(exchange: Exchange) -> None:
    reader = exchange.reader
    documents = await exchange.desk.access.documents(reader)
    view = await exchange.desk.library.view(reader.audience, reader.today)
    if not view.versions:
        empty = f"I answer questions about policy documents, but have none to use here yet. {how_to_add(reader)}"
        await exchange.reply(
            Reply(text=empty if reader.person.member else NOTHING_FOR_GUESTS, small_print=privacy(exchange))
        )
        return
    names = ", ".join(first_few(sorted(version.name for version in view.versions.values()), MOST_NAMED))
    examples = await example_questions(view)
    text = f"I answer questions from {counted(len(view.versions), 'document')}, and show where it says so: {names}."
    reply = Reply(
        text=text + ("\nTry asking:" if examples else ""),
        details=examples,
        small_print=[" ".join(tips(reader)), " ".join(privacy(exchange))],
    )
    await exchange.reply(reply, holds=exchange.showing(documents))


async def say_who_can_see(exchange: Exchange) -> None:
    reader = exchange.reader
    here = (
        "Nobody else can open this conversation, though your organisation's admins may be able to export it."
        if reader.is_alone
        else "Everyone in this channel can read your question and my answer. Message me to ask privately."
    )
    not_kept = (
        "When I recognise a report of harassment, fraud, violence or distress, I do not keep it or show it to anyone."
    )
    await exchange.reply(Reply(text=here, details=[*privacy(exchange), not_kept]))


def privacy(exchange: Exchange) -> list[str]:
    days, model = exchange.desk.settings.retention_days, exchange.desk.services.model
    return [
        f"I keep questions, with who asked, for {counted(days, 'day')}, where those who run me can read them. The "
        "library's owners, and their channel, see unanswered and down-voted ones without names.",
        f"Your question, your last few and your profile go to a language model, {model.name}."
        if model
        else "No question goes to a language model or any other service.",
    ]


async def say_hello(exchange: Exchange) -> None:
    await exchange.reply(Reply(text="Hello! Ask me about a policy, or say “help” to see what I know."))


def tips(reader: Reader) -> list[str]:
    command = reader.surface.traits.private_command
    privately = f"Message me, or use {command}, to ask privately." if command else "Message me to ask privately."
    home = [] if reader.surface.traits.has_home else ["“home” shows your page."]
    return [
        privately,
        *home,
        "“list” shows all the documents, and “what's new?” the latest changes.",
        *filter(None, [how_to_add(reader)]),
    ]


def how_to_add(reader: Reader) -> str:
    if not reader.person.member:
        return ""
    if reader.surface.traits.channel_files:
        return "To add a document, post it in a channel that I am in."
    return "To add a document, send it to me in a personal chat. Files posted in channels do not reach me."


async def example_questions(view: LibraryView) -> list[str]:
    """One from each of the newest documents in turn, so that they show the library's range."""
    newest = sorted(view.versions.values(), key=lambda version: version.uploaded_at, reverse=True)[:DOCUMENTS_TRIED]
    supplies = [_questions((await view.content(version.id)).document) for version in newest]
    found = (next(supply, None) for _ in range(EXAMPLES) for supply in supplies)
    return list(dict.fromkeys(filter(None, found)))[:EXAMPLES]


def _questions(document: Document) -> Iterator[str]:
    topics = set()
    for block in document.blocks:
        if block.table:
            if question := _about_a_cell(block.table):
                yield question
        elif (topic := _topic(block, document)) and topic not in topics:
            topics.add(topic)
            yield f"What is the policy on {topic}?"


def _topic(block: Block, document: Document) -> str | None:
    """The heading over a paragraph that gives a figure."""
    if block.type != "paragraph" or not block.path or block.path[-1] == document.title:
        return None
    heading = _NUMBERING.sub("", block.path[-1]).strip(" :.")
    if not _is_label(heading) or _NO_TOPIC.fullmatch(heading):
        return None
    has_figure = any(isinstance(found.value, Number) for found in find_values(block.text, intervals=False))
    return _in_a_sentence(heading) if has_figure else None


def _about_a_cell(table: Table) -> str | None:
    if table.header_rows != 1 or len(table.rows) < 2:
        return None
    cells = list(zip(table.rows[0], table.rows[1], strict=True))
    subject = next((cell for _, cell in cells[:2] if _is_label(cell) and not find_values(cell)), None)
    for header, cell in cells if subject else []:
        value, label = parse_value(cell), header.partition("(")[0].strip()
        if isinstance(value, DateSpan) and value.day and label.casefold() == "date":
            return f"When is {subject}?"
        if isinstance(value, Contact):
            return f"How do I contact {subject}?"
        if isinstance(value, Number) and _is_label(label):
            opening = "How many" if _COUNTS.search(label) else "What is the"
            return f"{opening} {_in_a_sentence(label)} for {subject}?"
    return None


def _is_label(text: str) -> bool:
    words = text.split()
    return 0 < len(words) <= MOST_LABEL_WORDS and "?" not in text and bool(re.search(r"[^\W\d_]{3}", text))


def _in_a_sentence(label: str) -> str:
    """Lower case, but for short abbreviations."""
    is_shouted = label.isupper() and len(label) > 4
    return " ".join(word if word.isupper() and not is_shouted else word.lower() for word in label.split())
