"""How to reach Slack."""

from pydantic import BaseModel


class SlackOptions(BaseModel):
    pass
