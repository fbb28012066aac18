"""The real SDKs against a loopback server."""

import asyncio
import json
import logging
import ssl
from contextlib import asynccontextmanager
from typing import Literal

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pydantic import BaseModel, Field, create_model

from bot.settings import load_settings
from rag.answering.leading import replies
from rag.errors import PolicybotError, Unavailable
from rag.models import base
from rag.models.base import Prompt
from rag.models.compatible import CompatibleModel
from rag.models.failures import Cause, ModelFailure, unreachable
from rag.models.gemini import GeminiModel
from rag.models.options import ModelOptions
from tests.support import model_server as fake
from tests.support.model_server import Raw, gemini_reply, google_error, openai_reply, rate_limited

PROMPT = Prompt("Be brief.", "A private question")
GOOD = {"word": "pear"}


class Reply(BaseModel):
    word: str


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(base, "BACKOFF_SECONDS", (0.01, 0.01))


@asynccontextmanager
async def opened(model):
    try:
        yield model
    finally:
        await model.close()


def compatible(server, **options):
    return opened(
        CompatibleModel(ModelOptions(model_url=f"{server.url}/v1", model="tiny", model_timeout=30, **options))
    )


async def failure_of(model):
    with pytest.raises(ModelFailure) as raised:
        await model.ask(PROMPT, Reply)
    assert "private" not in str(raised.value) and fake.KEY not in str(raised.value)
    return raised.value


async def test_gemini_is_asked_once_for_json_with_little_thinking(server, gemini, counted):
    server.will(GOOD)
    assert await gemini.ask(PROMPT, Reply) == Reply(word="pear")
    [request] = server.requests
    config = request.body["generationConfig"]
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert request.headers["x-goog-api-key"] == fake.KEY
    assert (request.instructions, request.message) == (PROMPT.instructions, PROMPT.message)
    assert config["responseMimeType"] == "application/json" and "word" in config["responseSchema"]["properties"]
    assert list(config["thinkingConfig"].values()) == ["MINIMAL"]
    assert config["maxOutputTokens"] >= 4096 and "temperature" not in config
    assert counted("model_tokens", "sent") == fake.SENT_TOKENS
    assert counted("model_tokens", "received") == fake.REPLY_TOKENS + fake.THOUGHT_TOKENS


@pytest.mark.parametrize(("name", "levels"), [("gemini-3.8-flash", ["LOW"]), ("gemini-2.5-flash-lite", [])])
async def test_other_geminis_get_a_thinking_level_that_they_accept(server, name, levels):
    server.will(GOOD)
    async with opened(GeminiModel(ModelOptions(**server.gemini_settings, model=name))) as model:
        await model.ask(PROMPT, Reply)
    assert list(server.requests[0].body["generationConfig"].get("thinkingConfig", {}).values()) == levels


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (fake.OVERLOADED, Cause.SERVER, 3),
        (Raw(502, "<html>Bad gateway</html>"), Cause.SERVER, 3),
        (fake.HANG_UP, Cause.UNREACHABLE, 3),
        (google_error(429, "RESOURCE_EXHAUSTED"), Cause.BUSY, 3),
        (rate_limited("45s"), Cause.BUSY, 1),
        (fake.DAILY_QUOTA, Cause.QUOTA, 1),
        (fake.BAD_KEY, Cause.KEY, 1),
        (google_error(404, "NOT_FOUND"), Cause.NO_MODEL, 1),
    ],
)
async def test_a_gemini_outage_is_named_and_pauses_calls(server, gemini, counted, reply, cause, calls):
    server.will(*[reply] * 9)
    assert (await failure_of(gemini)).cause is cause
    assert (await failure_of(gemini)).cause is cause
    assert len(server.requests) == calls
    assert (counted("model_failures", cause.name.lower()), counted("model_failures", "paused")) == (1, 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (fake.BLOCKED_PROMPT, Cause.BLOCKED),
        (gemini_reply(None, "SAFETY"), Cause.BLOCKED),
        (gemini_reply(None, "MAX_TOKENS"), Cause.CUT_OFF),
        (gemini_reply('{"word": "pear"}', "MAX_TOKENS"), Cause.CUT_OFF),
        (gemini_reply(None), Cause.MALFORMED),
        (google_error(400, "INVALID_ARGUMENT"), Cause.REJECTED),
        ('{"word": ', Cause.MALFORMED),
        ({"other": 1}, Cause.MALFORMED),
        (Raw(200, "<html>Sign in to the proxy</html>"), Cause.MALFORMED),
    ],
)
async def test_one_bad_gemini_reply_is_neither_retried_nor_held_against_the_next(server, gemini, reply, cause):
    server.will(reply, GOOD)
    assert (await failure_of(gemini)).cause is cause
    assert (await gemini.ask(PROMPT, Reply)).word == "pear"


async def test_a_retry_waits_as_long_as_gemini_asks(server, gemini):
    server.will(rate_limited("0.3s"), fake.OVERLOADED, GOOD)
    assert (await gemini.ask(PROMPT, Reply)).word == "pear"
    assert server.requests[1].time - server.requests[0].time >= 0.3


async def test_a_call_that_hangs_ends_at_the_deadline(server):
    server.will(fake.HANG)
    async with opened(GeminiModel(ModelOptions(**server.gemini_settings, model_timeout=0.2))) as model:
        assert (await failure_of(model)).cause is Cause.TIMEOUT


async def test_calls_resume_after_the_pause(server, gemini, monkeypatch):
    monkeypatch.setattr(base, "PAUSE_SECONDS", 0.01)
    server.will(fake.BAD_KEY, GOOD)
    await failure_of(gemini)
    await asyncio.sleep(0.02)
    assert (await gemini.ask(PROMPT, Reply)).word == "pear"


async def test_the_check_names_the_remedy_and_ignores_a_pause(server, gemini):
    server.will(fake.BAD_KEY, {"ready": True})
    with pytest.raises(Unavailable, match=r"refused the API key.*GOOGLE_API_KEY"):
        await gemini.check()
    await gemini.check()
    assert len(server.requests) == 2


async def test_a_compatible_server_gets_the_schema_and_only_its_own_key(server, monkeypatch, counted):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    server.will(GOOD, '<think>{"word": "no"}</think>Here:\n```json\n{"word": "pear"}\n```')
    for options in ({}, {"model_key": "own"}):
        async with compatible(server, **options) as model:
            assert (await model.ask(PROMPT, Reply)).word == "pear"
    assert [request.headers["Authorization"] for request in server.requests] == ["Bearer none", "Bearer own"]
    body = server.requests[0].body
    assert body["model"] == "tiny" and "word" in body["response_format"]["json_schema"]["schema"]["properties"]
    assert counted("model_tokens", "received") == 2 * fake.REPLY_TOKENS


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (Raw(503, {}), Cause.SERVER, 3),
        (fake.HANG_UP, Cause.UNREACHABLE, 3),
        (Raw(429, {}, {"Retry-After": "90"}), Cause.BUSY, 1),
        (Raw(429, {"error": {"code": "insufficient_quota"}}), Cause.QUOTA, 1),
        (Raw(401, {}), Cause.KEY, 1),
        (openai_reply('{"word": "pear"}', "length"), Cause.CUT_OFF, 1),
        (openai_reply(None, "content_filter"), Cause.BLOCKED, 1),
        (Raw(200, "<html>It works!</html>"), Cause.MALFORMED, 1),
    ],
)
async def test_a_compatible_servers_failure_is_named(server, reply, cause, calls):
    server.will(*[reply] * 9)
    async with compatible(server) as model:
        assert (await failure_of(model)).cause is cause
    assert len(server.requests) == calls


@pytest.mark.parametrize("variable", ["GOOGLE_API_KEY", "GEMINI_API_KEY"])
def test_either_variable_gives_the_key(monkeypatch, variable):
    monkeypatch.setenv(variable, "abc")
    settings = load_settings()
    assert settings.google_api_key.get_secret_value() == "abc"
    assert settings.without_model().google_api_key is None


def test_a_server_needs_a_models_name(monkeypatch):
    monkeypatch.setenv("POLICYBOT_MODEL_URL", "http://127.0.0.1:1/v1")
    with pytest.raises(PolicybotError, match="needs POLICYBOT_MODEL"):
        load_settings()


def refusal(message, status=400):
    return Raw(status, {"error": {"code": status, "message": message}})


async def test_only_the_check_gives_the_servers_own_error(server, gemini, caplog):
    caplog.set_level(logging.INFO)
    error = refusal(f"A private question\x1b[2J was sent with {fake.KEY}" + "!" * 999)
    async with compatible(server, model_key=fake.KEY) as other:
        for model in (gemini, other):
            server.will(error, error)
            await failure_of(model)
            with pytest.raises(
                Unavailable, match=r"HTTP 400.*Its error: A private question .2J was sent with .key."
            ) as raised:
                await model.check()
            assert len(str(raised.value)) < 600
    assert "private" not in caplog.text + str([vars(record) for record in caplog.records])


def test_an_untrusted_certificate_is_told_from_a_dead_server():
    error = ConnectionError()
    assert unreachable(error).cause is Cause.UNREACHABLE
    error.__cause__ = ssl.SSLCertVerificationError("self-signed certificate")
    assert "POLICYBOT_CA_FILE" in str(unreachable(error))


@pytest.mark.parametrize(
    "message",
    [
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "'temperature' does not support 0 with this model.",
    ],
)
async def test_a_reasoning_model_is_asked_again_in_its_own_way_and_remembered(server, message):
    server.will(refusal(message), GOOD, GOOD, refusal(message))
    async with compatible(server) as model:
        assert [(await model.ask(PROMPT, Reply)).word for _ in range(2)] == ["pear"] * 2
        assert (await failure_of(model)).cause is Cause.REJECTED
    sent = [request.body.keys() & {"max_tokens", "temperature", "max_completion_tokens"} for request in server.requests]
    assert sent == [{"max_tokens", "temperature"}, *[{"max_completion_tokens"}] * 3]


async def test_a_prompt_that_is_too_long_is_not_taken_for_a_reasoning_model(server):
    server.will(refusal("'max_tokens' is too large for this model's context"), GOOD)
    async with compatible(server) as model:
        assert (await failure_of(model)).cause is Cause.REJECTED
        await model.ask(PROMPT, Reply)
    assert server.requests[1].body["temperature"] == 0


@pytest.fixture
def configured(server, monkeypatch):
    def model(**variables):
        for name, value in {"GOOGLE_GEMINI_BASE_URL": server.url, **variables}.items():
            monkeypatch.setenv(name, value)
        settings = load_settings()
        assert settings.wants_gemini and not settings.without_model().wants_gemini
        return opened(GeminiModel(settings))

    return model


@pytest.mark.parametrize(
    ("value", "path"),
    [*((off, "/v1beta/models") for off in ("False", "0", "no", "")), ("True", "/v1beta1/publishers/google")],
)
async def test_the_key_is_kept_whatever_the_vertex_variable_says(server, configured, value, path):
    server.will(GOOD)
    async with configured(GOOGLE_API_KEY=fake.KEY, GOOGLE_GENAI_USE_VERTEXAI=value) as model:
        await model.ask(PROMPT, Reply)
    [request] = server.requests
    assert request.path.startswith(path) and request.headers["x-goog-api-key"] == fake.KEY


async def test_vertex_ai_is_reached_as_a_service_account(server, configured, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "bot@orchard.example", "token_uri": f"{server.url}/token"}
    (file := tmp_path / "account.json").write_text(json.dumps(account | {"private_key": key.decode()}))
    vertex = {"GOOGLE_GENAI_USE_VERTEXAI": "1", "GOOGLE_CLOUD_PROJECT": "orchard", "GOOGLE_CLOUD_LOCATION": "us-east4"}
    server.will(GOOD, google_error(403, "PERMISSION_DENIED"))
    async with configured(**vertex, GOOGLE_APPLICATION_CREDENTIALS=str(file)) as model:
        assert (await model.ask(PROMPT, Reply)).word == "pear"
        assert (await failure_of(model)).cause is Cause.IDENTITY
    request = server.requests[0]
    assert request.path.startswith("/v1beta1/projects/orchard/locations/us-east4/publishers/google/models/")
    assert request.headers["Authorization"] == f"Bearer {fake.CLOUD_TOKEN}"

    file.write_text("not a key")
    async with configured(**vertex, GOOGLE_APPLICATION_CREDENTIALS=str(file)) as model:
        with pytest.raises(Unavailable, match=r"account\.json cannot be read"):
            await model.check()


@pytest.mark.parametrize(
    ("field", "fault"),
    [
        ((Literal["yes", ""], ...), "cannot be empty"),
        ((create_model("Empty"), ...), "non-empty"),
        ((list, ...), "items"),
        ((list[str], Field(max_length=500)), "too many states"),
    ],
)
async def test_the_test_server_refuses_a_schema_that_gemini_would(server, gemini, field, fault):
    server.will(GOOD)
    with pytest.raises(ModelFailure) as raised:
        await gemini.ask(PROMPT, create_model("Odd", word=field))
    assert raised.value.cause is Cause.REJECTED and fault in raised.value.said


async def test_gemini_takes_the_answers_schema_and_writes_the_citations_before_the_text(server, gemini):
    rows = {"table": "T1", "filters": [{"column": "Town", "operator": "=", "value": "Appleby"}]}
    claim = {"cites": [3], "calculations": ["85 * 3"], "text": "It is $255."}
    server.will({"outcome": "answer", "look_up": {"rows": [rows]}, "claims": [claim]})
    reply = await gemini.ask(PROMPT, replies.Reply)
    assert (reply.claims[0].model_dump(), reply.look_up.rows[0].filters[0].value) == (claim, "Appleby")
    schema = server.requests[0].body["generationConfig"]["responseSchema"]
    assert schema["properties"].keys() == replies.Reply.model_fields.keys()
    statement = schema["properties"]["claims"]["items"]
    assert statement.get("propertyOrdering", statement.get("property_ordering")) == ["cites", "calculations", "text"]
