"""A button's job: establish afresh who pressed it and where, then hand it to its flow."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from bot.conversation.actions import Action
from bot.conversation.desk import Denied, Desk, Exchange
from bot.conversation.documents import approvals, orders, reviews, sources
from bot.conversation.home import show_home
from bot.conversation.messages import Home, HomeOpened, Press, Reply
from bot.conversation.owners import answers, glossary, verifying
from bot.conversation.questions import asking, corrections, feedback, profiles, quotations, referrals
from bot.conversation.router import wait_for_removals
from ingestion.jobs import Job

# A flow that returns a page has it shown in place of the home page.
FLOWS: dict[str, Callable[[Exchange, Press], Awaitable[Home | None]]] = {
    Action.CHOOSE: asking.choose,
    Action.SHOW_SOURCE: quotations.show_source,
    Action.HELPFUL: feedback.vote,
    Action.UNHELPFUL: feedback.vote,
    Action.ASK_PERSON: referrals.offer,
    Action.SEND_TO_OWNERS: referrals.send_to_owners,
    Action.VERIFY: verifying.verify,
    Action.VERIFY_FOR_ALL: verifying.verify,
    Action.UNVERIFY: verifying.unverify,
    Action.APPROVE: approvals.approve,
    Action.REJECT: approvals.reject,
    Action.REPLACE: approvals.replace_older,
    Action.KEEP_BOTH: approvals.keep_both,
    Action.PUBLISH: approvals.publish,
    Action.UNPUBLISH: approvals.unpublish,
    Action.ROLL_BACK: orders.roll_back,
    Action.REMOVE: orders.remove,
    Action.CORRECTIONS_ON: corrections.switch_by_button,
    Action.CORRECTIONS_OFF: corrections.switch_by_button,
    Action.WHY_UNHELPFUL: feedback.give_reason,
    Action.SEARCH_DOCUMENTS: asking.search_documents,
    Action.WRITE_TO_OWNERS: referrals.write_to_owners,
    Action.WRITE_ANSWER: answers.write,
    Action.EDIT_ANSWER: answers.edit,
    Action.SAVE_ANSWER: answers.save,
    Action.LIST_ANSWERS: answers.list_all,
    Action.EDIT_GLOSSARY: glossary.edit,
    Action.SAVE_GLOSSARY: glossary.save,
    Action.EDIT_PROFILE: profiles.edit,
    Action.SAVE_PROFILE: profiles.save,
    Action.CLEAR_PROFILE: profiles.save,
    Action.REMOVE_NEW: orders.remove_new,
    Action.REVIEWED: reviews.reviewed_by_button,
    Action.CONFIRM_REMOVALS: sources.confirm_removals,
    Action.CANCEL: orders.cancel,
}
CHANGES_WHAT_IS_LIVE = (Action.APPROVE, Action.REPLACE, Action.ROLL_BACK)


async def take_press(desk: Desk, job: Job, press: Press) -> None:
    await wait_for_removals(desk, job)
    if press.home:
        exchange = await _at_home(desk, job, press)
    else:
        exchange = await desk.exchange(job, press.address, press.author, hidden=press.private)
    page = None
    try:
        if press.action not in FLOWS:
            raise Denied("That button no longer does anything.")
        page = await FLOWS[press.action](exchange, press)
    except Denied as denial:
        await exchange.aside(Reply(text=str(denial)))
    if press.action in CHANGES_WHAT_IS_LIVE:
        await corrections.look_for_outdated(desk)
    if press.home and page:
        await exchange.reader.surface.show_home(press.author, exchange.reader.address, page)
    elif press.home:
        await show_home(exchange)


async def open_home(desk: Desk, job: Job, opened: HomeOpened) -> None:
    await wait_for_removals(desk, job)
    await show_home(await _at_home(desk, job, opened))


async def _at_home(desk: Desk, job: Job, event: Press | HomeOpened) -> Exchange:
    address = await desk.surfaces[event.address.platform].direct(event.author, event.address)
    return await desk.exchange(job, address, event.author)
