"""A model file that was cut short is made, or fetched, again."""

import shutil
from pathlib import Path

import huggingface_hub
import pytest

from rag.encoders.bert import BertCrossEncoder
from rag.encoders.checkpoint import CHECKPOINT_FILES
from rag.encoders.conversion import CLASSIFIER_FILE
from rag.encoders.options import EncoderOptions
from rag.encoders.soundness import CHECKSUMS_FILE, is_sound
from tests.support.tiny_bert import write_checkpoint


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The hub's client keeps each file until it is told to fetch it afresh."""
    write_checkpoint(tmp_path / "hub")
    (tmp_path / "cache").mkdir()

    def download(model, name, force_download=False):
        if force_download or not (tmp_path / "cache" / name).exists():
            shutil.copy(tmp_path / "hub" / name, tmp_path / "cache")
        return str(tmp_path / "cache" / name)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


def loaded():
    encoder = BertCrossEncoder(EncoderOptions(cross_encoder="tiny/bert", model_dir=Path("models")))
    return encoder.score("leave", ["annual leave"]), encoder.load().folder


@pytest.mark.parametrize("has_checksums", [True, False])
def test_each_converted_file_is_made_again_when_cut(hub, has_checksums):
    scores, folder = loaded()
    for name in ("model.bin", "tokenizer.json", "vocabulary.json", CLASSIFIER_FILE):
        if not has_checksums:
            (folder / CHECKSUMS_FILE).unlink()
        cut(folder / name)
        assert not is_sound(folder), name
        assert loaded()[0] == scores


@pytest.mark.parametrize("name", CHECKPOINT_FILES)
def test_a_cut_download_is_fetched_again(hub, name):
    scores, folder = loaded()
    shutil.rmtree(folder)
    cut(Path("cache", name))
    assert loaded()[0] == scores


def test_a_sound_model_from_before_checksums_needs_no_download(hub):
    scores, folder = loaded()
    (folder / CHECKSUMS_FILE).unlink()
    shutil.rmtree("hub"), shutil.rmtree("cache")
    assert loaded()[0] == scores
