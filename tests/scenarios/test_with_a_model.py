"""What chat does otherwise with a language model, through Gemini's real client."""

import pytest

from bot.conversation.owners.answers import for_everyone
from tests.model.test_leading import says
from tests.scenarios.office import BEREAVEMENT, BONUS, BONUSES, SECRET, leave_policy, open_office
from tests.support.model_server import loopback_model


@pytest.fixture
async def model():
    async with loopback_model() as server:
        yield server


@pytest.fixture
async def office(driver, encoders, tmp_path, model):
    async with open_office([driver], encoders, tmp_path / "data", model_timeout=60, **model.gemini_settings) as (
        opened,
    ):
        yield opened


async def test_it_says_that_questions_go_to_the_model_and_lets_it_read_other_languages(office, model):
    await office.ingest("leave.md", leave_policy())
    assert office.services.model.name in (await office.ask_directly(office.bob, "who can see this?")).text
    model.will(says(("Tienes 3 days.", "3 days"), language="es"))
    reply = await office.ask_directly(office.bob, "¿Cuántos días de permiso tengo por duelo?")
    assert "only read questions in English" not in reply.text and "duelo" in model.requests[0].message


async def test_the_model_decides_whether_an_owners_answer_serves_and_its_outage_leaves_that_to_the_encoder(
    office, model
):
    await office.conversation.desk.verified.put(for_everyone("1", "How long is maternity leave?", "26 weeks.", "Olive"))
    model.will({"number": None}, {"number": 0}, {"number": 7})
    replies = [await office.ask_directly(office.bob, "mat leave how long?") for _ in range(4)]
    assert ["26 weeks" in reply.text for reply in replies] == [False, True, False, True]


async def test_the_model_settles_a_doubtful_trouble(office, model, monkeypatch):
    monkeypatch.setattr("bot.conversation.meaning.troubles.WORTH_A_MODEL", -1)
    model.will({"kind": "fraud"}, {"kind": None})
    replies = [await office.ask(office.bob, office.general, "Is the petty cash audited?") for _ in range(2)]
    assert [office.is_private(reply, office.bob) for reply in replies] == [True, False]


@pytest.mark.slack_only
async def test_among_outsiders_the_model_that_writes_for_all_sees_no_hidden_turn(office, model):
    shared = office.driver.add_place("partners", "public", [office.ann], shared=True)
    await office.ingest("bonuses.md", BONUSES)
    await office.upload(office.ann, shared, "leave.md", leave_policy())
    model.will(says(("The retention bonus is $41,500.", SECRET)), *[says(("You get 3 days.", "3 days"))] * 2)
    assert (await office.ask(office.ann, shared, BONUS)).only_for == office.ann
    reply = await office.ask(office.ann, shared, BEREAVEMENT, thread=office.last.thread)
    assert reply.only_for is None and "3 days" in reply.text
    _, for_ann, for_all = model.requests
    assert BONUS in for_ann.message and "bonus" not in for_all.message.lower()
