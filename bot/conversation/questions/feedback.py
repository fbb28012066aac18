"""The helpful and not-helpful buttons."""

from __future__ import annotations

from bot.conversation.actions import Action, button
from bot.conversation.desk import Exchange
from bot.conversation.messages import Press, Reply
from bot.conversation.recall import recall


async def vote(exchange: Exchange, press: Press) -> None:
    desk, reader = exchange.desk, exchange.reader
    turn = await recall(exchange, press.value)
    helpful = press.action == Action.HELPFUL
    await desk.turns.vote(turn.id, reader.person.id, helpful)
    if helpful:
        # Not worth a message that everyone in the channel would see.
        if reader.is_alone or reader.surface.traits.hidden_replies:
            await exchange.aside(Reply(text="Thanks, glad it helped."))
        return
    can_refer = turn.asker == reader.person.id and desk.owners_channel(reader) is not None
    await exchange.aside(
        Reply(
            text="Thanks. The library's owners will see that this question needs a better answer, but not who said so.",
            buttons=[button("Ask a person", Action.ASK_PERSON, turn.id)] if can_refer else [],
        )
    )
