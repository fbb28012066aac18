"""How often sources are synced, how much of each is taken, and their credentials."""

from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from ingestion.options import MEGABYTE, ReadingOptions


class SourceOptions(ReadingOptions):
    sync_minutes: float = Field(
        30, ge=0, description="Minutes between syncs of each source by `serve` and `worker`; 0 turns them off."
    )
    sync_warning_days: float = Field(3, ge=0, description="Days for which a source may fail before answers say so.")
    sync_max_items: int = Field(10_000, gt=0, description="The most files and pages in one source.")
    sync_max_depth: int = Field(20, gt=0, description="The most folders, pages or links to go down from its top.")
    sync_max_bytes: int = Field(
        4096 * MEGABYTE,
        gt=0,
        description="The most that one sync downloads, in bytes. The next one goes on from there.",
    )
    web_authorization: Annotated[dict[str, SecretStr], NoDecode] = Field(
        default={},
        description="The `Authorization` header for `web` sources that need one, as `https://host=Bearer TOKEN`. "
        "Separate several with semicolons.",
    )
    confluence_email: str | None = Field(None, description="The Atlassian account that reads Confluence.")
    confluence_token: SecretStr | None = Field(None, description="That account's API token.")
    confluence_api_url: str | None = Field(
        None, description="For a token with scopes: `https://api.atlassian.com/ex/confluence/CLOUD_ID`."
    )
    notion_token: SecretStr | None = Field(None, description="The secret of an internal Notion integration.")
    notion_api_url: str = Field("https://api.notion.com", description="Where Notion's API is, for a test server.")

    @field_validator("web_authorization", mode="before")
    @classmethod
    def _by_site(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pairs = [entry.partition("=") for entry in value.split(";") if entry.strip()]
        if not all("://" in site and header.strip() and header.isascii() for site, _, header in pairs):
            raise ValueError("write it as https://host=Bearer TOKEN")
        return {site.strip(): header.strip() for site, _, header in pairs}
