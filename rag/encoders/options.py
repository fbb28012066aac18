"""Which encoders run."""

from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel, Field

DEFAULT_EMBEDDER, DEFAULT_SECOND = "intfloat/e5-small-v2", "sentence-transformers/all-mpnet-base-v2"
E5_SPREAD, USUAL_SPREAD = 0.022, 0.1
"""The standard deviation of a question's cosines with the passages of a library."""


def is_e5(model: str) -> bool:
    return "e5" in Path(model).name.lower().split("-")


class EncoderOptions(BaseModel):
    embedder: str = Field(
        DEFAULT_EMBEDDER, description="A BERT or MPNet embedding model: a Hugging Face name or a folder."
    )
    second_embedder: str = Field(
        DEFAULT_SECOND,
        description="Another, whose score is added to the first's, or `none`. Set it too if you set the first.",
    )
    sentence_encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A BERT model that tells how alike two sentences are: a Hugging Face name or a folder.",
    )
    cross_encoder: str = Field(
        "cross-encoder/qnli-electra-base",
        description="A BERT or ELECTRA model that tells if a sentence answers a question: a name or a folder.",
    )
    entailment_model: str = Field(
        "cross-encoder/nli-MiniLM2-L6-H768", description="A RoBERTa model that matches owners' answers, or its folder."
    )
    model_dir: Path = Field(
        default_factory=lambda: user_cache_path("policybot") / "models",
        description="Where the encoders are kept once downloaded. The default is in the user's cache folder.",
    )
    encoder_threads: int = Field(0, ge=0, description="Threads for each encoder; 0 takes one a core, up to four.")

    @property
    def spreads(self) -> list[float]:
        """One for each embedder in use. Whoever chose their own embedder gets no second unless they ask for it."""
        asked = self.embedder == DEFAULT_EMBEDDER or "second_embedder" in self.model_fields_set
        models = [self.embedder, self.second_embedder] if asked and self.second_embedder != "none" else [self.embedder]
        return [E5_SPREAD if is_e5(model) else USUAL_SPREAD for model in models]
