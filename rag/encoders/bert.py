"""BERT and MPNet encoders on CTranslate2. Each loads on first use, so a command that needs neither starts at once."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rag.encoders.base import Vectors, Words
from rag.encoders.checkpoint import prepare
from rag.encoders.conversion import CLASSIFIER_FILE, POSITIONS_FILE
from rag.encoders.options import EncoderOptions, is_e5
from rag.errors import Unavailable

# Small batches waste little on padding, share out evenly among threads, and let a question in during an ingest.
BATCH_TOKENS = 160
# A long call hands the threads this many at a time, so that a short one does not wait for all of it.
QUEUED_BATCHES = 12
MAX_THREADS = 4
# Threads that share a batch spin while they wait, and OpenMP's long default spin is ruinous on a busy host.
os.environ.setdefault("GOMP_SPINCOUNT", "20000")
# CTranslate2 uses AVX-512 only when told to. Processors before Ice Lake may slow their clocks for it.
if sys.platform == "linux" and "AVX512_ICL" in np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", ()):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


@dataclass(frozen=True)
class _Loaded:
    folder: Path
    tokenizer: Any
    encoder: Any
    takes_positions: bool


class _Bert:
    max_tokens = 512

    def __init__(self, model: str, setting: str, options: EncoderOptions, sharing: int = 2) -> None:
        """`sharing` threads work on each batch."""
        self.name = model
        self._setting = setting
        self._model_dir = options.model_dir
        self._threads = options.encoder_threads or min(os.cpu_count() or 1, MAX_THREADS)
        self._workers = max(self._threads // sharing, 1)
        self._pool = ThreadPoolExecutor(self._workers)
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    def load(self) -> _Loaded:
        """Download, convert and load the model, where that has not been done."""
        with self._lock:
            if self._loaded is None:
                from ctranslate2 import Encoder
                from tokenizers import Tokenizer, Truncation

                folder = prepare(self.name, self._model_dir, self._setting)
                tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
                tokenizer.padding = None
                tokenizer.truncation = Truncation(self.max_tokens)
                threads = {"inter_threads": self._workers, "intra_threads": self._threads // self._workers}
                encoder = Encoder(str(folder), compute_type="int8", **threads)
                self._loaded = _Loaded(folder, tokenizer.compile(), encoder, (folder / POSITIONS_FILE).exists())
            return self._loaded

    def _forward(self, inputs: Sequence[str | tuple[str, str]]) -> Iterator[tuple[list[int], list[list[int]], Any]]:
        """For each batch: its positions in `inputs`, their tokens, and the encoder's output."""
        loaded = self.load()
        encodings = [loaded.tokenizer.encode(item) for item in inputs]
        ids = [encoding.ids for encoding in encodings]

        def run(batch: list[int]) -> tuple[list[int], list[list[int]], Any]:
            types = [list(range(len(ids[n]))) if loaded.takes_positions else encodings[n].type_ids for n in batch]
            output = loaded.encoder.forward_batch([ids[n] for n in batch], token_type_ids=types)
            return batch, [ids[n] for n in batch], output

        batches = _batches([len(tokens) for tokens in ids])
        for start in range(0, len(batches), QUEUED_BATCHES):
            yield from (self._pool.map if batches[1:] else map)(run, batches[start : start + QUEUED_BATCHES])


def _batches(lengths: list[int]) -> list[list[int]]:
    """Positions grouped with others of about their length, longest first."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        if batches and lengths[batches[-1][0]] * (len(batches[-1]) + 1) <= BATCH_TOKENS:
            batches[-1].append(position)
        else:
            batches.append([position])
    return batches


class BertEmbedder(_Bert):
    """Mean-pooled sentence vectors."""

    # A passage's start says what it is about; BM25 covers the rest for a fraction of the cost.
    max_tokens = 256

    def __init__(
        self, options: EncoderOptions, setting: Literal["embedder", "second_embedder", "sentence_encoder"] = "embedder"
    ) -> None:
        # Batches are quickest with a thread each, and even a question's single one gains little from a second.
        super().__init__(getattr(options, setting), f"POLICYBOT_{setting.upper()}", options, sharing=1)
        # The E5 family was trained with these prefixes and is much worse without them.
        self._query_prefix, self._passage_prefix = ("query: ", "passage: ") if is_e5(self.name) else ("", "")

    @cached_property
    def dimensions(self) -> int:
        return int(self._embed([""]).shape[1])

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._passage_prefix + text for text in texts])

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._query_prefix + text for text in texts])

    def _embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self.dimensions), dtype=np.float32)
        vectors = {position: _mean(states) for position, _, states in self._states(texts)}
        return np.stack([vectors[position] for position in range(len(texts))])

    def embed_words(self, texts: Sequence[str]) -> list[Words]:
        found, tokenizer = {}, self.load().tokenizer
        for position, ids, states in self._states([self._passage_prefix + text for text in texts]):
            pieces = [tokenizer.id_to_token(each) for each in ids]
            starts = [place for place, piece in enumerate(pieces) if not piece.startswith("##")]
            means = np.add.reduceat(states, starts) / np.diff([*starts, len(ids)])[:, None]
            words = " ".join(pieces).replace(" ##", "").split(" ")
            kept = [place for place, start in enumerate(starts) if pieces[start].isalnum()] or [0]
            found[position] = Words(_mean(states), [words[place] for place in kept], means[kept].astype(np.float16))
        return [found[position] for position in range(len(texts))]

    def _states(self, texts: Sequence[str]) -> Iterator[tuple[int, list[int], Vectors]]:
        for positions, ids, output in self._forward(texts):
            for position, own, states in zip(positions, ids, np.asarray(output.last_hidden_state), strict=True):
                yield position, own, states[: len(own)]


def _mean(states: Vectors) -> Vectors:
    mean: Vectors = states.mean(axis=0)
    return mean / np.linalg.norm(mean)


class BertCrossEncoder(_Bert):
    def __init__(self, options: EncoderOptions) -> None:
        super().__init__(options.cross_encoder, "POLICYBOT_CROSS_ENCODER", options)

    @cached_property
    def _classifier(self) -> tuple[Vectors, float]:
        path = self.load().folder / CLASSIFIER_FILE
        if not path.is_file():
            raise Unavailable(
                f"The model {self.name} is no cross-encoder: it has no classifier. Check {self._setting}."
            )
        with np.load(path) as arrays:
            return arrays["weight"][0], float(arrays["bias"][0])

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        weight, bias = self._classifier
        scores = [0.0] * len(passages)
        for positions, _, output in self._forward([(question, passage) for passage in passages]):
            for position, logit in zip(positions, np.asarray(output.pooler_output) @ weight + bias, strict=True):
                scores[position] = float(logit)
        return scores
