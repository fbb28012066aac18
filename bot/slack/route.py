"""What a reply needs besides its channel and thread. It travels in `Address.route`."""

from __future__ import annotations

from bot.conversation.messages import Address
from rag.documents import Record


class Route(Record):
    starts_thread: bool = False
    """The message was in no thread, so its own may still be empty."""
    shared: bool = False
    """Slack's envelope said that the channel is shared with another organisation."""
    response_url: str = ""
    """Reaches one person for 30 minutes after a command or press, even where the bot is not."""
    ephemeral: bool = False
    """The pressed button was on a message that only `response_url` can change."""

    @classmethod
    def of(cls, address: Address) -> Route:
        return cls.model_validate(address.route)

    def to(self, channel: str, thread: str | None = None) -> Address:
        route = {name: str(value) for name, value in self.model_dump(exclude_defaults=True).items()}
        return Address(platform="slack", place=channel, thread=thread, route=route)


def reply_address(channel: str, ts: str, thread_ts: str | None, *, direct: bool, shared: bool = False) -> Address:
    """A message is answered in its thread, which in a channel it may have to start."""
    if thread_ts or direct:
        return Route(shared=shared).to(channel, thread_ts)
    return Route(shared=shared, starts_thread=True).to(channel, ts)
