"""Whether a question is a saved one, with the second embedder and without."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from bot.answerers import pick_encoders, second_of
from bot.conversation.meaning.entailment import Entailment
from bot.conversation.meaning.initials import spelt_out
from bot.conversation.meaning.likeness import Likeness
from bot.conversation.meaning.sameness import Sameness
from bot.settings import Settings
from rag.encoders.checkpoint import converted_folder
from rag.encoders.options import EncoderOptions
from rag.errors import Unavailable

SAVED = [
    "How long is maternity leave?",
    "Who approves overtime?",
    "What is the limit for short trips?",
    "Is there a canteen at the Lisbon office?",
    "How do I order business cards?",
    "Can I use the old pass at the new gate?",
]


@pytest.fixture(scope="module")
def encoders():
    embedder, encoder, _ = pick_encoders(Settings(_env_file=None))
    return encoder, second_of(embedder)


@pytest.fixture(scope="module")
def entailment():
    return Entailment(EncoderOptions())


@pytest.fixture(params=["both", "one"])
def likeness(request, encoders, entailment):
    encoder, second = encoders
    return Likeness(encoder, Sameness(encoder, second if request.param == "both" else None, entailment))


@pytest.mark.parametrize(
    ("question", "number"),
    [
        ("mat leave how long", 0),
        ("who has to sign off my overtime", 1),
        ("need some business cards, how do i get them", 4),
        ("How do I order my business cards?", 4),
        ("How long is paternity leave?", None),
        ("How long is maternity leave in Spain?", None),
        ("When is overtime approved?", None),
        ("Who approves overtime above 10 hours?", None),
        ("What is the limit for long trips?", None),
        ("does the porto office have a canteen", None),
        ("need some envelopes, how do i order them", None),
        ("Can I use the new pass at the old gate?", None),
    ],
)
async def test_other_words_are_served_and_other_questions_are_not(likeness, question, number):
    assert await likeness.same_as(question, SAVED) == number


def test_only_the_embedder_that_they_were_fitted_for_gets_its_weights(encoders, embedder, entailment):
    encoder, second = encoders
    fitted, another, none = (Sameness(encoder, each, entailment).fit for each in (second, embedder, None))
    assert another == none != fitted


def test_every_signal_has_a_weight(encoders, entailment):
    sameness = Sameness(*encoders, entailment)
    assert sameness.signals("Is there a canteen?", "Is there a cafeteria?").keys() == sameness.fit.weights.keys()


def test_a_figure_rules_a_question_out_only_if_it_is_another(encoders, entailment):
    signals = Sameness(*encoders, entailment).signals
    assert signals("Who signs orders over 20,000?", "who signs orders over 20k") is not None
    assert signals("Who signs orders over 20,000?", "who signs orders over 2k") is None


def test_entailment_gives_the_odds_that_transformers_does(entailment):
    """These are the examples of its model card."""
    follows, contradicts = entailment.judge(
        [
            ("A man is eating pizza", "A man eats something"),
            ("A black race car starts up in front of a crowd of people.", "A man is driving down a lonely road."),
        ]
    )
    assert follows == pytest.approx((3.51, -7.56), abs=0.15)
    assert contradicts == pytest.approx((-8.07, 6.41), abs=0.15)


async def test_without_the_entailment_model_only_the_same_wording_is_served(encoders, tmp_path, caplog):
    missing = Entailment(EncoderOptions(entailment_model=str(tmp_path), model_dir=tmp_path / "models"))
    likeness = Likeness(encoders[0], Sameness(*encoders, missing))
    assert await likeness.same_as("who approves overtime", SAVED) == 1
    assert await likeness.match("Is it going to rain?", SAVED) is None
    assert not caplog.records, "it was wanted although no saved question was near"
    for question in ("who has to sign off my overtime", "need some business cards, how do i get them"):
        assert await likeness.match(question, SAVED) is None
    (warning,) = caplog.messages
    assert "POLICYBOT_ENTAILMENT_MODEL" in warning


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    (tmp_path / "tokenizer.json").write_text("{}")
    save_file({"weight": np.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(Unavailable, match="no RoBERTa model of entailment"):
        Entailment(EncoderOptions(entailment_model=str(tmp_path), model_dir=tmp_path / "models")).fetch()


def test_a_copied_folder_of_models_needs_no_network(entailment, tmp_path):
    shutil.copytree(entailment.fetch(), converted_folder(entailment.name, tmp_path))
    (verdict,) = Entailment(EncoderOptions(model_dir=tmp_path)).judge([("A dog runs.", "An animal moves.")])
    assert verdict.entailment > 0 > verdict.contradiction


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("where is the rar kept", "where is the risk and resilience kept"),
        ("is it kept as a rule", "is it kept as a rule"),
    ],
)
def test_initials_are_spelt_out_but_not_common_words(text, expected):
    assert spelt_out(text, "Where is the annual summary of risk and resilience?") == expected
