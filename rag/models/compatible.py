"""Any server with OpenAI's chat API, such as Ollama, vLLM or llama.cpp, through LlamaIndex."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from rag.models.base import LanguageModel
from rag.models.failures import Cause, ModelFailure, cause_of, seconds_in
from rag.models.options import ModelOptions

if TYPE_CHECKING:
    from llama_index.core.llms import LLM, ChatResponse
    from openai import AsyncOpenAI

MAX_OUTPUT_TOKENS = 2048
NO_KEY = "none"
"""Given no key at all, the SDK would send this server the one in OPENAI_API_KEY."""

_STOPS = {"length": Cause.CUT_OFF, "content_filter": Cause.BLOCKED}


class CompatibleModel(LanguageModel):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options.model or "", options.model_timeout)
        self._url = options.model_url
        self._key = options.model_key.get_secret_value() if options.model_key else NO_KEY
        self._client: AsyncOpenAI | None = None

    def _load(self) -> LLM:
        from llama_index.llms.openai_like import OpenAILike
        from openai import AsyncOpenAI

        self._client = AsyncOpenAI(base_url=self._url, api_key=self._key, max_retries=0, timeout=None)
        # The SDK imports this lazily, which would stall the event loop in the first call.
        _ = self._client.chat.completions
        return OpenAILike(
            model=self.name,
            api_base=self._url,
            api_key=self._key,
            is_chat_model=True,
            temperature=0,
            max_tokens=MAX_OUTPUT_TOKENS,
            max_retries=0,
            async_openai_client=self._client,
        )

    def _structured(self, reply_type: type[BaseModel]) -> dict[str, Any]:
        schema = {"name": reply_type.__name__, "schema": reply_type.model_json_schema()}
        return {"response_format": {"type": "json_schema", "json_schema": schema}}

    def _text(self, response: ChatResponse) -> str:
        completion: Any = response.raw
        choice = completion.choices[0]
        if cause := Cause.BLOCKED if choice.message.refusal else _STOPS.get(choice.finish_reason):
            raise ModelFailure(cause)
        return super()._text(response)

    def _failure(self, error: Exception) -> ModelFailure:
        import openai

        if isinstance(error, openai.APIStatusError):
            cause = Cause.QUOTA if error.code == "insufficient_quota" else cause_of(error.status_code)
            return ModelFailure(cause, error.status_code, seconds_in(error.response.headers.get("retry-after")))
        return ModelFailure(Cause.UNREACHABLE if isinstance(error, openai.APIConnectionError) else Cause.MALFORMED)

    async def close(self) -> None:
        if self._client:
            await self._client.close()
