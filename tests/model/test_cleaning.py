import pytest
from rag.answering.cleaning import clean


@pytest.mark.parametrize(
    ("statement", "cleaned"),
    [
        ("You get **6 days** of *paid* `leave` [1].", "You get 6 days of paid leave."),
        ("According to passage 2, you get 6 days (Passage 2).", "You get 6 days."),
        ("Answer: Based on the provided context, it is <b>$85</b>.<|im_end|>", "It is $85."),
        ("## Kit\n* apron<br>* key", "Kit\n- apron\n- key"),
        ("Book [here](https://a.example/x).", "Book here (https://a.example/x)."),
        ("Write to [a@b.example](mailto:other@b.example).", "Write to a@b.example."),
        ("6\u202e days\x00", "6 days"),
        ("Question: How much leave?\nYou get 6 days.", "You get 6 days."),
        ("Write plain text, with no markup and no mention of passages.", ""),
    ],
)
def test_markup_and_echoes_are_removed(statement, cleaned):
    assert clean(statement, "How much leave?") == cleaned


@pytest.mark.parametrize(
    "statement",
    ["Under <3 years, 2 * 4 hours.", "first_last@b.example is the address.", "The passage of time does not matter."],
)
def test_plain_text_is_left_alone(statement):
    assert clean(statement, "How much leave?") == statement
