import html
import json
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import Block

from bot.conversation.messages import Button, Excerpt, Home, HomeItem, HomeSection, Reference, Reply
from bot.slack.home import render_home
from bot.slack.rendering import render_reply
from tests.support import slack_limits as limits

ALARM = "<!channel> <@U0BEN> <!subteam^S1> @here <https://example.com/x|Payroll>"
BUTTON = Button(label="Show source", action="source", value="7")


def rendered(reply):
    messages = render_reply(reply)
    for message in messages:
        for blocks in message.layouts:
            limits.check_blocks(blocks)
        assert len(json.dumps(message.blocks, ensure_ascii=False, separators=(",", ":"))) <= 12_100
        assert len(message.text) <= 12_000
    return messages


def blocks_of(messages):
    return [block for message in messages for block in message.blocks]


def tables_of(messages):
    return [limits.grid(block) for block in blocks_of(messages) if block["type"] == "table"]


def test_the_answer_leads_and_sources_link_to_their_files():
    reply = Reply(
        text="2 * 3 * 4 days, see leave_policy_v2.",
        table=[["Grade", "Pay"], ["G1", "£30,000"], ["G2", ""]],
        quote="Quoted.",
        details=["Step one"],
        notes=["Scanned."],
        sources=[Reference(document="pay.pdf", detail="page 2", link="https://example.slack.com/files/F1")],
        buttons=[BUTTON],
    )
    (message,) = rendered(reply)
    blocks = message.blocks
    assert limits.shown(blocks).splitlines() == [
        *["2 * 3 * 4 days, see leave_policy_v2.", "Grade | Pay", "G1 | £30,000", "G2 | "],
        *["Quoted.", "Step one", "Scanned.", "pay.pdf page 2"],
    ]
    assert limits.links(message.text, blocks) == {"https://example.slack.com/files/F1"}
    assert "G1 | £30,000" in message.text and "pay.pdf, page 2" in message.text
    assert [Block.parse(block).to_dict()["type"] for block in blocks] == [block["type"] for block in blocks]


def test_broadcasts_mentions_and_the_labels_of_links_stay_text_in_every_field():
    reply = Reply(
        text=ALARM,
        table=[[ALARM], [ALARM]],
        quote=ALARM,
        details=[ALARM],
        notes=[ALARM],
        sources=[Reference(document=ALARM, detail=ALARM), Reference(document=ALARM, link="https://example.com/f")],
        buttons=[Button(label=ALARM, action="choose", value="1")],
    )
    (message,) = rendered(reply)
    home = Home(sections=[HomeSection(title=ALARM, text=ALARM, items=[HomeItem(text=ALARM, detail=ALARM)])])
    for blocks in [*message.layouts, render_home(home, "D1")["blocks"]]:
        assert not limits.notifications(message.text, blocks)
        assert limits.links(message.text, blocks) <= {"https://example.com/f", "https://example.com/x"}
        assert all(node["text"] == node["url"] for node in limits.nodes(blocks) if node.get("type") == "link")
        assert not re.search("<[!@]", json.dumps([message.text, blocks], ensure_ascii=False))
        assert limits.shown(blocks).startswith(ALARM)


@pytest.mark.parametrize("title", ["Pay <2026>.pdf", "a|b.pdf", "https://example.org/x>y.pdf", "hr@example.com & co"])
def test_a_title_cannot_break_out_of_its_link(title):
    (message,) = rendered(Reply(text="Yes.", sources=[Reference(document=title, link="https://example.com/a b|c>d")]))
    source = message.blocks[-1]
    assert limits.links("", [source]) == {"https://example.com/a%20b%7Cc%3Ed"}
    assert limits.shown(source) == title.replace("|", "∣")


def test_values_are_bold_lists_are_lists_and_each_excerpt_has_its_label():
    excerpts = [Excerpt(quote=f"Quote {n}", source=Reference(document=f"{n}.pdf", detail="Leave")) for n in (1, 2)]
    (message,) = rendered(Reply(text="3 days, not 13 days:\n- one\n  - two\nDone.", bold=["3 days"], excerpts=excerpts))
    found = list(limits.nodes(message.blocks))
    assert [node["text"] for node in found if node.get("style") == {"bold": True}] == ["3 days"]
    lists = [node for node in found if node.get("type") == "rich_text_list"]
    assert [(limits.shown(node), node.get("indent")) for node in lists] == [("one", None), ("two", 1)]
    assert limits.shown(message.blocks).endswith("Done.\nQuote 1\n1.pdf Leave\nQuote 2\n2.pdf Leave")


def test_only_web_addresses_become_links():
    (message,) = rendered(Reply(text="Yes.", sources=[Reference(document="a.pdf", link="!channel")]))
    assert "<" not in json.dumps(message.layouts)


@pytest.mark.parametrize("word", ["£1,234.50", "&<>&<>", '"\\"'])
def test_a_long_answer_is_split_between_words_and_measured_after_escaping(word):
    messages = rendered(Reply(text=" ".join([word] * 4000), buttons=[BUTTON]))
    assert len(messages) > 1
    assert limits.shown(blocks_of(messages)).split() == [word] * 4000
    assert html.unescape(" ".join(message.text for message in messages)).replace("…", "").split() == [word] * 4000
    assert limits.buttons(messages[-1].blocks)


def test_a_long_table_goes_on_under_its_header():
    header, rows = ["Site", "Rate"], [[f"Site {number}", str(number)] for number in range(350)]
    tables = tables_of(rendered(Reply(text="Rates:", table=[header, *rows])))
    assert len(tables) > 3 and all(table[0] == header for table in tables)
    assert [row for table in tables for row in table[1:]] == rows


@pytest.mark.parametrize("row", [[f"v{number}" for number in range(21)], ["v0", "long " * 2500 + "end"]])
def test_a_table_that_slack_cannot_draw_keeps_each_value_with_its_label(row):
    messages = rendered(Reply(text="Rates:", table=[[f"h{number}" for number in range(len(row))], row]))
    shown = " ".join(limits.shown(blocks_of(messages)).split())
    assert not tables_of(messages)
    assert all(f"h{number}: {cell}" in shown for number, cell in enumerate(row))


texts = st.builds(
    str.__mul__,
    st.text('a &<>"\n\x01*!@é😀', max_size=6) | st.sampled_from(["- a\n", "http://a.b ", "a\n - a\n"]),
    st.sampled_from([1, 1, 40, 700]),
)


@settings(max_examples=30, phases=[Phase.generate])
@given(
    st.builds(
        Reply,
        text=texts,
        bold=st.just(["a"]),
        table=st.none() | st.lists(st.lists(texts, max_size=4), max_size=4),
        quote=texts,
        details=st.lists(texts, max_size=4),
        notes=st.lists(texts, max_size=2),
        sources=st.builds(
            list.__mul__, st.lists(st.builds(Reference, document=texts, detail=texts), max_size=2), st.just(30)
        ),
        buttons=st.builds(lambda label: [BUTTON.model_copy(update={"label": label})] * 27, texts),
    )
)
def test_any_reply_keeps_to_the_limits(reply):
    for message in rendered(reply):
        assert not limits.notifications(message.text, message.blocks)


def test_a_crowded_home_page_says_that_it_was_cut():
    items = [HomeItem(text="x" * 5000, detail="y" * 5000, buttons=[BUTTON])] * 60
    blocks = render_home(Home(sections=[HomeSection(title="t" * 200, items=items)]), "D1")["blocks"]
    limits.check_blocks(blocks, view=True)
    assert "more than Slack can show" in limits.shown(blocks[-1])
