import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from rag.encoders.bert import BertCrossEncoder, BertEmbedder
from rag.encoders.checkpoint import CHECKPOINT_FILES
from rag.encoders.options import EncoderOptions
from rag.errors import Unavailable


def test_the_cross_encoder_gives_the_scores_that_transformers_gives(cross_encoder):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert cross_encoder.score("How many people live in Berlin?", passages) == pytest.approx([6.229, -7.731], abs=0.3)


def test_a_word_in_several_pieces_has_one_vector():
    encoder, text = BertEmbedder(EncoderOptions(), "sentence_encoder"), "Reimbursable taxis, please."
    (found,) = encoder.embed_words([text])
    assert found.words == ["reimbursable", "taxis", "please"] and found.vectors.shape == (3, encoder.dimensions)
    assert found.whole == pytest.approx(encoder.embed_passages([text])[0])


def test_mpnet_gives_the_likenesses_that_sentence_transformers_documents():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = BertEmbedder(EncoderOptions(), "second_embedder").embed_passages(texts)
    assert vectors[1:] @ vectors[0] == pytest.approx([0.682, 0.049], abs=0.03)


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 2),
        ({"second_embedder": "none"}, 1),
        ({"embedder": "mine"}, 1),
        ({"embedder": "a", "second_embedder": "b"}, 2),
    ],
)
def test_the_second_embedder_joins_only_the_default_unless_it_is_asked_for(settings, count):
    assert len(EncoderOptions(**settings).spreads) == count


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = ["Parking is free.", "Staff get twelve days of paid sick leave a year. " * 30, "The canteen opens at noon."]
    together = embedder.embed_passages(texts)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-4)
    assert together[0] @ embedder.embed_passages(texts[:1])[0] > 0.999
    assert np.argmax(together @ embedder.embed_queries(["time off when I am ill"])[0]) == 1


def test_no_texts_give_no_vectors(embedder, cross_encoder):
    assert embedder.embed_passages([]).shape == (0, embedder.dimensions)
    assert cross_encoder.score("anything", []) == []


def test_a_model_that_cannot_be_downloaded_is_named_with_the_remedy(tmp_path):
    with pytest.raises(Unavailable, match=r"not/a/model.*model\.safetensors.*POLICYBOT_EMBEDDER"):
        BertEmbedder(EncoderOptions(embedder="not/a/model", model_dir=tmp_path)).load()


def test_a_model_folder_is_checked(tmp_path):
    options = EncoderOptions(cross_encoder=str(tmp_path), model_dir=tmp_path / "converted")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(Unavailable, match=r"lacks tokenizer\.json, model\.safetensors"):
        BertCrossEncoder(options).load()
    for name in CHECKPOINT_FILES[1:]:
        (tmp_path / name).touch()
    with pytest.raises(Unavailable, match=r"damaged tokenizer\.json and model\.safetensors"):
        BertCrossEncoder(options).load()
    (tmp_path / "tokenizer.json").write_text("{}")
    save_file({"weight": np.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(Unavailable, match="only BERT"):
        BertCrossEncoder(options).load()
