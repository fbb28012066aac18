import asyncio
from dataclasses import replace
from datetime import date

import pytest
from rag.answering.generation import Written
from rag.answering.prose import DIFFERENCE_NOTE

from rag.answers import Answer, Question
from rag.engine import NO_DOCUMENTS
from rag.library.records import MEMBER
from rag.retrieval.options import STAGES

pytestmark = pytest.mark.asyncio(loop_scope="module")


class ScriptedWriter:
    key = "scripted"

    def __init__(self, fallback=False):
        self.fallback, self.questions = fallback, []

    async def write(self, question, passages, keyless, view, hints):
        self.questions.append(question.text)
        await asyncio.sleep(0.01)
        return Written(keyless if self.fallback else Answer(status="answered", text="Worded."), self.fallback)

    async def rerank(self, question_text, passages):
        return [float("Dinner" in passage) for passage in passages]


@pytest.mark.parametrize(
    ("question", "says", "omits"),
    [
        ("how long is probatoin?", ["four months", "five weeks"], "notice"),
        ("how much notice if I quit Quillon?", ["seven weeks", "apprentices give one week"], "three weeks"),
        ("notice to resign at marrowby?", ["three weeks"], "seven weeks"),
        ("my granny died, how many days off?", ["granted as follows", "two days"], "nine days"),
        ("what things do I hand back when leaving?", ["laptop", "door fob", "locker key"], "Spa"),
        ("can I claim a spa treatment?", ["Not reimbursed", "Spa treatments"], "Dinner"),
        ("counselling helpline number?", ["counselling helpline", "0113 496 0171"], "0100"),
        ("Truro depot phone", ["Col Penhale", "01632 960 222"], "0113"),
        ("what is the policy on probation?", ["four months"], "allowance"),
    ],
)
async def test_quotes_the_whole_clause_and_no_other(desk, question, says, omits):
    answer = await desk.ask(question)
    assert answer.status == "answered"
    assert [words for words in says if words not in answer.text] == []
    assert omits not in answer.text
    assert answer.citations[0].quote in " ".join(answer.text.split())


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("is there a childcare allowance?", "childcare"),
        ("Truro depot fax?", "fax"),
        ("what is Orla Venn's email?", "Orla Venn"),
        ("how much was the desk allowance in 2019?", "2019"),
        ("how long is probation at Marrowby?", "Marrowby"),
    ],
)
async def test_says_what_is_missing_and_whom_to_ask(desk, question, names):
    answer = await desk.ask(question, desk.engine(help_contact="#people"))
    assert (answer.status, answer.citations) == ("not_found", [])
    assert names in answer.text
    assert answer.text.endswith("Ask #people.")


async def test_a_figure_that_depends_on_a_row_is_given_for_every_row(desk):
    answer = await desk.ask("how much study leave do I get?")
    assert "Under 4: 6" in answer.text and "4 or more: 13" in answer.text


async def test_each_part_gets_its_answer_and_citation(desk):
    answer = await desk.ask("how long is probation, and how much can I spend on dinner? also is there a pension?")
    assert "four months" in answer.text and "$42" in answer.text and "“pension”" in answer.text
    assert [citation.section for citation in answer.citations] == ["Probation", "Meals"]


async def test_documents_that_disagree_are_shown_with_their_dates(desk):
    answer = await desk.ask("how much notice of resignation must staff give?")
    assert "quillon-handbook.md (effective 1 Jan 2026): Staff must give seven weeks" in answer.text
    assert "marrowby-terms.md (effective 1 Jul 2025): Staff must give three weeks" in answer.text
    assert answer.notes == [DIFFERENCE_NOTE]


async def test_one_thing_asked_of_two_documents_is_answered_from_each(desk):
    answer = await desk.ask("resignation notice at Quillon vs Marrowby?")
    assert "quillon-handbook.md" in answer.text.split("seven weeks")[0]
    assert "marrowby-terms.md" in answer.text.split("seven weeks")[1].split("three weeks")[0]


async def test_the_glossary_teaches_a_local_word(desk):
    question = "how much is the zorp?"
    assert (await desk.ask(question)).status == "not_found"
    assert "$310" in (await desk.ask(question, desk.engine(glossary="zorp=desk allowance"))).text


@pytest.mark.parametrize("skipped", STAGES)
async def test_a_stage_leaves_its_score_and_time_unless_it_is_off(desk, skipped):
    answer = await desk.ask("how long is probation?", desk.engine(skip_stages=skipped))
    scores = {"rerank" if name == "semantic" else name for name in answer.context[0].scores}
    assert scores & set(STAGES) == answer.timings.keys() & set(STAGES) == set(STAGES) - {skipped}
    assert "four months" in answer.text


async def test_the_cache_key_holds_the_question_and_the_date(desk):
    engine = desk.engine()
    first, second = [await desk.ask("dinner limit?", engine) for _ in range(2)]
    assert (first.cached, second.cached) == (False, True)
    assert (second.text, second.citations, second.context) == (first.text, first.citations, first.context)
    assert not (await desk.ask("dinner limit?", engine, today=date(2026, 3, 3))).cached
    assert not (await desk.ask("dinner limit?", engine, use_cache=False)).cached


async def test_a_view_without_the_document_gets_neither_its_answer_nor_its_words(desk):
    engine, earlier = desk.engine(), await desk.services.library.view(replace(MEMBER, public=False))
    assert (await desk.ask("dinner limit?", engine)).status == "answered"
    answer = await engine.answer(Question(text="dinner limit?", today=date(2026, 3, 2)), earlier)
    assert (answer.status, answer.text) == ("not_found", NO_DOCUMENTS)


async def test_many_at_once_are_computed_once_even_if_the_first_gives_up(desk):
    writer = ScriptedWriter()
    engine = desk.engine(writer)
    first, *rest = [asyncio.create_task(desk.ask("dinner limit?", engine)) for _ in range(5)]
    await asyncio.sleep(0)
    first.cancel()
    assert {answer.text for answer in await asyncio.gather(*rest)} == {"Worded."}
    assert len(writer.questions) == 1


async def test_a_fallback_is_not_cached(desk):
    writer = ScriptedWriter(fallback=True)
    engine = desk.engine(writer)
    assert [(await desk.ask("dinner limit?", engine)).cached for _ in range(2)] == [False, False]
    assert len(writer.questions) == 2


async def test_the_model_can_rerank(desk):
    answer = await desk.ask("staff rules", desk.engine(ScriptedWriter(), reranker="model"))
    assert "Dinner" in answer.context[0].text


@pytest.mark.parametrize(
    "text", ["", "???", "a", "and and and?", "🙂 what", "\x00 x" * 300, "( vs ) in (", "\ud800 how"]
)
async def test_nonsense_is_refused_without_a_crash(desk, text):
    assert (await desk.ask(text)).status == "not_found"
