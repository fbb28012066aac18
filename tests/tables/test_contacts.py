"""Phone numbers and email addresses in directories and sentences."""

import pytest

from tests.support.tables import Shelf, markdown, read

DIRECTORY = """# Who is who

Ida Quill

## Archivist

212-555-0170

ida@example.org

Tom Reeve

## Groundsman

212-555-0171

Una Birch

## Registrar

una@example.org
"""
HELP = """# Getting help

## Parking

Ask the parking desk on 212-555-0180 for a permit. The lost property desk is at lost@example.org.

## Wardens

The warden for the north site is on 212-555-0181. The warden for the south site is on 212-555-0182.
"""
DEPOTS = "# Depots\n\n" + markdown(
    [
        ["Ayr depot", "Lead:", "Al Roy"],
        ["4 Mill Lane", "Phone:", "212-555-0140"],
        ["Unit 2", "Fax:", "212-555-0141"],
        ["Bath depot", "Lead:", "Bo Lin"],
        ["9 Quay Road", "Phone:", "212-555-0150"],
        ["Unit 7", "Fax:", "212-555-0151"],
    ]
)


@pytest.fixture(scope="module")
def shelf():
    return Shelf(read("directory.md", DIRECTORY), read("help.md", HELP), read("depots.md", DEPOTS))


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Ida Quill's email", "ida@example.org", "una@"),
        ("phone for the groundsman", "212-555-0171", "0170"),
        ("whose number is 212-555-0171?", "Tom Reeve", "Una"),
        ("who do I contact for lost property?", "lost@example.org", "0180"),
        ("number for the south warden", "212-555-0182", "0181"),
        ("dropped a glove, who do I email about lost property?", "lost@example.org", "0180"),
        ("phone for the Bath depot", "212-555-0150", "0151"),
        ("fax for Ayr", "212-555-0141", "0140"),
    ],
)
def test_a_contact_comes_with_the_words_that_name_it(shelf, question, right, wrong):
    answer = shelf.ask(question)
    assert right in answer.text
    assert wrong not in answer.text
    assert right in answer.citations[0].quote


@pytest.mark.parametrize(
    "question",
    [
        "Tom Reeve's email",
        "Una Birch's phone",
        "Ida Stone's email",
        "parking desk email",
        "phone for the warden",
        "phone for the east warden",
        "number of permits",
        "can I call the parking desk?",
        "email",
    ],
)
def test_a_neighbour_or_one_of_several_is_not_given(shelf, question):
    assert shelf.ask(question) is None


CARD = """# Fire safety

The company names this person as its fire marshal:

| Name: | Una Birch |
|---|---|
| Phone: | 212-555-0160/212-555-0161 |
| Web: | https://fire.example.org |
| Fax: | 212-555-0169 |
| Email: | fire@example.org |
"""


@pytest.mark.parametrize(
    ("question", "shown", "left_out"),
    [
        ("who is the fire marshal and what is their email?", ["fire@example.org"], "0160"),
        ("fax for the fire marshal", ["212-555-0169"], "0160"),
        ("how do I reach the fire marshal?", ["212-555-0160", "fire@example.org"], "0169"),
    ],
)
def test_a_card_gives_its_name_and_only_the_lines_asked_for(question, shown, left_out):
    text = Shelf(read("fire.md", CARD)).ask(question).text
    assert [each for each in ("Una Birch", *shown) if each not in text] == []
    assert left_out not in text


def test_of_a_cards_numbers_only_the_one_that_is_named_is_given():
    lines = "- Canada 212-555-0190\n- Mexico 212-555-0191\n- Email: line@example.org"
    shelf = Shelf(read("line.md", f"# Advice line\n\nReach the advice line:\n\n{lines}\n"))
    text = shelf.ask("phone and email for the advice line in Mexico").text
    assert "0191" in text and "line@example.org" in text and "0190" not in text


def test_asking_who_belongs_to_a_group_is_not_asking_for_its_contact():
    shelf = Shelf(read("panel.md", "# Safety panel\n\nThe safety panel reads reports at panel@example.org.\n"))
    assert "panel@example.org" in shelf.ask("who do I tell on the safety panel?").text
    assert shelf.ask("who is on the safety panel?") is None


def test_a_fax_that_shares_a_cell_with_a_phone_is_found():
    rows = [["Depot", "Numbers"], ["Ayr", "Tel 212-555-0140, fax 212-555-0141"], ["Bath", "Tel 212-555-0150"]]
    shelf = Shelf(read("depots.md", f"# Depots\n\n{markdown(rows)}"))
    assert "212-555-0141" in shelf.ask("fax for Ayr").text
    assert shelf.ask("fax for Bath") is None


def test_the_asker_may_shorten_a_word_of_the_name():
    shelf = Shelf(read("help.md", "# Help\n\nThe laundry department is on 212-555-0180.\n"))
    assert "212-555-0180" in shelf.ask("phone for the laundry dept").text


DESKS = """# Desks

## Surgery

- Phone: 212-555-0190
- Email: surgery@example.org
- Services: vaccines

## Chaplaincy

- Phone: 212-555-0191
- Email: chaplain@example.org

## In a hurry

""" + markdown([["Desk", "Phone"], ["Surgery", "212-555-0190"], ["Chaplaincy", "212-555-0191"]])


def test_the_last_line_of_a_card_does_not_name_the_next():
    answer = Shelf(read("desks.md", DESKS)).ask("who do I email about vaccines?")
    assert answer is None or "chaplain@" not in answer.text


def test_a_table_of_phones_does_not_answer_for_a_phone_and_an_email():
    text = Shelf(read("desks.md", DESKS)).ask("how do I reach the chaplaincy, phone and email?").text
    assert "212-555-0191" in text and "chaplain@example.org" in text
