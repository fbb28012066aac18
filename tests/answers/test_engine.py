from dataclasses import replace
from datetime import date

import pytest

from rag.answering.arbiter import NOT_SURE
from rag.answers import Profile, Question
from rag.engine import NO_DOCUMENTS
from rag.library.records import MEMBER
from rag.retrieval.options import STAGES

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    ("question", "says", "omits"),
    [
        ("how long is probation?", ["Probation: ", "four months", "five weeks"], "notice"),
        ("how much notice if I resign from Quillon?", ["seven weeks", "apprentices give one week"], "Dinner"),
        ("which items do I return on leaving?", ["reception:", "laptop", "door fob", "locker key"], "Spa"),
        ("can I claim a spa treatment?", ["Not reimbursed", "Spa treatments"], "Dinner"),
        ("counselling helpline number?", ["counselling helpline", "0113 496 0171"], "0100"),
        ("Truro depot phone", ["01632 960 222"], "0113"),
        ("how do I book a van?", ["https://forms.quillon.example/van", "gatehouse", "night porter"], "Wipers"),
        ("what does clause 1.2 of the van rules say?", ["$180"], "21 years"),
        ("what does section 2 of the van rules say?", ["Wipers"], "gatehouse"),
        ("what does 1.1 of the van rules say?", ["21 years"], "$180"),
    ],
)
async def test_quotes_the_whole_clause_and_no_other(desk, question, says, omits):
    answer = await desk.ask(question)
    assert answer.status == "answered" and answer.citations
    assert [words for words in says if words not in answer.text] == []
    assert omits not in answer.text and not answer.text.endswith(":")


@pytest.mark.parametrize("question", ["what is the link for returning equipment?", "how much is the probation bonus?"])
async def test_offers_the_closest_passages_where_it_is_not_sure(desk, question):
    answer = await desk.ask(question, desk.engine(help_contact="#people"))
    assert (answer.status, answer.citations) == ("not_found", [])
    assert answer.text.startswith(NOT_SURE) and answer.text.endswith("ask #people.")
    assert 1 <= len(answer.related) <= 3 and sum(len(each.quote) for each in answer.related) <= 2400
    assert not any(each.quote.endswith(":") for each in answer.related)


async def test_shows_nothing_where_nothing_is_near_and_blames_no_word(desk):
    answer = await desk.ask("which planet has the largest rings?")
    assert (answer.status, answer.related) == ("not_found", [])
    assert "planet" not in answer.text and "rings" not in answer.text


async def test_a_figure_that_depends_on_a_row_is_given_for_every_row(desk):
    answer = await desk.ask("how much study leave do I get?")
    assert all(words in answer.text for words in ("Under 4", "6", "4 or more", "13"))


async def test_each_part_finds_its_own_document(desk):
    answer = await desk.ask("how long is probation, and how much can I spend on dinner? also which planet is red?")
    assert "four months" in answer.text and "$42" in answer.text and "planet is red” I found nothing" in answer.text
    assert [citation.section for citation in answer.citations] == ["Probation", "Meals"]


async def test_documents_that_disagree_are_shown_with_their_dates(desk):
    answer = await desk.ask("how much notice of resignation must staff give?")
    assert "(quillon-handbook.md, effective 1 January 2026): Staff must give seven weeks" in answer.text
    assert "(marrowby-terms.md, effective 1 July 2025): Staff must give three weeks" in answer.text


@pytest.mark.parametrize(("country", "rate"), [("Scottish", "41p"), ("Welsh", "47p")])
async def test_a_profile_picks_the_rule_and_the_reply_says_so(desk, country, rate):
    answer = await desk.ask("what am I paid a mile for my own car?", profile=Profile(country=country))
    assert rate in answer.text.split("\n")[0]
    assert country in answer.notes[0]


async def test_a_follow_up_is_answered_and_says_what_it_was_taken_for(desk):
    answer = await desk.ask("and Leeds?", earlier=["phone for the Truro depot"])
    assert "0113 496 0100" in answer.text and answer.standalone == "phone for the Leeds depot?"


async def test_a_message_leans_on_the_last_only_where_it_needs_to(desk):
    earlier = ["is there a desk allowance for home working?"]
    leaning, new = [await desk.ask(text, earlier=earlier) for text in ("how much?", "how long does probation last?")]
    assert "$310" in leaning.text and "desk allowance" in leaning.standalone
    assert "four months" in new.text and "$310" not in new.text and not new.standalone


@pytest.mark.parametrize("question", ["may I bring a parrot to the office?", "is there a gym allowance?"])
async def test_one_short_document_does_not_answer_everything(desk_of, question):
    async with desk_of(
        {"leave.md": "# Leave\n\nStaff get 12 days of sick leave.\n\n## Desks\n\nThe desk allowance is $310."}
    ) as small:
        assert (await small.ask(question)).status == "not_found"
        assert "12 days" in (await small.ask("how much sick leave do I get?")).text


async def test_a_row_with_no_person_does_not_say_who(desk_of):
    async with desk_of(
        {"sheds.csv": "Shed,Benches,Swept on\nAlder,12,Monday\nBirch,7,Friday\nCedar,9,Sunday\n"}
    ) as small:
        assert (await small.ask("who runs the Birch shed?")).status == "not_found"


async def test_a_table_that_lacks_a_row_is_shown_but_another_years_calendar_is_not(desk_of):
    documents = {
        "pay.csv": "Grade,Salary\nQP1,31000\nQP2,34500\nQP3,39000\n",
        "holidays.md": "# Holidays 2026\n\n- Oak Day: 3 March\n- Elm Day: 4 April\n- Ash Day: 5 May\n",
    }
    async with desk_of(documents) as small:
        row, year = await small.ask("salary for QP7"), await small.ask("holidays in 2031")
    assert "no entry for QP7" in row.text and "34500" in row.related[0].quote
    assert (year.status, year.related) == ("not_found", [])


async def test_the_glossary_teaches_a_local_word(desk):
    question = "what about the zorp?"
    assert "$310" not in (await desk.ask(question)).text
    assert "$310" in (await desk.ask(question, desk.engine(glossary="zorp=desk allowance"))).text


@pytest.mark.parametrize("skipped", STAGES)
async def test_a_stage_leaves_its_time_unless_it_is_off(desk, skipped, monkeypatch):
    monkeypatch.setattr("rag.answering.arbiter.DOUBTFUL", (0, 1))
    answer = await desk.ask("how long is probation?", desk.engine(skip_stages=skipped))
    assert answer.timings.keys() & set(STAGES) == set(STAGES) - {skipped}
    assert "four months" in " ".join([answer.text, *(each.quote for each in answer.related)])


@pytest.mark.parametrize("question", ["how long is probation?", "who won the football last night?"])
async def test_the_cross_encoder_is_spared_where_there_is_no_doubt(desk, question):
    timings = (await desk.ask(question, desk.engine())).timings
    assert "evidence" in timings and "rerank" not in timings


async def test_a_weight_setting_scales_its_signals(desk):
    usual, without = [
        (await desk.ask("Truro depot rules", desk.engine(lexical_weight=weight, skip_stages="evidence"))).context[0]
        for weight in (0.3, 0)
    ]
    assert usual.score > without.score


async def test_the_cache_key_holds_the_question_the_date_and_the_asker(desk):
    engine = desk.engine()
    first, second = [await desk.ask("dinner limit?", engine) for _ in range(2)]
    assert (first.cached, second.cached) == (False, True)
    assert (second.text, second.citations, second.context) == (first.text, first.citations, first.context)
    assert not (await desk.ask("dinner limit?", engine, today=date(2026, 3, 3))).cached
    assert not (await desk.ask("dinner limit?", engine, profile=Profile(office="Truro"))).cached
    assert not (await desk.ask("dinner limit?", engine, earlier=["how do I book a van?"])).cached
    assert not (await desk.ask("dinner limit?", engine, use_cache=False)).cached


async def test_a_view_without_the_document_gets_neither_its_answer_nor_its_words(desk):
    engine, earlier = desk.engine(), await desk.services.library.view(replace(MEMBER, public=False))
    assert (await desk.ask("dinner limit?", engine)).status == "answered"
    answer = await engine.answer(Question(text="dinner limit?", today=date(2026, 3, 2)), earlier)
    assert (answer.status, answer.text) == ("not_found", NO_DOCUMENTS)


@pytest.mark.parametrize(
    "text", ["", "???", "a", "and and and?", "🙂 what", "\x00 x" * 300, "( vs ) in (", "\ud800 how"]
)
async def test_nonsense_is_refused_without_a_crash(desk, text):
    assert (await desk.ask(text)).status == "not_found"


async def test_a_passage_for_this_year_is_not_quoted_for_a_year_to_come(desk_of):
    rules = {"fees.md": "# Fees\n\n## Parking permit\n\nThe parking permit costs $140 in 2026.\n"}
    rules["lockers.md"] = "# Lockers\n\n## Locker rent\n\nFrom 1 April 2026 the locker rent is $15.\n"
    async with desk_of(rules) as desk:
        assert "$140" in (await desk.ask("how much does the parking permit cost in 2026?")).text
        assert "$15" in (await desk.ask("how much is the locker rent in 2028?")).text
        later = await desk.ask("how much does the parking permit cost in 2028?")
    assert later.status == "not_found"
    assert "$140 in 2026" in later.related[0].quote
