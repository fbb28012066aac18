"""The evidence scorer alone, with the real sentence encoder."""

import pytest

from rag.encoders.bert import BertEmbedder
from rag.encoders.options import EncoderOptions
from rag.postprocessors.evidence import ENCODED, EvidenceScorer
from rag.weights import Weights
from tests.answers.test_passages import asked, candidates


@pytest.fixture(scope="module")
def encoder():
    return BertEmbedder(EncoderOptions(), "sentence_encoder")


def judged(encoder, question, text):
    scorer = EvidenceScorer(encoder=encoder, weights=Weights.fitted().sentence, picker=lambda ask: lambda text: False)
    found = scorer.process(candidates(f"# Rules\n\n{text}"), asked(question))
    marks = {unit.text: mark for each in found for unit, mark in each.judged.items()}
    return dict(sorted(marks.items(), key=lambda pair: -pair[1].score))


def test_only_the_likeliest_sentences_are_encoded_and_the_answer_is_among_them(encoder, monkeypatch):
    encoded, embed = [], encoder.embed_words
    monkeypatch.setattr(encoder, "embed_words", lambda texts: encoded.extend(texts) or embed(texts))
    filler = " ".join(f"Shed {letter * 3} is swept by the rota." for letter in "abcdefghijklmnopqrst")
    marks = judged(encoder, "how much is the boot grant?", f"{filler} Boots are paid for up to $85.")
    assert len(marks) == 21 and len(encoded) == ENCODED + 1
    assert "$85" in next(iter(marks))


def test_an_item_gains_from_a_lead_in_that_is_more_like_the_question(encoder):
    text = "Hand these back when you resign:\n\n- Lanyard\n- Torch\n\nThe yard is swept daily."
    marks = judged(encoder, "what do I return when I quit?", text)
    assert marks["- Torch"].signals["lead_in"] > 0 == marks["The yard is swept daily."].signals["lead_in"]


def test_a_heading_that_is_the_question_favours_its_sections_first_sentence(encoder):
    text = "## Can I keep a pet at my desk?\n\nOnly fish are welcome. The tank is yours to clean."
    first, second = judged(encoder, "can I keep a pet at my desk?", text).values()
    assert (first.signals["heading"], second.signals["heading"]) == (1, 0)
