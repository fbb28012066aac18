"""Whether one sentence follows from another or contradicts it, by a RoBERTa model trained on that.

On CTranslate2, like the other encoders, it would hold 110 MB for good. It is needed seldom, so NumPy runs it, and reads
each int8 weight from its file at the moment of use. Only the tokeniser stays in memory.
"""

from __future__ import annotations

import json
import logging
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bot.memory import give_memory_back
from rag.encoders.base import Vectors
from rag.encoders.checkpoint import prepare
from rag.encoders.conversion import opened
from rag.encoders.options import EncoderOptions
from rag.encoders.soundness import record_checksums
from rag.errors import Unavailable

SETTING = "POLICYBOT_ENTAILMENT_MODEL"
WEIGHTS_FILE = "int8.safetensors"
MOST_TOKENS = 160
WEIGHTS_AT_ONCE = 600_000
RETRY_SECONDS = 600

log = logging.getLogger(__name__)


class Verdict(NamedTuple):
    """Each is log odds."""

    entailment: float
    contradiction: float


@dataclass(frozen=True)
class _Loaded:
    weights: Path
    config: dict[str, Any]
    tokenizer: Any


class Entailment:
    """It blocks, so call it off the event loop."""

    def __init__(self, options: EncoderOptions) -> None:
        self.name = options.entailment_model
        self._model_dir = options.model_dir
        # One thread, since each thread that runs it keeps a heap of its own.
        self._thread = ThreadPoolExecutor(1)
        self._loaded: _Loaded | None = None
        self._failure: tuple[float, str] | None = None

    def fetch(self) -> Path:
        """Download and convert it, without loading it. A failure stands for a while, to spare questions the wait."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise Unavailable(self._failure[1])
        try:
            return prepare(self.name, self._model_dir, SETTING, _convert)
        except Unavailable as error:
            log.warning("Owners' answers serve only their own wording: %s", error)
            self._failure = time.monotonic() + RETRY_SECONDS, str(error)
            raise

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """For each premise and hypothesis. Callers take turns, so that a burst needs no more memory than one."""
        return self._thread.submit(self._judge, pairs).result()

    def _judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        loaded = self._loaded = self._loaded or _load(self.fetch())
        logits = _forward(loaded, [loaded.tokenizer.encode(pair).ids for pair in pairs])
        give_memory_back()  # What was freed here is more than what is held.
        odds = np.exp(logits.astype(np.float64))
        log_odds = np.log(odds / (odds.sum(axis=1, keepdims=True) - odds))
        return [
            Verdict(*(float(row[loaded.config["label2id"][label]]) for label in Verdict._fields)) for row in log_odds
        ]


def _load(folder: Path) -> _Loaded:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
    tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
    return _Loaded(folder / WEIGHTS_FILE, json.loads((folder / "config.json").read_bytes()), tokenizer.compile())


def _convert(source: Path, target: Path, model: str) -> None:
    from safetensors.numpy import save_file

    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "roberta" or not set(Verdict._fields) <= set(config.get("label2id", ())):
        raise Unavailable(f"The model {model} is no RoBERTa model of entailment. Check {SETTING}.")
    path, weights = source / "model.safetensors", {}
    names = opened(path).keys()
    for name in names:
        if len(opened(path).get_slice(name).get_shape()) == 2:
            weights[name], weights[name.removesuffix("weight") + "scale"] = _in_eight_bits(path, name)
        else:
            weights[name] = opened(path).get_tensor(name).astype(np.float32, copy=False)
    save_file(weights, target / WEIGHTS_FILE)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
    # The library writes it for its owner alone, but an image is built by one user and run by another.
    shutil.copymode(target / "config.json", target / WEIGHTS_FILE)
    record_checksums(target)


def _in_eight_bits(path: Path, name: str) -> tuple[Any, Vectors]:
    """A matrix and each row's scale. It is read in parts, since this runs in a server that holds the other models."""
    rows, columns = opened(path).get_slice(name).get_shape()
    weight, scale = np.empty((rows, columns), np.int8), np.empty(rows, np.float32)
    step = WEIGHTS_AT_ONCE // columns + 1
    for start in range(0, rows, step):
        part = slice(start, min(start + step, rows))
        floats = opened(path).get_slice(name)[part].astype(np.float32)
        scale[part] = np.abs(floats).max(axis=1).clip(min=1e-9) / 127
        weight[part] = (floats / scale[part, None]).round()
    return weight, scale


def _forward(loaded: _Loaded, texts: Sequence[Sequence[int]]) -> Vectors:
    """The texts run as one sequence, in which a token attends only to its own text."""
    config, heads = loaded.config, loaded.config["num_attention_heads"]

    def read(name: str) -> Any:
        return opened(loaded.weights).get_tensor(name)

    def embedded(kind: str, ids: Sequence[int]) -> Any:
        name = f"roberta.embeddings.{kind}_embeddings"
        table = opened(loaded.weights).get_slice(f"{name}.weight")
        return np.concatenate([table[each : each + 1] for each in ids]) * read(f"{name}.scale")[list(ids), None]

    def linear(name: str, states: Any) -> Any:
        weight = read(f"{name}.weight")
        blocks = np.array_split(weight, -(-weight.size // WEIGHTS_AT_ONCE))
        product = np.hstack([states @ block.astype(np.float32).T for block in blocks])
        return product * read(f"{name}.scale") + read(f"{name}.bias")

    def norm(name: str, states: Any) -> Any:
        spread = np.sqrt(states.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        scaled = (states - states.mean(axis=1, keepdims=True)) / spread
        return scaled * read(f"{name}.LayerNorm.weight") + read(f"{name}.LayerNorm.bias")

    def attended(name: str, states: Any) -> Any:
        query, key, value = (
            linear(f"{name}.{part}", states).reshape(len(states), heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = np.where(is_same_text, query @ key.swapaxes(1, 2) / query.shape[2] ** 0.5, -np.inf)
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (shares / shares.sum(axis=2, keepdims=True) @ value).swapaxes(0, 1).reshape(states.shape)

    text_of = np.repeat(range(len(texts)), [len(ids) for ids in texts])
    is_same_text = text_of[:, None] == text_of
    positions = [config["pad_token_id"] + 1 + at for ids in texts for at in range(len(ids))]
    words = embedded("word", [each for ids in texts for each in ids])
    states = norm("roberta.embeddings", words + embedded("position", positions) + embedded("token_type", [0]))
    for number in range(config["num_hidden_layers"]):
        layer = f"roberta.encoder.layer.{number}"
        mixed = linear(f"{layer}.attention.output.dense", attended(f"{layer}.attention.self", states))
        states = norm(f"{layer}.attention.output", states + mixed)
        widened = _gelu(linear(f"{layer}.intermediate.dense", states))
        states = norm(f"{layer}.output", states + linear(f"{layer}.output.dense", widened))
    firsts = states[np.searchsorted(text_of, range(len(texts)))]
    return np.asarray(linear("classifier.out_proj", np.tanh(linear("classifier.dense", firsts))))


def _gelu(states: Any) -> Any:
    return states / 2 * (1 + np.tanh(0.7978846 * states * (1 + 0.044715 * states * states)))
