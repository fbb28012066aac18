"""Google's Gemini, by an API key or on Vertex AI, through LlamaIndex."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from rag.models.base import LanguageModel
from rag.models.failures import Cause, ModelFailure, cause_of, seconds_in, unreachable
from rag.models.options import DEFAULT_GEMINI_MODEL, ModelOptions

if TYPE_CHECKING:
    from google.genai.errors import APIError
    from llama_index.core.llms import LLM

MAX_OUTPUT_TOKENS = 8192
"""Far more than an answer needs, because thinking is paid from it too."""
CONTEXT_WINDOW = 1_000_000
CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class GeminiModel(LanguageModel):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options.model or DEFAULT_GEMINI_MODEL, options.model_timeout, options.google_api_key)
        self._options = options
        self._project = options.vertex_project if options.use_vertex else None

    def _load(self) -> LLM:
        import httpx
        from google.genai import Client
        from llama_index.llms.google_genai import GoogleGenAI

        access: dict[str, Any] = {"api_key": self._key}
        if self._project:
            access = {"project": self._project, "location": self._options.vertex_location}
            access["credentials"] = _service_account(self._options.vertex_credentials)
        # Left to itself the SDK uses aiohttp, and sleeps up to ten seconds before retrying a failed connection.
        client = httpx.AsyncClient(timeout=None)
        self._clients.push_async_callback(client.aclose)
        http_options: Any = {"base_url": self._options.gemini_base_url, "httpx_async_client": client}
        # Without both sizes, the constructor asks the server for them.
        llm = GoogleGenAI(
            model=self.name,
            vertexai_config={"project": "unused", "location": "global"},
            max_tokens=MAX_OUTPUT_TOKENS,
            context_window=CONTEXT_WINDOW,
            max_retries=0,
            http_options=dict(http_options),  # type: ignore[arg-type]
        )
        # LlamaIndex takes any GOOGLE_GENAI_USE_VERTEXAI but "false" for true, and then drops the key. It accepts no
        # client, so it is given a project that spares it a search for credentials, and its own client is replaced.
        llm._client = Client(vertexai=self._options.use_vertex, http_options=http_options, **access)
        return llm

    def _structured(self, reply_type: type[BaseModel]) -> dict[str, Any]:
        config = {
            "response_mime_type": "application/json",
            "response_schema": reply_type,
            "thinking_config": _thinking(self.name),
            "automatic_function_calling": {"disable": True},
        }
        return {"generation_config": config}

    def _failure(self, error: Exception) -> ModelFailure:
        import httpx
        from google.auth import exceptions
        from google.genai.errors import APIError

        if isinstance(error, APIError):
            return _refusal(error, Cause.IDENTITY if self._project else Cause.KEY)
        if isinstance(error, httpx.TransportError | exceptions.TransportError):
            return unreachable(error)
        if isinstance(error, exceptions.GoogleAuthError):
            return ModelFailure(Cause.IDENTITY, said=str(error))
        # LlamaIndex tells of a blocked prompt and of each finish reason only in a message.
        if "terminated early: MAX_TOKENS" in str(error):
            return ModelFailure(Cause.CUT_OFF)
        if "terminated early" in str(error) or "no candidates" in str(error):
            return ModelFailure(Cause.BLOCKED)
        return ModelFailure(Cause.MALFORMED)


def _thinking(model: str) -> dict[str, str] | None:
    """The least thinking that the model accepts. Some reject `minimal`, and those before 3 have no levels."""
    if model == DEFAULT_GEMINI_MODEL:
        return {"thinking_level": "MINIMAL"}
    return {"thinking_level": "LOW"} if re.search(r"gemini-(?![12]\.)", model) else None


def _service_account(path: Path | None) -> object:
    """None leaves it to Google's library, which knows other kinds of identity but does not read `.env`."""
    from google.oauth2.service_account import Credentials

    try:
        info = json.loads(path.read_bytes()) if path else {}
        if info.get("type") != "service_account":
            return None
        return Credentials.from_service_account_info(info, scopes=[CLOUD_SCOPE])  # type: ignore[no-untyped-call]
    except (OSError, ValueError, AttributeError):
        raise ModelFailure(Cause.IDENTITY, said=f"{path} cannot be read as a service account's key.") from None


def _refusal(error: APIError, denied: Cause) -> ModelFailure:
    said = error.message or ""
    body = error.details.get("error") if isinstance(error.details, dict) else None
    listed = body.get("details") if isinstance(body, dict) else None
    details = [detail for detail in listed or () if isinstance(detail, dict)]
    if any("PerDay" in str(detail.get("violations")) for detail in details):
        return ModelFailure(Cause.QUOTA, error.code, said=said)
    # A wrong or expired key comes as 400.
    if any(str(detail.get("reason")).startswith("API_KEY") for detail in details):
        return ModelFailure(Cause.KEY, error.code, said=said)
    delay = next((detail["retryDelay"] for detail in details if "retryDelay" in detail), None)
    cause = cause_of(error.code)
    return ModelFailure(denied if cause is Cause.KEY else cause, error.code, seconds_in(delay), said)
