"""How to reach Microsoft Teams."""

from pydantic import BaseModel


class TeamsOptions(BaseModel):
    pass
