"""A loopback server with Gemini's API and OpenAI's chat API. It gives the replies that a test has queued."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic.alias_generators import to_camel

KEY, CLOUD_TOKEN = "test-key", "test-cloud-token"
SENT_TOKENS, REPLY_TOKENS, THOUGHT_TOKENS = 100, 20, 7


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def instructions(self):
        if "messages" in self.body:
            return self.body["messages"][0]["content"]
        return self.body["systemInstruction"]["parts"][0]["text"]

    @property
    def message(self):
        if "messages" in self.body:
            return self.body["messages"][-1]["content"]
        return self.body["contents"][-1]["parts"][0]["text"]


@dataclass
class Raw:
    """A response that is not a finished reply."""

    status: int
    body: dict | str
    headers: dict = field(default_factory=dict)


HANG, HANG_UP = object(), object()


def google_error(status, name, *details):
    return Raw(status, {"error": {"code": status, "message": "Scripted.", "status": name, "details": list(details)}})


def rate_limited(delay, quota="GenerateRequestsPerMinutePerProjectPerModel"):
    return google_error(
        429,
        "RESOURCE_EXHAUSTED",
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    )


def gemini_reply(text, reason="STOP"):
    content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
    usage = {
        "promptTokenCount": SENT_TOKENS,
        "candidatesTokenCount": REPLY_TOKENS,
        "thoughtsTokenCount": THOUGHT_TOKENS,
        "totalTokenCount": SENT_TOKENS + REPLY_TOKENS + THOUGHT_TOKENS,
    }
    return Raw(200, {"candidates": [{**content, "finishReason": reason}], "usageMetadata": usage})


def openai_reply(text, reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}
    usage = {
        "prompt_tokens": SENT_TOKENS,
        "completion_tokens": REPLY_TOKENS,
        "total_tokens": SENT_TOKENS + REPLY_TOKENS,
    }
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})


OVERLOADED = google_error(503, "UNAVAILABLE")
DAILY_QUOTA = rate_limited("1s", "GenerateRequestsPerDayPerProjectPerModel-FreeTier")
BAD_KEY = google_error(
    400, "INVALID_ARGUMENT", {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
)
BLOCKED_PROMPT = Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})


SCHEMA_FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "default", "example", "anyOf", "pattern"),
    *("items", "minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum"),
    *("properties", "required", "propertyOrdering", "minProperties", "maxProperties"),
}
BOUNDS = {"minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum", "pattern", "format"}
MOST_ENUM_VALUES, DEEPEST_SCHEMA = 100, 8


def schema_faults(schema, path="response_schema", depth=0):
    """Why Gemini would refuse a `responseSchema`, by its API reference and the errors that its users report.

    Its limit on complexity is not published, so bounds, long enums and deep nesting are all refused here.
    """
    schema = {to_camel(name) if "_" in name else name: value for name, value in schema.items()}
    kind, properties, values = str(schema.get("type")).upper(), schema.get("properties", {}), schema.get("enum", [])
    faults = {
        f"Unknown name {sorted(schema.keys() - SCHEMA_FIELDS)}": schema.keys() - SCHEMA_FIELDS,
        "type: must be specified": "anyOf" not in schema
        and kind not in ("STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT"),
        "properties: should be non-empty for OBJECT type": kind == "OBJECT" and not properties,
        "items: missing field": kind == "ARRAY" and not schema.get("items"),
        "required: property is not defined": set(schema.get("required", [])) - properties.keys(),
        "enum: only allowed for STRING type": values and kind != "STRING",
        "enum: cannot be empty": "" in values,
        "too many states for serving": schema.keys() & BOUNDS
        or len(values) > MOST_ENUM_VALUES
        or depth > DEEPEST_SCHEMA,
    }
    yield from (f"{path}: {fault}" for fault, found in faults.items() if found)
    inner = [*properties.items(), *enumerate(schema.get("anyOf", []))]
    for name, each in [*inner, *([("items", schema["items"])] if schema.get("items") else [])]:
        yield from schema_faults(each, f"{path}.{name}", depth + 1)


class LoopbackModel:
    """Queue a dict (the model's JSON), a string (its text), a Raw, HANG, HANG_UP, or a function of the Request."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.replies = []

    def will(self, *replies):
        self.replies += replies

    @property
    def gemini_settings(self):
        return {"GOOGLE_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.url}

    async def handle(self, http):
        request = Request(http.path, dict(http.headers), await http.json(), asyncio.get_running_loop().time())
        self.requests.append(request)
        schema = request.body.get("generationConfig", {}).get("responseSchema")
        if schema and (faults := list(schema_faults(schema))):
            error = {"code": 400, "message": "\n".join(faults), "status": "INVALID_ARGUMENT"}
            return web.json_response({"error": error}, status=400)
        reply = self.replies.pop(0) if self.replies else google_error(400, "NOTHING_QUEUED")
        if callable(reply):
            reply = reply(request)
        if reply is HANG:
            await asyncio.Event().wait()
        if reply is HANG_UP:
            http.transport.close()
            return web.Response()
        if not isinstance(reply, Raw):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = openai_reply(text) if "messages" in request.body else gemini_reply(text)
        if isinstance(reply.body, str):
            return web.Response(status=reply.status, text=reply.body, content_type="text/html")
        return web.json_response(reply.body, status=reply.status, headers=reply.headers)

    async def grant_token(self, http):
        """Google's token service, for a service account whose key file names this server."""
        if (await http.post()).get("assertion"):
            return web.json_response({"access_token": CLOUD_TOKEN, "expires_in": 3600})
        return web.json_response({"error": "invalid_grant"}, status=400)


@asynccontextmanager
async def loopback_model():
    model, app = LoopbackModel(), web.Application()
    app.router.add_post("/v1beta/models/{name}:generateContent", model.handle)
    app.router.add_post("/v1beta1/{place:.*}publishers/google/models/{name}:generateContent", model.handle)
    app.router.add_post("/token", model.grant_token)
    app.router.add_post("/v1/chat/completions", model.handle)
    async with TestServer(app, host="127.0.0.1") as server:
        model.url = f"http://127.0.0.1:{server.port}"
        yield model
