"""How passages are found and ordered."""

from pydantic import BaseModel


class RetrievalOptions(BaseModel):
    pass
