"""Every setting, read from the environment and `.env`. Each part declares its own in an `options` module."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Literal

from dotenv import dotenv_values
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.conversation.options import ConversationOptions
from bot.network import NetworkOptions, set_up_network
from bot.slack.options import SlackOptions
from bot.teams.options import TeamsOptions
from ingestion.options import ReadingOptions
from ingestion.sources.options import SourceOptions
from rag.answering.options import AnswerOptions
from rag.errors import PolicybotError
from rag.library.options import LibraryOptions

PREFIX = "POLICYBOT_"
ENV_FILE = Path(".env")


class Settings(
    BaseSettings,
    LibraryOptions,
    SourceOptions,
    ReadingOptions,
    AnswerOptions,
    ConversationOptions,
    SlackOptions,
    TeamsOptions,
    NetworkOptions,
):
    """A field `data_dir` is set by POLICYBOT_DATA_DIR, unless it has a validation alias."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_file=ENV_FILE, env_ignore_empty=True, extra="ignore", validate_by_name=True
    )

    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="How much `serve` and `worker` log. No level logs questions, documents or tokens."
    )


def load_settings() -> Settings:
    """Also hands the proxy and certificate settings to this process's clients."""
    try:
        encoding = _encoding(ENV_FILE)
        settings = Settings(_env_file_encoding=encoding)
        env_file = dotenv_values(ENV_FILE, encoding=encoding) if ENV_FILE.is_file() else {}
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "save it as UTF-8"
        raise PolicybotError(f"{ENV_FILE.resolve()} cannot be read: {cause}.") from None
    except ValidationError as error:
        # Pydantic's own message repeats the value, which may be a secret.
        faults = [f"{_variable(fault['loc'])}{fault['msg']}" for fault in error.errors()]
        raise PolicybotError("Bad setting: " + "; ".join(faults)) from None
    set_up_network(env_file, settings.ca_file, settings.data_dir)
    return settings


def _encoding(path: Path) -> str:
    """PowerShell writes UTF-16, and Notepad a byte order mark."""
    return json.detect_encoding(path.read_bytes()) if path.is_file() else "utf-8"


def _variable(location: tuple[int | str, ...]) -> str:
    if not location:
        return ""
    name = str(location[0])
    return f"{name if name.isupper() else PREFIX + name.upper()}: "
