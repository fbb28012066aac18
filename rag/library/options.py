"""Where the library is kept and how its jobs run."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, Field, SecretStr, field_validator


class LibraryOptions(BaseModel):
    data_dir: Path = Field(
        default_factory=lambda: user_data_path("policybot"),
        description="Holds the SQLite catalog and the embedded index. The default is in the user's data folder.",
    )
    database_url: SecretStr | None = Field(
        None,
        validation_alias="DATABASE_URL",
        description="A `postgresql://` URL for the catalog. Without it the catalog is a SQLite file.",
    )
    qdrant_url: str | None = Field(
        None,
        validation_alias="QDRANT_URL",
        description="A Qdrant server, 1.19 or later. Without it the index is embedded.",
    )
    qdrant_api_key: SecretStr | None = Field(None, description="The Qdrant server's API key.")
    qdrant_shards: int = Field(1, ge=1, description="Shards of a new collection on the Qdrant server.")
    qdrant_replicas: int = Field(1, ge=1, description="Copies of each shard of a new collection.")
    redis_url: SecretStr | None = Field(
        None,
        validation_alias="REDIS_URL",
        description="A Redis or Redis Cluster for cached answers and rate limits. Without it each process has its own.",
    )
    queue_limit: int = Field(
        1000, ge=1, description="How many questions, and how many uploads, may wait before the bot says it is busy."
    )
    lease_seconds: float = Field(
        30, ge=1, description="How long a job stays with a silent process before another machine takes it."
    )

    @field_validator("data_dir")
    @classmethod
    def _expand_home(cls, folder: Path) -> Path:
        """No shell does this for a `.env` file."""
        try:
            return folder.expanduser()
        except RuntimeError:
            raise ValueError("there is no such user's home folder") from None
