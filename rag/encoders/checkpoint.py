"""Fetch a BERT checkpoint and convert it, once, to an int8 CTranslate2 model."""

from __future__ import annotations

import errno
import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from rag.encoders.soundness import is_sound
from rag.errors import Unavailable

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "model.safetensors")
CLASSIFIER_FILE = "classifier.npz"
WORDS_FILE, WORD_VECTORS_FILE = "words.json", "words.npy"
# Raise this when a converted folder gains or changes a file: models are then converted again.
FOLDER_FORMAT = 2


def converted_folder(model: str, model_dir: Path) -> Path:
    """Where the converted model is, or will be, kept."""
    source = Path(model).expanduser()
    identity = model
    if (weights := source / "model.safetensors").is_file():
        identity = f"{source.resolve()}:{weights.stat().st_size}:{weights.stat().st_mtime_ns}"
    digest = hashlib.sha256(identity.encode()).hexdigest()[:10]
    return model_dir.expanduser() / f"{source.name}-{digest}-{FOLDER_FORMAT}"


def prepare(model: str, model_dir: Path, setting: str) -> Path:
    """The folder of the converted model. `setting` is the variable to name if it cannot be had."""
    folder = converted_folder(model, model_dir)
    if is_sound(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            # Another process may have done it meanwhile.
            if not is_sound(folder):
                _make(folder, model, setting)
    except OSError as error:
        raise Unavailable(
            f"The model {model} is missing or damaged, and cannot be saved in {model_dir} ({error.strerror}). "
            "Set POLICYBOT_MODEL_DIR to a folder that can be written."
        ) from error
    return folder


def _make(folder: Path, model: str, setting: str) -> None:
    source = _checkpoint(model, setting)
    if _damaged_files(source):
        source = _checkpoint(model, setting, afresh=True)
        if damaged := _damaged_files(source):
            raise Unavailable(f"The model {model} has a damaged {' and '.join(damaged)} in {source}. Fetch it again.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, "model")
        staged.mkdir()
        _convert(source, staged, model)
        # This also records its checksums.
        if not is_sound(staged):
            raise OSError(errno.ENOSPC, "it was not written whole")
        if folder.exists():
            folder.rename(Path(scratch, "damaged"))
        staged.rename(folder)


def _damaged_files(source: Path) -> list[str]:
    from safetensors import SafetensorError, safe_open

    damaged = []
    for name in CHECKPOINT_FILES:
        try:
            json.loads((source / name).read_bytes()) if name.endswith(".json") else safe_open(source / name, "np")
        except (ValueError, OSError, SafetensorError):
            damaged.append(name)
    return damaged


def _checkpoint(model: str, setting: str, *, afresh: bool = False) -> Path:
    remedy = f"Put its {', '.join(CHECKPOINT_FILES)} in a folder, and set {setting} to that folder."
    if (source := Path(model).expanduser()).is_dir():
        if missing := [name for name in CHECKPOINT_FILES if not (source / name).is_file()]:
            raise Unavailable(f"The model folder {model} lacks {', '.join(missing)}. {remedy}")
        return source

    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        paths = [hf_hub_download(model, name, force_download=afresh) for name in CHECKPOINT_FILES]
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and OSError.
        raise Unavailable(f"The model {model} could not be downloaded ({type(error).__name__}). {remedy}") from error
    return Path(paths[0]).parent


def _convert(source: Path, target: Path, model: str) -> None:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") != "bert":
        raise Unavailable(f"The model {model} is of type {config.get('model_type')}; only BERT models can be used.")
    weights = {name.removeprefix("bert."): array for name, array in load_file(source / "model.safetensors").items()}
    classifies = "classifier.weight" in weights

    spec = _bert_spec(config, weights, pooled=classifies)
    tokenizer = Tokenizer.from_file(source / "tokenizer.json").compile()
    spec.register_vocabulary([tokenizer.id_to_token(n) or f"<extra{n}>" for n in range(config["vocab_size"])])
    spec.config.unk_token = "[UNK]"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    if classifies:
        np.savez(target / CLASSIFIER_FILE, weight=weights["classifier.weight"], bias=weights["classifier.bias"])
        tokens = [tokenizer.id_to_token(n) or "" for n in range(config["vocab_size"])]
        _save_words(tokens, weights["embeddings.word_embeddings.weight"], target)


def _save_words(tokens: list[str], embeddings: Any, target: Path) -> None:
    """The input vectors of whole words, centred, so that the cosine of two says how alike they are."""
    rows = [row for row, token in enumerate(tokens) if token.isalpha() and len(token) > 1]
    vectors = embeddings[rows].astype(np.float32)
    vectors -= vectors.mean(axis=0) if rows else 0
    np.save(target / WORD_VECTORS_FILE, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
    (target / WORDS_FILE).write_text(json.dumps([tokens[row] for row in rows]), encoding="utf-8")


def _bert_spec(config: dict[str, Any], weights: dict[str, Any], *, pooled: bool) -> Any:
    from ctranslate2.specs import common_spec, transformer_spec

    def linear(part: Any, *names: str) -> None:
        part.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        part.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        linear(layer.self_attention.linear[0], *(f"{name}.attention.self.{x}" for x in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    spec = transformer_spec.TransformerEncoderModelSpec(
        encoder, pooling_layer=pooled, pooling_activation=common_spec.Activation.Tanh
    )
    if pooled:
        linear(spec.pooler_dense, "pooler.dense")
    return spec
