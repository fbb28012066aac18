"""No message takes long to read, whatever it is made of."""

import time

import pytest

from bot.conversation import intents
from bot.conversation.meaning.language import is_foreign
from bot.conversation.meaning.vocabulary import terms
from bot.conversation.questions.profiles import is_about_profile
from bot.conversation.spans import paragraphs_and_lists, spans
from bot.slack.text import mentioned, typed_text
from bot.teams.activities import Activity, event_of


def in_teams(text):
    return event_of(
        Activity.model_validate(
            {"type": "message", "id": "1", "from": {"id": "2"}, "conversation": {"id": "3"}, "text": text}
        )
    )


READERS = [
    lambda text: typed_text(text, "U0BOT"),
    lambda text: spans(text, ["3 days"]),
    lambda text: list(paragraphs_and_lists(text)),
    *(mentioned, in_teams, is_foreign, terms, is_about_profile),
    *(intents.is_command, intents.order_in, intents.is_question, intents.asks_beside_file, intents.is_for_people),
]


def seconds(text):
    started = time.thread_time()
    for read in READERS:
        read(text)
    return time.thread_time() - started


@pytest.mark.parametrize(
    "unit",
    [" ", "\n", "<", "<p", "<p>", "<blockquote ", "<@U0BOT|", ":a", "ok ", "add this ", "http://", ")", "1,", "a"],
)
def test_eight_times_the_text_is_nowhere_near_sixty_four_times_the_work(unit):
    """In this thread's CPU time, which other work on the machine does not add to."""
    short, long = (min(seconds(f"x{unit * (length // len(unit))}!x") for _ in range(2)) for length in (5000, 40_000))
    assert long < 24 * short + 0.02
