"""Links, bold and pacing: what both surfaces share."""

import pytest

from bot.conversation.pacing import Pacer
from bot.conversation.spans import spans


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Use the form (https://hr.example.com/leave?a=1&b=2).", ["https://hr.example.com/leave?a=1&b=2"]),
        ("See it (http://example.com/Leave_(UK)), then ask.", ["http://example.com/Leave_(UK)"]),
        ("Write to payroll (mailto:pay@example.com).", ["mailto:pay@example.com"]),
        ("javascript:alert(1) file:///etc/hosts ftp://example.com /forms/leave", []),
        ("https://hr.example.com@evil.example/x", []),
        ("https://ex\u0430mple.com/", []),
        ("cut short: https://example.com/lea…", []),
    ],
)
def test_an_address_is_live_only_if_it_shows_where_it_leads(text, links):
    found = spans(text)
    assert [span.text for span in found if span.is_link] == links
    assert "".join(span.text for span in found) == text


def test_a_value_is_bold_only_where_it_stands_whole():
    found = spans("3, 13, 3.5, 1.3 or $3 (https://example.com/3)", ["3", ""])
    assert "".join(f"*{span.text}*" if span.bold else span.text for span in found) == (
        "*3*, 13, 3.5, 1.3 or $*3* (https://example.com/3)"
    )


def test_each_reply_keeps_its_turn_and_each_place_its_own_queue():
    pacer = Pacer([(2, 1000), (3, 5000)])
    turns = [round(pacer.wait("busy", key) / 1000) for key in "abcdc"]
    assert turns == [0, 0, 1, 5, 1]
    assert pacer.wait("quiet", "e") == 0
