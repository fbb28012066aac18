"""The shape of a model's reply. The schema is sent with each prompt, and servers write the fields in its order."""

from typing import Literal

from pydantic import BaseModel, Field

from rag.tables.rows import RowsRequest


class Read(BaseModel):
    document: str
    section: str = ""


class Rows(RowsRequest):
    table: str


class Days(BaseModel):
    first: str
    last: str
    place: str = ""


class LookUps(BaseModel):
    search: list[str] = Field(default_factory=list)
    read: list[Read] = Field(default_factory=list)
    rows: list[Rows] = Field(default_factory=list)
    holidays: list[Days] = Field(default_factory=list)
    workdays: list[Days] = Field(default_factory=list)
    changes: list[str] = Field(default_factory=list)


class Statement(BaseModel):
    cites: list[int]
    calculations: list[str] = Field(default_factory=list)
    text: str


class Option(BaseModel):
    label: str
    question: str
    about: Literal["office", "country", "employment", "other"] = "other"


class Reply(BaseModel):
    outcome: Literal["answer", "look_up", "not_found", "ask_back"]
    look_up: LookUps | None = None
    verdict: Literal["yes", "no", "depends", "none"] = "none"
    claims: list[Statement]
    remark: str = ""
    choices: list[Option] = Field(default_factory=list)
    standalone: str = ""
    language: str = "en"
