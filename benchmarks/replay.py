"""A loopback model server whose replies are files, so that a model's run can be measured again without the model."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import httpx
from aiohttp import web
from aiohttp.test_utils import TestServer

CHARACTERS_A_TOKEN = 4


@dataclass
class Replay:
    """The reply to a prompt is FOLDER/KEY.reply.json, where KEY is the first 12 digits of the prompt's SHA-256."""

    folder: Path
    source: str | None = None
    """An OpenAI-compatible server that is asked for each reply that the folder lacks."""
    url: str = ""
    calls: int = 0
    tokens: int = 0
    missing: int = 0

    async def handle(self, http: web.Request) -> web.Response:
        request = await http.json()
        sections = [(message["role"], message["content"]) for message in request["messages"]]
        sections.append(("reply format", json.dumps(request.get("response_format"))))
        prompt = "\n\n".join(f"=== {name}\n{text}" for name, text in sections) + "\n"
        file = self.folder / f"{sha256(prompt.encode()).hexdigest()[:12]}.reply.json"
        self.calls += 1
        self.tokens += len(prompt) // CHARACTERS_A_TOKEN
        if self.source and not file.exists():
            file.write_text(await self._fetch(request), encoding="utf-8")
        if not file.exists():
            self.missing += 1
            return web.json_response({"error": {"message": "No reply was recorded."}}, status=400)
        message = {"role": "assistant", "content": file.read_text(encoding="utf-8")}
        return web.json_response({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

    async def _fetch(self, request: dict[str, Any]) -> str:
        async with httpx.AsyncClient(timeout=None) as client:
            response = await client.post(f"{self.source}/chat/completions", json=request)
        return str(response.raise_for_status().json()["choices"][0]["message"]["content"])


@asynccontextmanager
async def replaying(folder: Path, source: str | None = None) -> AsyncIterator[Replay]:
    replay, app = Replay(folder, source), web.Application()
    app.router.add_post("/v1/chat/completions", replay.handle)
    async with TestServer(app, host="127.0.0.1") as server:
        replay.url = f"http://127.0.0.1:{server.port}/v1"
        yield replay
