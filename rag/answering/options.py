"""Which language model words answers, if any."""

from pydantic import BaseModel


class ModelOptions(BaseModel):
    pass
