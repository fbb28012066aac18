"""The "Ask a person" button: with the asker's consent the question goes to the owners, whose reply comes back."""

from __future__ import annotations

from bot.conversation.actions import Action, button, opaque_id
from bot.conversation.desk import Denied, Exchange
from bot.conversation.intake import place_of
from bot.conversation.messages import Address, Entry, Message, Press, Reply
from bot.conversation.questions.asking import earlier_turns
from bot.conversation.questions.finding import Finding
from bot.conversation.questions.troubles import console
from bot.conversation.recall import recall
from bot.conversation.store.referrals import OwnerReply, Referral
from bot.conversation.store.turns import Turn
from rag.answers import Answer
from rag.errors import Refusal
from rag.library.records import Visibility, now
from rag.text.phrases import shortened

LONGEST_REMINDER = 200
LONGEST_WRITTEN = 2000
SENT = "I have sent your question to the library's owners, and will pass on their reply."
NOBODY_TO_ASK = "I have no owners' channel that I can use. Please tell whoever runs this bot."
_WHERE: dict[Visibility, str] = {
    "public": "in a public channel",
    "private": "in a private channel, whose members will see it",
    "direct": "privately",
}


async def offer(exchange: Exchange, press: Press) -> None:
    turn = await _own_turn(exchange, press)
    if await exchange.desk.referrals.of_turn(turn.id):
        raise Denied(SENT)
    await exchange.aside(
        Reply(
            text="Shall I post this question, with your name, in the channel of the library's owners?",
            quote=turn.question,
            buttons=[
                button("Send it", Action.SEND_TO_OWNERS, turn.id, style="primary"),
                button("Cancel", Action.CANCEL),
            ],
        )
    )


async def offer_a_person(exchange: Exchange) -> None:
    """For "can I talk to a human": a form, filled in with their last question."""
    desk = exchange.desk
    contact = f"You can ask {desk.settings.help_contact}."
    notes = [f"For something personal: {desk.settings.sensitive_contact}"] if desk.settings.sensitive_contact else []
    if desk.owners_channel(exchange.reader) is None:
        await exchange.reply(Reply(text=f"Of course. {contact}", notes=notes))
        return
    last = (await earlier_turns(exchange))[-1:]
    # A follow-up or a choice may hold a document's words, which they may since have lost the right to see.
    text = last[0].question if last and await _may_repeat(exchange, last[0]) else ""
    reply = Reply(
        text=f"Of course. {contact} Or I can post a question, with your name, in the channel of the library's owners.",
        notes=notes,
        entries=[Entry(name="question", label="Your question", text=text, longest=LONGEST_WRITTEN, multiline=True)],
        buttons=[
            button("Send it", Action.WRITE_TO_OWNERS, exchange.key, style="primary"),
            button("Cancel", Action.CANCEL),
        ],
    )
    await (await exchange.in_private()).reply(reply)


async def write_to_owners(exchange: Exchange, press: Press) -> None:
    desk, reader, text = exchange.desk, exchange.reader, press.entries.get("question", "")[:LONGEST_WRITTEN]
    if not text:
        raise Denied("Type your question in the box first.")
    if (trouble := await desk.troubles.judge(text)) and trouble.is_sure:
        await console(exchange, text, trouble)
        return
    view, unanswered = await desk.library.view(reader.audience, reader.today), Answer(status="not_found", text="")
    turn = Finding(reader, text, unanswered, view, {}).as_turn(opaque_id(press.value, press.author), now())
    await desk.turns.put(turn)
    await _refer(exchange, press, turn)


async def send_to_owners(exchange: Exchange, press: Press) -> None:
    await _refer(exchange, press, await _own_turn(exchange, press))


async def _may_repeat(exchange: Exchange, turn: Turn) -> bool:
    reader, used = (await exchange.in_private()).reader, set(turn.sources.values())
    return len(await exchange.desk.access.documents(reader, used)) == len(used)


async def _refer(exchange: Exchange, press: Press, turn: Turn) -> None:
    desk, reader = exchange.desk, exchange.reader
    channel = desk.owners_channel(reader)
    if channel is None:
        raise Denied(NOBODY_TO_ASK)
    address, visibility = await _way_back(exchange, turn)
    # The bot's own answer is left out: it may come from a document that some in this channel cannot see.
    why = "; I found no answer to it" if turn.answer.status == "not_found" else "; my answer did not settle it"
    notice = Reply(
        text=f"{reader.person.name} would like a person to answer this{why if turn.answer.text else ''}.",
        quote=turn.question,
        notes=[f"An owner's reply in this thread is passed on {_WHERE[visibility]}, unless it mentions a colleague."],
    )
    try:
        if (await desk.surfaces[channel.platform].place(channel)).shared:
            raise Denied(NOBODY_TO_ASK)
        thread = await desk.outbox.send(channel, notice, opaque_id("referral", turn.id))
    except Refusal as refusal:
        raise Denied(NOBODY_TO_ASK) from refusal
    way_back = address.model_dump(mode="json")
    await desk.referrals.add(
        Referral(turn.id, place_of(channel), thread, turn.asker, turn.question, way_back, visibility, now())
    )
    await exchange.settle(press, Reply(text=SENT))


async def relay(exchange: Exchange, message: Message, referral: Referral) -> None:
    desk, owner = exchange.desk, exchange.reader.person
    if not exchange.reader.is_owner:
        await exchange.aside(
            Reply(text="I only pass on replies from the library's owners, so the asker won't see that.")
        )
        return
    if not message.text:
        return
    reply = OwnerReply(exchange.key, referral.turn_id, message.text)
    await desk.referrals.add_reply(reply)
    passed_on = Reply(
        text=f"{owner.name} replied to “{shortened(referral.question, LONGEST_REMINDER)}”:", quote=message.text
    )
    await desk.outbox.send(Address.model_validate(referral.address), passed_on, opaque_id("relay", exchange.key))
    buttons = [button("Save as verified answer", Action.VERIFY, reply.id, style="primary")]
    if referral.visibility == "direct":
        buttons.append(button("Save for everyone", Action.VERIFY_FOR_ALL, reply.id))
    await exchange.reply(
        Reply(text="I have passed that on. Shall I give it when this is asked again?", buttons=buttons)
    )


async def _own_turn(exchange: Exchange, press: Press) -> Turn:
    turn = await recall(exchange, press.value)
    if turn.asker != exchange.reader.person.id:
        raise Denied("Only the person who asked can send a question on. Ask me yourself, and you will get the button.")
    return turn


async def _way_back(exchange: Exchange, turn: Turn) -> tuple[Address, Visibility]:
    """The question's own thread, unless it was asked privately or outsiders would read a reply meant for a member."""
    reader = exchange.reader
    address = Address.model_validate(turn.address)
    if turn.visibility != "direct" and (turn.hidden or (reader.place.shared and reader.person.member)):
        return await reader.surface.direct(turn.asker, address), "direct"
    return address, turn.visibility
