"""Who owns the library, and how the bot behaves in chat."""

from pydantic import BaseModel


class ConversationOptions(BaseModel):
    pass
