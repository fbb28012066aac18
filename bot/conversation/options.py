"""Who owns the library, and how the bot behaves in chat."""

from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, Field, field_validator
from pydantic_settings import NoDecode

Ids = Annotated[list[str], NoDecode]


class ConversationOptions(BaseModel):
    owners: Ids = Field(
        default=[],
        description="Ids of the people who own the library besides the workspace's admins, separated by commas. "
        "Where it is set, other people's channel uploads wait for an owner's approval.",
    )
    owners_channel: Ids = Field(
        default=[],
        description='Id of the channel that "Ask a person" posts to; for both platforms, two ids and a comma. '
        "Without it the button is not shown.",
    )
    timezone: str = Field(default="UTC", description='The time zone of "today" for a person whose own is unknown.')
    share_between_platforms: bool = Field(
        default=False, description="Use Slack's public documents in Teams, and those published in Teams in Slack."
    )
    retention_days: int = Field(
        default=90, ge=1, description="Days for which questions, their answers and feedback are kept."
    )
    questions_per_minute: int = Field(default=30, ge=1, description="The most that one person may ask in a minute.")
    max_question_length: int = Field(default=3000, ge=1, description="The longest question in chat, in characters.")

    @field_validator("owners", "owners_channel", mode="before")
    @classmethod
    def _split_ids(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, value: str) -> str:
        try:
            ZoneInfo(value)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("not a time zone; give a name such as Europe/London") from None
        return value
