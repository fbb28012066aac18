"""Which encoders run."""

from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel, Field


class EncoderOptions(BaseModel):
    embedder: str = Field(
        "intfloat/e5-small-v2", description="A BERT embedding model: a Hugging Face name or a folder."
    )
    sentence_encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A BERT model that tells how alike two sentences are: a Hugging Face name or a folder.",
    )
    cross_encoder: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2", description="A BERT reranking model: a Hugging Face name or a folder."
    )
    model_dir: Path = Field(
        default_factory=lambda: user_cache_path("policybot") / "models",
        description="Where the encoders are kept once downloaded. The default is in the user's cache folder.",
    )
    encoder_threads: int = Field(0, ge=0, description="Threads for each encoder; 0 takes one a core, up to four.")
