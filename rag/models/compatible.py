"""Any server with OpenAI's chat API, such as Ollama, vLLM or llama.cpp, through LlamaIndex."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from rag.models.base import LanguageModel, Prompt
from rag.models.failures import Cause, ModelFailure, cause_of, seconds_in, unreachable
from rag.models.options import ModelOptions

if TYPE_CHECKING:
    from llama_index.core.llms import LLM, ChatResponse

MAX_OUTPUT_TOKENS = 2048
MAX_REASONING_TOKENS = 8192
"""A reasoning model pays for its thinking from the same allowance."""
NO_KEY = "none"
"""Given no key at all, the SDK would send this server the one in OPENAI_API_KEY."""

_STOPS = {"length": Cause.CUT_OFF, "content_filter": Cause.BLOCKED}


class CompatibleModel(LanguageModel):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options.model or "", options.model_timeout, options.model_key)
        self._url = options.model_url
        self._reasons = False

    def _load(self) -> LLM:
        from llama_index.llms.openai_like import OpenAILike
        from openai import AsyncOpenAI

        client = AsyncOpenAI(base_url=self._url, api_key=self._key or NO_KEY, max_retries=0, timeout=None)
        self._clients.push_async_callback(client.close)
        # The SDK imports this lazily, which would stall the event loop in the first call.
        _ = client.chat.completions
        return OpenAILike(
            model=self.name,
            api_base=self._url,
            api_key=self._key or NO_KEY,
            is_chat_model=True,
            max_retries=0,
            async_openai_client=client,
        )

    def _structured(self, reply_type: type[BaseModel]) -> dict[str, Any]:
        from openai import omit

        schema = {"name": reply_type.__name__, "schema": reply_type.model_json_schema()}
        shape = {"response_format": {"type": "json_schema", "json_schema": schema}}
        if self._reasons:
            return {**shape, "temperature": omit, "max_completion_tokens": MAX_REASONING_TOKENS}
        return {**shape, "temperature": 0, "max_tokens": MAX_OUTPUT_TOKENS}

    async def _attempt(self, prompt: Prompt, reply_type: type[BaseModel], deadline: float) -> str:
        """A reasoning model is known only by its refusal of the usual arguments, which is then remembered."""
        was_known = self._reasons
        try:
            return await super()._attempt(prompt, reply_type, deadline)
        except ModelFailure as failure:
            named = any(argument in failure.said for argument in ("max_tokens", "temperature"))
            # A prompt that is too long is refused in words that name max_tokens too.
            unsupported = any(words in failure.said.lower() for words in ("unsupported", "not support"))
            if was_known or failure.cause is not Cause.REJECTED or not (named and unsupported):
                raise
        self._reasons = True
        return await super()._attempt(prompt, reply_type, deadline)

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
            said = error.body.get("message") if isinstance(error.body, dict) else None
            wait = seconds_in(error.response.headers.get("retry-after"))
            return ModelFailure(cause, error.status_code, wait, str(said or error.body or ""))
        return unreachable(error) if isinstance(error, openai.APIConnectionError) else ModelFailure(Cause.MALFORMED)
