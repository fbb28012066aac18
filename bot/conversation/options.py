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
    sensitive_contact: str = Field(
        default="",
        description="Who to turn to about harassment, discrimination, violence, fraud or distress, in the words to "
        "show: a name and a phone number, say. Without it the bot suggests HR or a trusted manager.",
    )
    help_channels: Ids = Field(
        default=[],
        description="Ids of channels where a question needs no mention. The bot answers there only when it is sure.",
    )
    library_channels: Ids = Field(
        default=[],
        description="Ids of the only channels from which documents are taken. Without it, any that the bot is in.",
    )
    review_months: int = Field(
        default=12,
        ge=0,
        le=1200,
        description="Months after its last version that a document is due for review, unless its owner sets a date. "
        "0 leaves only those dates.",
    )
    weekly_digest: bool = Field(
        default=True, description="Send the owners a digest of last week's questions on Monday."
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

    @field_validator("owners", "owners_channel", "help_channels", "library_channels", mode="before")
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
