"""Which language model words answers, if any."""

from pathlib import Path
from typing import Self

from pydantic import AliasChoices, BaseModel, Field, SecretStr, field_validator, model_validator

DEFAULT_GEMINI_MODEL = "gemini-3.5-flash-lite"
_URL = r"^https?://[^/\s]+"


class ModelOptions(BaseModel):
    google_api_key: SecretStr | None = Field(
        default=None,
        validation_alias=AliasChoices("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        description="With it, Gemini words the answers, and is sent each question with the passages found for it.",
    )
    gemini_base_url: str | None = Field(
        default=None,
        pattern=_URL,
        validation_alias="GOOGLE_GEMINI_BASE_URL",
        description="Where Gemini's API is, for a proxy or a test server.",
    )
    use_vertex: bool = Field(
        default=False,
        validation_alias="GOOGLE_GENAI_USE_VERTEXAI",
        description="`true` or `1` reaches Gemini through Vertex AI, with `GOOGLE_CLOUD_PROJECT` or else with the key.",
    )
    vertex_project: str | None = Field(
        default=None, validation_alias="GOOGLE_CLOUD_PROJECT", description="The Google Cloud project, for Vertex AI."
    )
    vertex_location: str = Field(
        default="global",
        validation_alias="GOOGLE_CLOUD_LOCATION",
        description="Where Vertex AI runs the model, such as `europe-west4`.",
    )
    vertex_credentials: Path | None = Field(
        default=None,
        validation_alias="GOOGLE_APPLICATION_CREDENTIALS",
        description="A service account's key file, for Vertex AI. Without it, the machine's own identity is used.",
    )
    model: str | None = Field(
        default=None, description=f"The language model's name. For Gemini it defaults to `{DEFAULT_GEMINI_MODEL}`."
    )
    model_url: str | None = Field(
        default=None,
        pattern=_URL,
        description="An OpenAI-compatible server to use in place of Gemini, such as `http://localhost:11434/v1`.",
    )
    model_key: SecretStr | None = Field(default=None, description="That server's API key, if it needs one.")
    model_timeout: float = Field(
        default=10, gt=0, description="Seconds that one call waits for the model, retries included."
    )
    answer_timeout: float = Field(
        default=30, gt=0, description="Seconds that one question waits for the model, over all of its calls."
    )
    model_calls: int = Field(
        default=3,
        ge=1,
        description="The most calls for one question: its look-ups and its answer. One repair may come on top.",
    )
    model_tokens: int = Field(
        default=40_000, ge=1_000, description="The most input tokens that one question may send, over all of its calls."
    )

    @field_validator("use_vertex", mode="before")
    @classmethod
    def _as_google_reads_it(cls, value: object) -> bool:
        return str(value).strip().lower() in ("true", "1")

    @property
    def wants_gemini(self) -> bool:
        return bool(self.google_api_key or (self.use_vertex and self.vertex_project))

    @model_validator(mode="after")
    def _server_has_a_model(self) -> Self:
        if self.model_url and not self.model:
            raise ValueError("POLICYBOT_MODEL_URL needs POLICYBOT_MODEL, the name of a model on that server")
        return self

    def without_model(self) -> Self:
        return self.model_copy(update={"google_api_key": None, "model_url": None, "use_vertex": False})
