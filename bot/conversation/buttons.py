"""A button's job: establish afresh who pressed it and where, then hand it to its flow."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from bot.conversation.actions import Action
from bot.conversation.desk import Denied, Desk, Exchange
from bot.conversation.documents import approvals, orders
from bot.conversation.home import show_home
from bot.conversation.messages import HomeOpened, Press, Reply
from bot.conversation.questions import asking, corrections, feedback, quotations, referrals, verified_answers
from bot.conversation.router import wait_for_removals
from rag.library.jobs import Job

FLOWS: dict[str, Callable[[Exchange, Press], Awaitable[None]]] = {
    Action.CHOOSE: asking.choose,
    Action.SHOW_SOURCE: quotations.show_source,
    Action.HELPFUL: feedback.vote,
    Action.UNHELPFUL: feedback.vote,
    Action.ASK_PERSON: referrals.offer,
    Action.SEND_TO_OWNERS: referrals.send_to_owners,
    Action.VERIFY: verified_answers.verify,
    Action.VERIFY_FOR_ALL: verified_answers.verify,
    Action.UNVERIFY: verified_answers.unverify,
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
    Action.CANCEL: orders.cancel,
}
CHANGES_WHAT_IS_LIVE = (Action.APPROVE, Action.REPLACE, Action.ROLL_BACK)


async def take_press(desk: Desk, job: Job, press: Press) -> None:
    await wait_for_removals(desk, job)
    if press.home:
        exchange = await _at_home(desk, job, press)
    else:
        exchange = await desk.exchange(job, press.address, press.author, hidden=press.private)
    try:
        if press.action not in FLOWS:
            raise Denied("That button no longer does anything.")
        await FLOWS[press.action](exchange, press)
    except Denied as denial:
        await exchange.aside(Reply(text=str(denial)))
    if press.action in CHANGES_WHAT_IS_LIVE:
        await corrections.look_for_outdated(desk)
    if press.home:
        await show_home(exchange)


async def open_home(desk: Desk, job: Job, opened: HomeOpened) -> None:
    await wait_for_removals(desk, job)
    await show_home(await _at_home(desk, job, opened))


async def _at_home(desk: Desk, job: Job, event: Press | HomeOpened) -> Exchange:
    address = await desk.surfaces[event.address.platform].direct(event.author, event.address)
    return await desk.exchange(job, address, event.author)
