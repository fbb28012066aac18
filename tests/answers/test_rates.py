"""A rate in a quoted sentence, applied to the asker's own figure."""

from datetime import date

import pytest

from rag.answering.rates import apply_rate
from rag.answers import Question
from rag.question.ask import Ask

RULES = """# Field work

## Boot allowance

Surveyors are paid a boot allowance of $6 a day for field work.

## Mileage

Business travel in your own car is reimbursed at $0.55 per mile.

## Ferry allowance

Surveyors on the north ferry are paid a ferry allowance of $9 a day.
Surveyors on the south ferry are paid a ferry allowance of $7 a day.
"""


def applied(rule, question):
    return apply_rate(Ask(Question(text=question, today=date(2031, 6, 10)), question), rule)


@pytest.mark.parametrize(
    ("rule", "question", "working"),
    [
        ("Meals are repaid up to $30/day.", "how much for meals on a 4 day trip?", "4 days × $30 = $120"),
        ("Driving is paid at 45p per mile.", "I drove 30 miles, how much do I get?", "30 miles × 45 pence = £13.50"),
        ("Cars get Rs. 6 /- Per km.", "how much for 10 km by car?", "10 km × ₹6 = ₹60"),
        ("Leave builds up at 1.5 days a month.", "how many days after 6 months?", "6 months × 1.5 days = 9 days"),
        ("You earn 2 days of leave in each month.", "how many days after 3 months?", "3 months × 2 days = 6 days"),
        ("You earn 2 study days a month.", "how much leave after 3 months?", "3 months × 2 days = 6 days"),
        ("Storage is repaid at $4 a crate.", "how much for 5 large crates?", "5 crates × $4 = $20"),
        ("The pension takes 5% of pay.", "how much is taken from $2,000?", "$2,000 × 5% = $100"),
    ],
)
def test_the_product_comes_with_its_working(rule, question, working):
    assert applied(rule, question).working == [working]


@pytest.mark.parametrize(
    ("rule", "question"),
    [
        ("Meals are repaid at $30 a day, to a maximum of $100.", "how much for meals on a 4 day trip?"),
        ("Meals are repaid at $30 a day for the first 2 days.", "how much for meals on a 4 day trip?"),
        ("Meals are $30 a day at home and $50 a day abroad.", "how much for meals on a 4 day trip?"),
        ("Meals are repaid at $30 a day.", "how long before a 4 day trip must I book, and how many days is that?"),
        ("Meals are repaid at $30 a day.", "how much for meals on a 2 week trip?"),
        ("The least pay is $11 an hour.", "how much for 5 hours at grade 7?"),
        ("Meals are repaid at $30 a day, excluding interns.", "how much for an intern's meals on a 4 day trip?"),
    ],
)
def test_nothing_is_multiplied_past_a_cap_or_by_a_doubtful_rate(rule, question):
    assert applied(rule, question) is None


@pytest.mark.asyncio(loop_scope="module")
async def test_a_quotation_is_worked_out_only_where_one_rate_stands_out(desk_of):
    async with desk_of({"field.md": RULES}) as desk:
        boots = await desk.ask("how much boot allowance do surveyors get for 3 days of field work?")
        ferry = await desk.ask("how much ferry allowance do surveyors get for 3 days?")
        drive = await desk.ask("I drove 80 miles for work, how much can I claim?")
        abroad = await desk.ask("I drove 80 miles in Quito, how much can I claim?")
    assert (drive.values, abroad.values) == (["$44"], [])
    assert "$6 a day" in boots.text and boots.text.endswith("At this rate: 3 days × $6 = $18.")
    assert boots.values == ["$18"]
    assert not ferry.working and "×" not in ferry.text
