"""Votes on an answer, by button or in words, and the reason for one against."""

from __future__ import annotations

from bot.conversation.actions import Action, button, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.messages import Button, Press, Reply
from bot.conversation.questions.asking import earlier_turns
from bot.conversation.recall import FORGOTTEN, recall
from bot.conversation.store.turns import Turn

# Fixed words, so that nothing which could name a voter reaches the owners.
REASONS = {"wrong": "Wrong", "old": "Out of date", "other": "Not what I asked", "unclear": "Hard to follow"}
NOT_NAMED = "The library's owners will see that this question needs a better answer, but not who said so."


async def vote(exchange: Exchange, press: Press) -> None:
    reader, turn = exchange.reader, await recall(exchange, press.value)
    if press.action != Action.HELPFUL:
        await _ask_why(exchange, turn, "Thanks.")
        return
    await exchange.desk.turns.vote(turn.id, reader.person.id, helpful=True)
    # Not worth a message that everyone in the channel would see.
    if reader.is_alone or reader.surface.traits.hidden_replies:
        await exchange.aside(Reply(text="Thanks, glad it helped."))


async def give_reason(exchange: Exchange, press: Press) -> None:
    turn_id, reason = two_ids(press.value)
    # Their vote is their right to it: the question may have been put somewhere else than the answer was.
    turns = exchange.desk.turns
    if not await turns.explain(turn_id, exchange.reader.person.id, REASONS.get(reason)) or not (
        turn := await turns.get(turn_id)
    ):
        raise Denied(FORGOTTEN)
    await exchange.settle(press, Reply(text=f"Thanks. {NOT_NAMED}", buttons=_referral(exchange, turn)))


async def hear_complaint(exchange: Exchange) -> None:
    """It is a vote against the last answer, if there was one."""
    if turns := await earlier_turns(exchange):
        await _ask_why(exchange, turns[-1], "Sorry about that.")
    else:
        await exchange.reply(Reply(text="Sorry about that. Try other words, or say “talk to a human”."))


async def _ask_why(exchange: Exchange, turn: Turn, opening: str) -> None:
    await exchange.desk.turns.vote(turn.id, exchange.reader.person.id, helpful=False)
    reasons = [button(label, Action.WHY_UNHELPFUL, turn.id, reason) for reason, label in REASONS.items()]
    reply = Reply(
        text=f"{opening} What was the matter with it?",
        small_print=[NOT_NAMED],
        buttons=reasons + _referral(exchange, turn),
    )
    await (await exchange.in_private()).reply(reply)


def _referral(exchange: Exchange, turn: Turn) -> list[Button]:
    can_refer = turn.asker == exchange.reader.person.id and exchange.desk.owners_channel(exchange.reader) is not None
    return [button("Ask a person", Action.ASK_PERSON, turn.id)] if can_refer else []
