"""Google's Gemini, through LlamaIndex."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from rag.models.base import LanguageModel
from rag.models.failures import Cause, ModelFailure, cause_of, seconds_in
from rag.models.options import DEFAULT_GEMINI_MODEL, ModelOptions

if TYPE_CHECKING:
    from google.genai.errors import APIError
    from httpx import AsyncClient
    from llama_index.core.llms import LLM

MAX_OUTPUT_TOKENS = 8192
"""Far more than an answer needs, because thinking is paid from it too."""
CONTEXT_WINDOW = 1_000_000


class GeminiModel(LanguageModel):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options.model or DEFAULT_GEMINI_MODEL, options.model_timeout)
        self._key = options.google_api_key.get_secret_value() if options.google_api_key else ""
        self._base_url = options.gemini_base_url
        self._http: AsyncClient | None = None

    def _load(self) -> LLM:
        import httpx
        from llama_index.llms.google_genai import GoogleGenAI

        # Left to itself the SDK uses aiohttp, and sleeps up to ten seconds before retrying a failed connection.
        self._http = httpx.AsyncClient(timeout=None)
        http_options: Any = {"base_url": self._base_url, "httpx_async_client": self._http}
        # Without both sizes, the constructor asks the server for them.
        return GoogleGenAI(
            model=self.name,
            api_key=self._key,
            max_tokens=MAX_OUTPUT_TOKENS,
            context_window=CONTEXT_WINDOW,
            max_retries=0,
            http_options=http_options,
        )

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
        from google.genai.errors import APIError

        if isinstance(error, APIError):
            return _refusal(error)
        if isinstance(error, httpx.TransportError):
            return ModelFailure(Cause.UNREACHABLE)
        # LlamaIndex tells of a blocked prompt and of each finish reason only in a message.
        if "terminated early: MAX_TOKENS" in str(error):
            return ModelFailure(Cause.CUT_OFF)
        if "terminated early" in str(error) or "no candidates" in str(error):
            return ModelFailure(Cause.BLOCKED)
        return ModelFailure(Cause.MALFORMED)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()


def _thinking(model: str) -> dict[str, str] | None:
    """The least thinking that the model accepts. Some reject `minimal`, and those before 3 have no levels."""
    if model == DEFAULT_GEMINI_MODEL:
        return {"thinking_level": "MINIMAL"}
    return {"thinking_level": "LOW"} if re.search(r"gemini-(?![12]\.)", model) else None


def _refusal(error: APIError) -> ModelFailure:
    body = error.details.get("error") if isinstance(error.details, dict) else None
    listed = body.get("details") if isinstance(body, dict) else None
    details = [detail for detail in listed or () if isinstance(detail, dict)]
    if any("PerDay" in str(detail.get("violations")) for detail in details):
        return ModelFailure(Cause.QUOTA, error.code)
    # A wrong or expired key comes as 400.
    if any(str(detail.get("reason")).startswith("API_KEY") for detail in details):
        return ModelFailure(Cause.KEY, error.code)
    delay = next((detail["retryDelay"] for detail in details if "retryDelay" in detail), None)
    return ModelFailure(cause_of(error.code), error.code, seconds_in(delay))
