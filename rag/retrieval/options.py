"""How passages are found and ordered."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator

STAGES = ("rerank", "evidence", "completeness", "diversity", "expansion")
_SCALED = "Twice the default doubles its fitted weight."
_SIGNALS = {
    "semantic_weight": ("rerank",),
    "lexical_weight": ("keywords", "names", "row_names", "words"),
    "structure_weight": ("length", "opens", "heading", "lead_in", "item"),
    "evidence_weight": ("wanted",),
}


class RetrievalOptions(BaseModel):
    glossary: str = Field(
        "",
        description="Your own words and what the documents call them, such as `the hub=service desk; AL=annual leave`.",
    )
    help_contact: str = Field(
        "HR or the policy's owner", description="Whom people are told to ask when the documents have no answer."
    )
    reranker: Literal["local", "model"] = Field(
        "local", description="Has no effect: a language model always judges its passages itself."
    )
    skip_stages: str = Field(
        "", description=f"Postprocessors to switch off, separated by commas: any of {', '.join(STAGES)}."
    )
    semantic_weight: float = Field(0.45, ge=0, description=f"The say of the cross-encoder. {_SCALED}")
    lexical_weight: float = Field(0.3, ge=0, description=f"The say of shared words and names. {_SCALED}")
    structure_weight: float = Field(0.25, ge=0, description=f"The say of a passage's length and form. {_SCALED}")
    evidence_weight: float = Field(0.1, ge=0, description=f"The say of the kind of value asked for. {_SCALED}")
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

    @property
    def factors(self) -> dict[str, float]:
        """By how much the settings scale each signal's fitted weight."""
        return {
            signal: getattr(self, setting) / RetrievalOptions.model_fields[setting].default
            for setting, signals in _SIGNALS.items()
            for signal in signals
        }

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
