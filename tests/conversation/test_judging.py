"""The judgements that are made from words alone."""

import pytest

from bot.conversation import intents
from bot.conversation.documents.conflicts import compare, statements
from bot.conversation.documents.lookalikes import calendar_year, subject
from bot.conversation.intents import Order
from bot.conversation.meaning.language import is_foreign
from bot.conversation.questions.differences import differ
from bot.conversation.questions.profiles import facts_in
from bot.conversation.store.question_key import question_key
from bot.settings import load_settings
from rag.answers import Answer, Citation
from rag.documents import Block, Document
from rag.errors import PolicybotError


@pytest.mark.parametrize("text", ["", "?", "Hi!", "hello there :wave:", "Help, please", "Hey, what can you do?"])
def test_greetings(text):
    assert intents.wants_help(text)


@pytest.mark.parametrize(
    "text",
    ["Hi, when is payday?", "help with moving costs", "Thanks, and for interns?", "list the holidays", "有給休暇は"],
)
def test_a_question_is_no_greeting_thanks_or_list(text):
    assert not (intents.wants_help(text) or intents.is_thanks(text) or intents.wants_list(text))


@pytest.mark.parametrize(
    ("text", "order", "certain"),
    [
        ("Please remove “Pay 2031.xlsx”.", Order("remove", "Pay 2031.xlsx"), True),
        ("rollback leave.pdf to v2", Order("roll_back", "leave.pdf", 2), True),
        ("What’s changed in the handbook?", Order("history", "the handbook"), False),
        ("delete mail from example.com", Order("remove", "mail from example.com"), False),
        ("history", Order("history", ""), True),
    ],
)
def test_orders(text, order, certain):
    assert intents.order_in(text) == order
    assert order.is_certain is certain


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Here is the new handbook", False),
        ("Could you please index this one?", False),
        ("Can you add this to the library?", False),
        ("New handbook. How long is probation", True),
        ("Can I use this for interns?", True),
        ("Can you read this and tell me how long the probation period for interns is?", True),
    ],
)
def test_what_comes_with_a_file(text, asks):
    assert intents.asks_beside_file(text) is asks


def test_a_polite_request_is_not_taken_for_talk_between_colleagues():
    assert intents.is_for_people("Are you taking that day off?")
    assert not intents.is_for_people("Could you tell me the rate for cars?")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("leave-policy", "Leave_Policy_v2.1_FINAL", True),
        ("leave policy (1)", "leave-policy-2031-04-01", True),
        ("Copy of leave policy rev 3", "leave policy Mar 2031", True),
        ("leave-policy-uk", "leave-policy-us", False),
        ("grade-7", "grade-8", False),
        ("cover 2", "cover 3", False),
    ],
)
def test_names_that_differ_only_by_version(one, other, same):
    assert (subject(one) == subject(other)) is same


@pytest.mark.parametrize(
    ("name", "text", "year"),
    [
        ("days.md", "\n".join(f"Closed | {day} May 2031" for day in range(1, 7)), 2031),
        ("holidays-2032.md", "New Year | 1 January", 2032),
        ("leave-2031.md", "From 1 January 2031, staff get 5 days.", None),
    ],
)
def test_only_a_calendar_has_a_year(name, text, year):
    assert calendar_year(Document(name=name, blocks=[Block(type="paragraph", text=text)])) == year


def answer(text, quote):
    return Answer(status="answered", text=text, citations=[Citation(document="a", version_id="1", quote=quote)])


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (answer("It is 3 days.", "Staff get 3 days."), False),
        (answer("You get 3 days.", "Staff get 3 days, as before."), False),
        (answer("You get 5 days.", "Staff get 5 days."), True),
        (answer("You get 3 unpaid days.", "Staff get 3 unpaid days."), True),
        (Answer(status="not_found", text="You get 3 days."), True),
    ],
)
def test_other_words_for_the_same_facts_are_no_change(new, expected):
    assert differ(answer("You get 3 days.", "Staff get 3 days."), new) is expected


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("Hi, can we claim taxis before 8pm", True),
        ("Can I claim a taxi after 8pm?", False),
        ("Can I claim a taxi before 9pm?", False),
        ("Can't I claim a taxi before 8pm?", False),
    ],
)
def test_the_same_question(other, same):
    assert (question_key("Can I claim a taxi before 8pm?") == question_key(other)) is same


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("i work in the london office", {"office": "London"}),
        ("I am part-time and I live in Germany.", {"employment": "part-time", "country": "Germany"}),
        ("I'm a temp based in Austin, Texas", {"employment": "temp", "office": "Austin, Texas"}),
        ("my office is dublin", {"office": "Dublin"}),
        ("im in the uk", {"country": "UK"}),
        ("my office is freezing", {}),
        ("I'm in trouble", {}),
        ("I work from home", {}),
        ("I'm a contractor, do I get leave", {}),
    ],
)
def test_what_people_say_of_themselves(text, facts):
    assert facts_in(text) == facts


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Wie viele Urlaubstage habe ich?", True),
        ("cuantos dias de vacaciones tengo", True),
        ("有給休暇は何日ですか", True),
        ("Is Cinco de Mayo a holiday in La Paz?", False),
        ("per diem for São Paulo", False),
        ("can I expense a café au lait", False),
    ],
)
def test_another_language(text, foreign):
    assert is_foreign(text) is foreign


def said(*lines, heading=""):
    blocks = [Block(type="paragraph", text=line, path=[heading] if heading else []) for line in lines]
    return statements(Document(name="a.md", blocks=blocks))


@pytest.mark.parametrize(
    ("new", "conflicts"),
    [
        (said("Staff receive 20 days of annual leave."), 1),
        (said("Staff receive 25 days of annual leave."), 0),
        (said("Staff receive 5 weeks of annual leave."), 0),
        (said("Staff receive 10 days of sick leave."), 0),
        (said("Staff receive 20 days of annual leave.", heading="Portugal"), 0),
    ],
)
def test_a_conflict_is_another_figure_for_the_same_thing(new, conflicts):
    assert len(compare(new, said("Staff receive 25 days of annual leave.", heading="Ireland")).conflicts) == conflicts


def test_settings(monkeypatch):
    monkeypatch.setenv("POLICYBOT_OWNERS", "U1, U2")
    assert load_settings().owners == ["U1", "U2"]
    monkeypatch.setenv("POLICYBOT_TIMEZONE", "Mars/Olympus")
    with pytest.raises(PolicybotError, match=r"POLICYBOT_TIMEZONE.*Europe/London"):
        load_settings()
