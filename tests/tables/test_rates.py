"""A rate in a sentence, times the asker's own count."""

import pytest

from tests.support.tables import Shelf, read


def ask(rule, question):
    return Shelf(read("rules.md", f"# Rules\n\n{rule}\n")).ask(question)


@pytest.mark.parametrize(
    ("rule", "question", "working"),
    [
        ("Meals are repaid up to $30/day.", "how much for meals on a 4 day trip?", "4 days × $30 = $120"),
        ("Driving is paid at 45p per mile.", "I drove 30 miles, how much do I get?", "30 miles × 45 pence = £13.50"),
        ("Cars get Rs. 6 /- Per km.", "how much for 10 km by car?", "10 km × ₹6 = ₹60"),
        ("Leave builds up at 1.5 days a month.", "how many days after 6 months?", "6 months × 1.5 days = 9 days"),
    ],
)
def test_the_product_comes_with_its_sentence(rule, question, working):
    answer = ask(rule, question)
    assert answer.text == f"{working}, at this rate: {rule}"
    assert answer.working == [working]


@pytest.mark.parametrize(
    ("rule", "question"),
    [
        ("Meals are repaid at $30 a day, to a maximum of $100.", "how much for meals on a 4 day trip?"),
        ("Meals are repaid at $30 a day for the first 2 days.", "how much for meals on a 4 day trip?"),
        ("Meals are $30 a day at home and $50 a day abroad.", "how much for meals on a 4 day trip?"),
        ("Meals in Leeds are repaid at $30 a day.", "how much for meals on a 4 day trip to Quito?"),
        ("Meals are repaid at $30 a day.", "how long before a 4 day trip must I book, and how many days is that?"),
        ("Meals are repaid at $30 a day.", "how much for meals on a 2 week trip?"),
    ],
)
def test_nothing_is_multiplied_past_a_cap_or_by_a_doubtful_rate(rule, question):
    assert ask(rule, question) is None
