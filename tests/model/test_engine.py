"""Gemini behind the whole product: settings, wiring, retrieval and the cache."""

import pytest

from bot.settings import Settings
from bot.wiring import open_services
from rag.library.records import MEMBER
from rag.models import base
from tests.support import model_server as fake
from tests.support.orchard import FILES, TODAY, asked

BOOTS = "How much is the boot allowance?"
WORDED = "You get $85 a year for boots."


def boots(request):
    quote = "boot allowance of $85"
    return {"claims": [{"passage": request.passage_with(quote), "quote": quote, "statement": WORDED}]}


@pytest.fixture
def settings(server, request):
    return Settings(**server.gemini_settings, model_timeout=30, **getattr(request, "param", {}))


@pytest.fixture
async def ask(settings, embedder, cross_encoder, tmp_path):
    async with open_services(settings, embedder, cross_encoder) as services:
        for name in ("handbook.md", "pay.md"):
            (tmp_path / name).write_text(FILES[name])
            await services.pipeline.ingest_path(tmp_path / name)
        view = await services.library.view(MEMBER, TODAY)
        yield lambda text: services.engine.answer(asked(text), view)


async def test_each_failure_gives_the_keyless_answer_and_only_a_verified_one_is_cached(ask, server, monkeypatch):
    monkeypatch.setattr(base, "BACKOFF_SECONDS", (0.01, 0.01))
    monkeypatch.setattr(base, "LONGEST_PAUSE_SECONDS", 0)
    failures = [
        ([fake.rate_limited("60s")], "is busy"),
        ([fake.DAILY_QUOTA], "quota"),
        ([fake.OVERLOADED] * 3, "is unavailable"),
        ([fake.BLOCKED_PROMPT], "declined"),
        ([fake.gemini_reply(None, "SAFETY")], "declined"),
        ([fake.gemini_reply('{"claims": [', "MAX_TOKENS")], "ran out of room"),
        (["It is $999."], "could not be read"),
        ([{"claims": [{"passage": 1, "quote": "", "statement": "It is $999."}]}], "could not be verified"),
    ]
    for replies, warning in failures:
        server.will(*replies)
        answer = await ask(BOOTS)
        assert "boot allowance of $85" in answer.text and answer.citations and not answer.cached
        assert warning in answer.notes[-1] and not server.replies
    server.will(boots)
    first, second = await ask(BOOTS), await ask(BOOTS)
    assert (first.text, first.notes, first.cached) == (WORDED, [], False)
    assert (second.text, second.cached) == (WORDED, True)
    assert first.context and [citation.section for citation in first.citations] == ["Boots"]


async def test_a_sure_computed_answer_is_never_left_to_the_model(ask, server):
    pay = "What is the annual pay for K-01 step 2?"
    assert "34,500" in (await ask(pay)).text and not server.requests
    server.will(boots)
    both = await ask(f"{pay} {BOOTS}")
    assert "34,500" in both.text and WORDED in both.text
    assert [citation.document for citation in both.citations] == ["pay.md", "handbook.md"]


@pytest.mark.parametrize("settings", [{"reranker": "model"}], indirect=True)
async def test_the_model_can_rerank_and_the_local_encoder_stands_in_when_it_fails(ask, server):
    def ranking(request):
        best, count = request.passage_with("boot allowance"), request.message.count("</passage>")
        return {"scores": [{"passage": number, "score": 10 * (number == best)} for number in range(1, count + 1)]}

    server.will(ranking, boots, fake.BLOCKED_PROMPT, boots)
    for question in (BOOTS, "What is the boot allowance?"):
        answer = await ask(question)
        assert answer.text == WORDED and "boot allowance" in answer.context[0].text
    assert len(server.requests) == 4
