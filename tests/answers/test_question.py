from datetime import date

import pytest
from pydantic import ValidationError

from rag.answers import Earlier, Question
from rag.encoders.bert import BertEmbedder
from rag.encoders.options import EncoderOptions
from rag.question.reading import read_question
from rag.retrieval.options import RetrievalOptions
from rag.text.sentences import sentences
from rag.text.words import stem


@pytest.fixture(scope="module")
def read():
    encoder = BertEmbedder(EncoderOptions(), "sentence_encoder")

    def reading(text, *earlier, glossary=(), **more):
        turns = [Earlier(question=each) for each in earlier]
        return read_question(Question(text=text, today=date(2026, 3, 2), earlier=turns, **more), encoder, glossary)

    return reading


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("Ida Fenwick's email", "contact"),
        ("how long will my email work after I leave?", "length"),
        ("who do I call about the boiler?", "contact"),
        ("number of sick days", None),
        ("phone number of the depot", "contact"),
        ("what happens if I lose my phone?", None),
        ("can I get an extension", "verdict"),
        ("how long is my email kept?", "length"),
        ("can I use my phone", "verdict"),
        ("depot phone number", "contact"),
        ("send me the link for the van form", "link"),
        ("how do I enrol?", "steps"),
        ("how do I reach the depot?", "contact"),
        ("how do I call in sick?", "steps"),
        ("which costs are excluded?", "list"),
        ("who are the trustees?", "list"),
        ("what is Ida's desk number?", "contact"),
        ("how much is dinner?", "money"),
        ("how much leave do I get?", "amount"),
        ("when is the review?", "time"),
        ("tell me about parking", None),
    ],
)
def test_what_is_wanted(read, text, want):
    assert read(text).wants == want


@pytest.mark.parametrize(
    ("text", "question", "supplied"),
    [
        ("up to eighteen weeks", "how long is adoption leave?", True),
        ("see clause 4.2", "how much leave do I get?", False),
        ("a grant of £90", "how big is the grant?", True),
        ("a grant of £90", "how long is the grant for?", False),
        ("ring 0113 496 0101", "depot email", False),
        ("ring 0113 496 0101", "depot fax", False),
        ("Fax: 0113 496 0102", "depot fax", True),
        ("Fax: 0113 496 0102", "depot phone", False),
        ("The depot is on extension 214.", "depot extension?", True),
        ("The depot is in room 214.", "depot extension?", False),
    ],
)
def test_a_text_supplies_only_its_own_kind_of_value(read, text, question, supplied):
    assert bool(read(question).wanted(text)) == supplied


@pytest.mark.parametrize(
    ("text", "parts", "background"),
    [
        ("I'm new. when is payday and can I park?", ["when is payday", "can I park?"], "I'm new."),
        ("Truro: what is the rate? also who signs the form", ["what is the rate?", "who signs the form"], "Truro"),
        ("what is the day rate, and the visa fee", ["what is the day rate", "the visa fee"], ""),
        ("is there a grant? how much", [], ""),
        ("who heads legal and which floor", [], ""),
        ("who heads legal and what is their email", [], ""),
        ("who heads legal and what is the phone number", [], ""),
        ("gap between the day rate and the night rate", [], ""),
    ],
)
def test_parts(read, text, parts, background):
    assert [(part.text, part.background) for part in read(text).parts] == [(part, background) for part in parts]


@pytest.mark.parametrize(
    ("previous", "text", "standalone"),
    [
        ("What is K-01 step 5 paid?", "and step 6?", "What is K-01 step 6 paid?"),
        ("holidays in March 2026", "what about April?", "holidays in April 2026?"),
        ("meal allowance for contractors?", "what about interns?", "meal allowance for interns?"),
        ("how long is sick leave?", "and study leave?", "how long is study leave?"),
        ("study days with over 6 years served?", "what about under 4 years?", "study days with under 4 years served?"),
        ("step 5 pay in 2030-2031", "and 2031-2032?", "step 5 pay in 2031-2032?"),
        ("mileage rate for a car?", "sorry, I meant a van", "mileage rate for a van?"),
        ("is there a bike grant?", "how much is it?", "how much is it (bike grant)?"),
    ],
)
def test_a_follow_up_is_completed(read, previous, text, standalone):
    ask = read(text, previous)
    assert (ask.text, ask.follows, ask.topic) == (standalone, True, "")


@pytest.mark.parametrize("text", ["how long is probation?", "parking", "is it possible to carry over unused leave?"])
def test_a_new_question_keeps_its_words(read, text):
    ask = read(text, "meal allowance for contractors?", "ok")
    assert (ask.text, ask.follows, ask.topic) == (text, False, "meal allowance for contractors?")


@pytest.mark.parametrize("text", ["what about without a receipt?", "and not in Leeds?", "and after probation?"])
def test_a_follow_up_never_loses_the_word_that_turns_it_round(read, text):
    assert read(text, "can I claim in Leeds with a receipt during probation?").text == text


@pytest.mark.parametrize("text", ["and tier 15?", "and unpaid?"])
def test_a_follow_up_replaces_nothing_of_another_kind(read, text):
    ask = read(text, "how many rest days a year at step 3?")
    assert (ask.text, ask.topic) == (text, "how many rest days a year at step 3?")


def test_an_abbreviation_that_is_also_a_small_word_counts_only_in_capitals(read):
    assert read("what is IS?", glossary=[("IS", "information security")]).text == "what is information security?"


def test_the_glossary_reaches_every_part_and_owners_overrule_the_setting(read):
    setting = [("AL", "annual leave"), ("the hub", "service desk"), ("hub", "wheel")]
    ask = read("who runs the hub, and how much AL do I get?", glossary=setting)
    assert [part.text for part in ask.parts] == ["who runs service desk", "how much annual leave do I get?"]
    question = Question(text="AL?", today=date(2026, 3, 2), glossary=[("al", "adoption leave")])
    assert read_question(question, None, setting).text == "adoption leave?"


def test_names_are_capitals_codes_and_years_but_not_a_sentences_first_word(read):
    assert read("Notice at Truro for K-01 in 2024? Thanks").names == {stem("Truro"), "k", "1", "2024"}


@pytest.mark.parametrize(
    ("text", "casual", "count"),
    [("Ask Dr. Ito. She knows.", False, 2), ("pay is late. who knows?", False, 1), ("it is late. why?", True, 2)],
)
def test_sentences(text, casual, count):
    assert len(sentences(text, casual=casual)) == count


@pytest.mark.parametrize(("one", "two"), [("organise", "organizing"), ("paid", "pays"), ("colour", "colors")])
def test_forms_of_a_word_share_a_stem(one, two):
    assert stem(one) == stem(two)


@pytest.mark.parametrize("setting", [{"glossary": "no meaning"}, {"skip_stages": "guessing"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ValidationError):
        RetrievalOptions(**setting)
