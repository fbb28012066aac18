from datetime import UTC, date, datetime

import pytest
from pydantic import ValidationError
from rag.retrieval.analysis import Analyst
from rag.retrieval.clauses import clauses_of, context_of
from rag.retrieval.kinds import classify, shapes_in
from rag.retrieval.parts import split_question
from rag.retrieval.vocabulary import Vocabulary, profile_of

from ingestion.chunking import chunk_document
from rag.answers import Question
from rag.library.view import Content, Version
from rag.question.follow_up import is_follow_up, resolve_follow_up
from rag.retrieval.options import RetrievalOptions
from rag.text.words import stem
from tests.support.reading import read


def question(text):
    return Question(text=text, today=date(2026, 3, 2))


def profile(name, text):
    document = read(text, name)
    version = Version(name, name, name, document.title, datetime(2026, 1, 1, tzinfo=UTC))
    return profile_of(Content(version, document, chunk_document(document)))


@pytest.fixture(scope="module")
def profiles():
    return {
        "a": profile("a.md", "# Quillon rules\n\nThe Flexible Hours Scheme (FHS) needs approval from Imogen Hartley."),
        "b": profile("b.md", "# Marrowby terms\n\nA secondment is reimbursed at the Truro depot, as is leave."),
    }


@pytest.fixture(scope="module")
def analyst(profiles, cross_encoder):
    return Analyst(Vocabulary(profiles), {}, cross_encoder)


@pytest.mark.parametrize(
    ("text", "kind", "shape"),
    [
        ("who do I ring about a leak?", "contact", "phone"),
        ("Ida Fenwick's email", "contact", "email"),
        ("how long is my email kept?", "factual", "duration"),
        ("can I use my phone", "factual", None),
        ("what does TOIL mean?", "definition", None),
        ("how do I enrol?", "process", None),
        ("which costs are excluded?", "list", None),
        ("day rate vs night rate", "comparison", "money"),
        ("when is the review?", "factual", "date"),
        ("tell me about parking", "general", None),
    ],
)
def test_kinds(text, kind, shape):
    found, shapes = classify(text)
    assert found == kind
    assert shape in shapes if shape else not shapes


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("up to eighteen (18) consecutive weeks", {"duration"}),
        ("see clause 4.2", set()),
        ("Fax: 0113 496 0101", {"fax"}),
        ("a grant of £90 or 5%", {"money", "percent"}),
    ],
)
def test_shapes_in_text(text, shapes):
    assert shapes_in(text) == shapes


@pytest.mark.parametrize(
    ("text", "parts", "background"),
    [
        ("I'm new. when is payday and can I park?", ["when is payday", "can I park?"], "I'm new."),
        ("Truro: what is the rate? also who signs it", ["what is the rate?", "who signs it"], "Truro"),
        ("is there a grant? how much", ["is there a grant? how much"], ""),
        ("who heads legal and what is their email", ["who heads legal and what is their email"], ""),
        ("what is the day rate and the visa fee", ["what is the day rate", "the visa fee"], ""),
        ("gap between the day rate and the night rate", ["gap between the day rate and the night rate"], ""),
        ("terms and conditions for loans", ["terms and conditions for loans"], ""),
    ],
)
def test_parts(text, parts, background):
    assert [(part.text, part.background) for part in split_question(question(text))] == [(p, background) for p in parts]


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("whats a secondmnet", "what is a secondment"),
        ("is Imogen Hartly in", "is Imogen Hartley in"),
        ("can I lease it", "can I lease it"),
        ("mail secondmnet@example.org", "mail secondmnet@example.org"),
    ],
)
def test_only_slips_are_mended(analyst, typed, mended):
    assert analyst.analyse(question(typed))[0].text == mended


def test_a_defined_abbreviation_stands_for_its_long_form(analyst):
    (ask,) = analyst.analyse(question("fhs?"))[1]
    assert ask.coverage("the flexible hours scheme") > 0.8


def test_a_named_employer_picks_documents_and_leaves_the_topic(analyst):
    (ask,) = analyst.analyse(question("is a secondment paid at Marrowby?"))[1]
    assert (ask.fit("a"), ask.fit("b")) == (0.0, 1.0)
    assert ask.topic.rstrip(" ?") == "is a secondment paid"


def test_a_later_part_borrows_its_subject_and_month(analyst):
    asks = analyst.analyse(question("is there a secondment in June and who approves it that month?"))[1]
    assert "secondment" in asks[1].topic
    assert asks[1].question.text == "who approves it in June?"


def test_a_vocabulary_derived_from_a_wider_one_forgets_the_other_documents(profiles):
    narrow = Vocabulary({"a": profiles["a"]}, like=Vocabulary(profiles))
    assert narrow.count(stem("approval")) == 1
    assert narrow.count(stem("secondment")) == 0
    assert narrow.nearest("secondmnet") is None
    assert not narrow.is_name(stem("Truro"))


@pytest.mark.parametrize(
    ("previous", "text", "resolved"),
    [
        ("pay for L-02 step 3?", "and step 6?", "pay for L-02 step 6?"),
        ("pay for L-02 step 3?", "what about L-03?", "pay for L-03 step 3?"),
        ("holidays in March 2026", "and April?", "holidays in April 2026"),
        ("holidays in March 2026", "2027?", "holidays in March 2027"),
        ("what is Ida Fenwick's phone?", "and email?", "what is Ida Fenwick's email?"),
        ("hotel limit in Leeds?", "what about Truro?", "hotel limit in Truro?"),
        ("how long is probation?", "and for interns?", "how long is probation for interns?"),
        ("how long is probation?", "can it be extended?", "can it be extended (probation)?"),
        ("how long is sick leave?", "what about study leave?", "how long is study leave?"),
        ("is parking reimbursed?", "what if I cycle?", "is parking reimbursed if I cycle?"),
    ],
)
def test_follow_ups(previous, text, resolved):
    assert is_follow_up(text, previous)
    assert resolve_follow_up(text, previous) == resolved


@pytest.mark.parametrize("text", ["how much is the desk allowance?", "is it ok to bring guests?", "parking", "thanks"])
def test_a_new_question_stands_alone(text):
    assert resolve_follow_up(text, "how long is probation?") == text


def test_a_clause_knows_what_it_depends_on():
    clauses = clauses_of("Ask Dr. Roe. It is free.\nWe refund:\n- fares\n- fees for:\n  - visas")
    assert [[clauses[other].text for other in context_of(clauses, n)] for n in range(len(clauses))] == [
        [],
        ["Ask Dr. Roe."],
        [],
        ["We refund:"],
        ["We refund:"],
        ["We refund:", "fees for:"],
    ]


@pytest.mark.parametrize("setting", [{"skip_stages": "search"}, {"glossary": "AL"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ValidationError):
        RetrievalOptions(**setting)
