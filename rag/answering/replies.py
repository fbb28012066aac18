"""The shapes of a model's replies. Their schemas are sent with the prompt, field order and descriptions included."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field

from rag.tables.model_planner import ModelPlan


class Calculation(BaseModel):
    operation: Literal["sum", "difference", "product", "quotient", "percent_change"]
    operands: list[str] = Field(description="Figures that the answer also states. For percent_change, the old first.")


class Claim(BaseModel):
    passage: int = Field(description="The number of the passage that supports it.")
    quote: str = Field(description="The supporting words or row, copied exactly.")
    statement: str = Field(description="One sentence or list item of the answer, in plain text.")
    calculation: Calculation | None = None


class Draft(BaseModel):
    claims: list[Claim] = Field(description="Empty if the passages do not answer the question.")
    missing: str = Field(default="", description="The words of the question that the passages leave unanswered.")


class DraftOrPlan(Draft):
    """Asked for where a passage holds a table."""

    plan: ModelPlan | None = None


class Relevance(BaseModel):
    passage: int
    score: int = Field(description="0 for unrelated, 5 for the right subject, 10 for holding the whole answer.")


class Ranking(BaseModel):
    scores: list[Relevance]
