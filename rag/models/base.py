"""What every language model does: a typed reply before a deadline, or a failure that names its cause."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, SecretStr, ValidationError

from rag.errors import Unavailable
from rag.metrics import MODEL_FAILURES, MODEL_TOKENS
from rag.models.failures import Cause, ModelFailure

if TYPE_CHECKING:
    from llama_index.core.llms import LLM, ChatResponse

logger = logging.getLogger(__name__)
Reply = TypeVar("Reply", bound=BaseModel)

BACKOFF_SECONDS = (0.25, 1.0)
"""The wait before each retry, where the server names none."""
REPLY_SECONDS = 1.0
"""A retry that would leave the model less time than this is not worth waiting for."""
PAUSE_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 600.0
LONGEST_ERROR = 400

_THOUGHTS = re.compile(r"^\s*<think>.*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Prompt:
    instructions: str
    """Ours alone: no document's or person's text goes here."""
    message: str


class _Ready(BaseModel):
    ready: bool


class LanguageModel(ABC):
    """The only layer that retries. After an outage it fails at once for a while, so that answers stay quick."""

    def __init__(self, name: str, timeout: float, key: SecretStr | None) -> None:
        self.name = name
        self._key = key.get_secret_value() if key else ""
        self._timeout = timeout
        self._llm: LLM | None = None
        self._clients = AsyncExitStack()
        self._loading = asyncio.Lock()
        self._outage: ModelFailure | None = None
        self._paused_until = 0.0

    @abstractmethod
    def _load(self) -> LLM:
        """Import the SDK and build its client, with its own retries off and no network call."""

    @abstractmethod
    def _structured(self, reply_type: type[BaseModel]) -> dict[str, Any]:
        """The arguments of a chat call that ask for this type."""

    @abstractmethod
    def _failure(self, error: Exception) -> ModelFailure:
        """What an exception of the SDK means."""

    def _text(self, response: ChatResponse) -> str:
        return response.message.content or ""

    async def close(self) -> None:
        await self._clients.aclose()

    async def warm(self) -> LLM:
        async with self._loading:
            if self._llm is None:
                self._llm = await asyncio.to_thread(self._load)
            return self._llm

    async def ask(self, prompt: Prompt, reply_type: type[Reply]) -> Reply:
        """Raises ModelFailure."""
        if self._outage and time.monotonic() < self._paused_until:
            MODEL_FAILURES.labels("paused").inc()
            raise self._outage.with_traceback(None)
        try:
            return _parse(await self._retrying(prompt, reply_type), reply_type)
        except ModelFailure as failure:
            label = failure.cause.name.lower()
            MODEL_FAILURES.labels(label).inc()
            logger.warning("The model gave no usable reply", extra={"cause": label, "status": failure.status})
            if failure.cause.is_outage:
                self._pause(failure)
            raise

    async def check(self) -> None:
        """Make one small call, even during a pause. Raises Unavailable with the cause and the server's own words.

        Those words are safe to print only here, where the request holds nobody's question.
        """
        self._outage = None
        try:
            await self.ask(Prompt("Reply in JSON.", 'Reply with {"ready": true}.'), _Ready)
        except ModelFailure as failure:
            said = failure.said.replace(self._key, "[key]") if self._key else failure.said
            said = " ".join("".join(each if each.isprintable() else " " for each in said).split())
            raise Unavailable(f"{failure} Its error: {said[:LONGEST_ERROR]}" if said else str(failure)) from None

    def _pause(self, failure: ModelFailure) -> None:
        seconds = LONGEST_PAUSE_SECONDS if failure.cause is Cause.QUOTA else failure.wait or PAUSE_SECONDS
        self._outage, self._paused_until = failure, time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS)

    async def _retrying(self, prompt: Prompt, reply_type: type[BaseModel]) -> str:
        # Loading the SDK is no fault of the model's, so the clock starts after it.
        await self.warm()
        deadline = asyncio.get_running_loop().time() + self._timeout
        for backoff in BACKOFF_SECONDS:
            try:
                return await self._attempt(prompt, reply_type, deadline)
            except ModelFailure as failure:
                wait = failure.wait or backoff
                if not failure.cause.may_pass or asyncio.get_running_loop().time() + wait + REPLY_SECONDS > deadline:
                    raise
            await asyncio.sleep(wait)
        return await self._attempt(prompt, reply_type, deadline)

    async def _attempt(self, prompt: Prompt, reply_type: type[BaseModel], deadline: float) -> str:
        llm = await self.warm()
        from llama_index.core.llms import ChatMessage

        messages = [ChatMessage(prompt.instructions, role="system"), ChatMessage(prompt.message, role="user")]
        try:
            async with asyncio.timeout_at(deadline):
                response = await llm.achat(messages, **self._structured(reply_type))
        except TimeoutError:
            raise ModelFailure(Cause.TIMEOUT) from None
        except Exception as error:
            # The SDKs' messages can repeat the request, and with it the question.
            raise self._failure(error) from None
        usage = response.additional_kwargs
        sent = usage.get("prompt_tokens") or 0
        MODEL_TOKENS.labels("sent").inc(sent)
        # Unlike the completion's own count, the total includes thinking, which is billed too.
        MODEL_TOKENS.labels("received").inc(max((usage.get("total_tokens") or 0) - sent, 0))
        return self._text(response)


def _parse(text: str, reply_type: type[Reply]) -> Reply:
    """A server that ignores the schema may wrap the JSON in thoughts, a code fence or a greeting."""
    text = _THOUGHTS.sub("", text)
    try:
        return reply_type.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        raise ModelFailure(Cause.MALFORMED) from None
