from datetime import date

import pytest

from bot.cli.answer_json import answer_object
from bot.cli.asking import Asked, answer
from bot.cli.showing import show_answer
from bot.evaluation import Case, mark, summarise
from bot.settings import Settings
from bot.wiring import open_services
from rag.answers import Answer, Citation, Earlier

RULE = "Employees receive 3 days of paid leave."
CASE = Case(question="how long?", expect=["3 days"], sources=["leave.md"], evidence=["3 days of paid leave"])


def passage(quote, document="leave.md"):
    return Citation(document=document, version_id="1", page=2, section="Bereavement", quote=quote)


def answered(text, **fields):
    return Answer(status="answered", text=text, citations=[passage(text)], **fields)


def unsure(*related):
    return Answer(status="not_found", text="I am not sure; these come closest.", related=list(related))


@pytest.mark.parametrize(
    ("reply", "helped", "wrong"),
    [
        (answered(RULE), True, False),
        (answered("Employees receive 5 days."), False, True),
        (answered("Preamble. " * 300 + RULE), False, True),
        (unsure(passage("Other."), passage(RULE)), True, False),
        (unsure(passage("x" * 2400), passage(RULE)), False, False),
        (unsure(*[passage("Other.")] * 3, passage(RULE)), False, False),
        (unsure(passage(RULE, "old.md")), False, False),
    ],
)
def test_helped_and_wrong(reply, helped, wrong):
    summary = summarise([mark(CASE, reply)])
    assert (summary.helped, summary.wrong) == (helped, wrong)


def test_the_opposite_verdict_is_wrong_whatever_it_quotes():
    case = CASE.model_copy(update={"verdict": "yes"})
    assert mark(case, answered(RULE, verdict="no")).wrong
    assert mark(case, answered("Yes.", verdict="yes")).fault is None
    assert mark(case, answered(RULE)).fault is None


def test_answering_the_unanswerable_is_wrong():
    case = Case(question="gym?", kind="unanswerable")
    assert mark(case, answered(RULE)).wrong
    assert mark(case, unsure()).helped


def test_related_passages_are_shown_with_their_sources(capsys):
    reply = unsure(passage(RULE))
    related = answer_object(reply)["related"]
    assert related == [{"document": "leave.md", "page": 2, "section": "Bereavement", "text": RULE}]
    show_answer(reply)
    assert f"leave.md, page 2, Bereavement\n  {RULE}" in capsys.readouterr().out


async def test_earlier_messages_are_asked_in_turn(embedder, monkeypatch):
    questions = []

    async def reply(question, view, use_cache):
        questions.append(question)
        standalone = "sick leave in Spain?" if question.text == "and Spain?" else ""
        return Answer(status="answered", text=f"Reply {len(questions)}", standalone=standalone, seconds=len(questions))

    asked = Asked(question="is it paid?", today=date(2031, 1, 1), earlier=["sick leave?", "and Spain?"])
    async with open_services(Settings(), embedder) as services:
        monkeypatch.setattr(services.engine, "answer", reply)
        assert (await answer(services, asked, use_cache=False)).seconds == 3
    assert questions[-1].earlier == [
        Earlier(question="sick leave?", answer="Reply 1"),
        Earlier(question="sick leave in Spain?", answer="Reply 2"),
    ]
