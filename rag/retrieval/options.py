"""How passages are found and ordered."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator

STAGES = ("rerank", "evidence", "completeness", "diversity", "expansion")


class RetrievalOptions(BaseModel):
    glossary: str = Field(
        "",
        description="Your own words and what the documents call them, such as `the hub=service desk; AL=annual leave`.",
    )
    help_contact: str = Field(
        "HR or the policy's owner", description="Whom people are told to ask when the documents have no answer."
    )
    reranker: Literal["local", "model"] = Field(
        "local", description="What judges relevance: the `local` cross-encoder, or the language `model`."
    )
    skip_stages: str = Field(
        "", description=f"Postprocessors to switch off, separated by commas: any of {', '.join(STAGES)}."
    )
    semantic_weight: float = Field(0.45, ge=0, description="The weight of the reranker's judgement of a passage.")
    lexical_weight: float = Field(0.3, ge=0, description="The weight of the question's words being in a passage.")
    structure_weight: float = Field(
        0.25, ge=0, description="The weight of a passage's document, headings and type suiting the question."
    )
    evidence_weight: float = Field(
        0.1, ge=0, description="The weight of a passage holding the kind of value that is asked for."
    )
    answer_cache_seconds: int = Field(86_400, ge=0, description="How long an answer is cached; 0 caches nothing.")

    @field_validator("skip_stages")
    @classmethod
    def _names_stages(cls, stages: str) -> str:
        names = {name.strip().lower() for name in stages.split(",")} - {""}
        if not names <= set(STAGES):
            raise ValueError(f"name any of {', '.join(STAGES)}")
        return ",".join(sorted(names))

    @field_validator("glossary")
    @classmethod
    def _holds_pairs(cls, glossary: str) -> str:
        _glossary_entries(glossary)
        return glossary

    @property
    def glossary_entries(self) -> list[tuple[str, str]]:
        return _glossary_entries(self.glossary)

    def runs(self, stage: str) -> bool:
        return stage not in self.skip_stages.split(",")


def _glossary_entries(glossary: str) -> list[tuple[str, str]]:
    entries = []
    for entry in filter(str.strip, glossary.replace("\n", ";").split(";")):
        word, _, meaning = (side.strip() for side in entry.partition("="))
        if not word or not meaning:
            raise ValueError("write each entry as word=meaning, with semicolons between entries")
        entries.append((word, meaning))
    return entries
