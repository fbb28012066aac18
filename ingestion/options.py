"""Limits on what is read."""

from pydantic import BaseModel


class ReadingOptions(BaseModel):
    pass
