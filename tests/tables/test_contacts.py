"""Phone numbers and email addresses in directories and sentences."""

import pytest

from tests.support.tables import Shelf, read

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


@pytest.fixture(scope="module")
def shelf():
    return Shelf(read("directory.md", DIRECTORY), read("help.md", HELP))


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Ida Quill's email", "ida@example.org", "una@"),
        ("phone for the groundsman", "212-555-0171", "0170"),
        ("whose number is 212-555-0171?", "Tom Reeve", "Una"),
        ("who do I contact for lost property?", "lost@example.org", "0180"),
        ("number for the south warden", "212-555-0182", "0181"),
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
