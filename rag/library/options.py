"""Where the library is kept and how its jobs run."""

from pydantic import BaseModel


class LibraryOptions(BaseModel):
    pass
