"""A person's home page: the documents that they may see and, for an owner, what needs their attention."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import timedelta

from bot.conversation.actions import Action, button
from bot.conversation.desk import Exchange
from bot.conversation.documents import reviews, sources
from bot.conversation.documents.names import current, summary
from bot.conversation.documents.orders import HOW_TO_MANAGE, seen_by
from bot.conversation.documents.receipts import approval_buttons
from bot.conversation.messages import Home, HomeItem, HomeSection
from bot.conversation.owners import answers, glossary
from bot.conversation.owners.gaps import find_gaps, in_words
from bot.conversation.owners.verifying import standing_answers
from bot.conversation.questions import profiles
from bot.conversation.questions.corrections import WINDOW
from bot.conversation.questions.help import example_questions, how_to_add, tips
from bot.conversation.questions.replies import NOTHING_FOR_GUESTS
from bot.conversation.store.usage import Kind, totals
from bot.conversation.store.verified import VerifiedAnswer
from rag.library.records import LOCAL, OPERATOR, DocumentInfo, now
from rag.text.phrases import shortened, spelled

# Slack draws 100 blocks: up to two an item, and four a section.
ROOM = 48
FEWEST_ON_SHELF = 2
WEEK = timedelta(days=7)
MOST_IN_SECTION = 4
LONGEST_ITEM = 200
_USUAL = ("seen by everyone", "in use")
_GAP_TITLES: dict[Kind, str] = {"unanswered": "Most asked without an answer", "down-voted": "Answers voted down"}


async def show_home(exchange: Exchange) -> None:
    desk, reader = exchange.desk, exchange.reader
    documents = await desk.access.documents(reader)
    examples = await example_questions(await desk.library.view(reader.audience, reader.today))
    advice = tips(reader) if reader.person.member else [NOTHING_FOR_GUESTS]
    welcome = HomeSection(
        title="Ask me about a policy",
        text=" ".join([*advice, "Try asking:"] if examples else advice),
        items=[HomeItem(text=example) for example in examples],
    )
    duties = await _for_owners(exchange, documents) if reader.is_owner else []
    last = [await profiles.section(exchange)]
    last += [await glossary.section(exchange), await _corrections(exchange)] if reader.is_owner else []
    room = ROOM - 2 - sum(2 + len(section.items) for section in (welcome, *duties, *last))
    sections = [welcome, *duties, _shelf(exchange, documents, max(room, FEWEST_ON_SHELF)), *last]
    await reader.surface.show_home(reader.person.id, reader.address, Home(sections=sections))


def _shelf(exchange: Exchange, documents: Sequence[DocumentInfo], room: int) -> HomeSection:
    items = []
    for document in documents:
        version = current(document).version
        unusual = [fact for fact in (f"seen by {seen_by(document)}", summary(document)) if fact not in _USUAL]
        detail = "; ".join([f"Uploaded {spelled(version.uploaded_at)}", *unusual])
        items.append(HomeItem(text=document.name, detail=detail, link=version.link))
    text = HOW_TO_MANAGE if items else f"None yet. {how_to_add(exchange.reader)}".strip()
    return _section("Documents you can ask about", items, room, text)


async def _for_owners(exchange: Exchange, documents: Sequence[DocumentInfo]) -> list[HomeSection]:
    verified = await standing_answers(exchange)
    sections = [
        _section("Waiting for approval", _approvals(documents)),
        _section("Failed uploads", await _failures(exchange)),
        *await _gaps(exchange, verified),
        _section("Sources", await sources.source_items(exchange)),
        _section("Overdue for review", await reviews.overdue_items(exchange, documents)),
    ]
    week = HomeSection(
        title="The last 7 days", text=in_words(await totals(exchange.desk.services.database, now() - WEEK))
    )
    return [week, *(section for section in sections if section.items), _answers(verified)]


def _approvals(documents: Sequence[DocumentInfo]) -> list[HomeItem]:
    pending = [entry.version for document in documents for entry in document.history if entry.status == "pending"]
    return [
        HomeItem(
            text=each.name, detail=f"Posted {spelled(each.uploaded_at)}", link=each.link, buttons=approval_buttons(each)
        )
        for each in sorted(pending, key=lambda version: version.uploaded_at)
    ]


async def _failures(exchange: Exchange) -> list[HomeItem]:
    failures = await exchange.desk.library.failures(OPERATOR)
    readable = await _readable(exchange, (failure.place for failure in failures))
    return [
        HomeItem(text=failure.name, detail=f"{spelled(failure.failed_at)}: {failure.reason}")
        for failure in failures
        if failure.place in readable
    ]


async def _gaps(exchange: Exchange, verified: Sequence[VerifiedAnswer]) -> list[HomeSection]:
    gaps = await find_gaps(exchange.desk, await answers.visible_misses(exchange), verified)
    return [
        _section(
            title,
            [
                HomeItem(
                    text=shortened(gap.example.question, LONGEST_ITEM),
                    detail=gap.summary,
                    buttons=[button("Answer it", Action.WRITE_ANSWER, gap.example.turn_id)],
                )
                for gap in gaps
                if gap.kind == kind
            ],
        )
        for kind, title in _GAP_TITLES.items()
    ]


def _answers(verified: list[VerifiedAnswer]) -> HomeSection:
    buttons = [button("Write an answer", Action.WRITE_ANSWER, answers.NEW)]
    buttons += [button("Show all", Action.LIST_ANSWERS, "0")] if len(verified) > MOST_IN_SECTION else []
    text = "" if verified else "An answer that you write is given in place of the documents', also to other wordings."
    return _section("Owners' answers", answers.as_items(verified), text=text).model_copy(update={"buttons": buttons})


async def _corrections(exchange: Exchange) -> HomeSection:
    is_on = await exchange.desk.ledger.corrections_on()
    item = HomeItem(
        text=f"Corrections are {'on' if is_on else 'off'}",
        detail=f"When a new version changes an answer of the last {WINDOW.days} days, I can say so in its thread.",
        buttons=[button("Turn off", Action.CORRECTIONS_OFF) if is_on else button("Turn on", Action.CORRECTIONS_ON)],
    )
    return HomeSection(title="Settings", items=[item])


async def _readable(exchange: Exchange, places: Iterable[str]) -> set[str]:
    return await exchange.desk.access.readable(exchange.reader, set(places) - {LOCAL})


def _section(title: str, items: Sequence[HomeItem], room: int = MOST_IN_SECTION, text: str = "") -> HomeSection:
    more = f"Showing {room} of {len(items):,}." if len(items) > room else ""
    return HomeSection(title=title, text=f"{more} {text}".strip(), items=list(items[:room]))
