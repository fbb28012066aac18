"""A BERT cross-encoder of one narrow layer with random weights, which converts in a moment."""

import json

import numpy as np
from safetensors.numpy import save_file

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "annual", "leave"]
WIDTH = 16
LINEAR = (*(f"attention.self.{part}" for part in ("query", "key", "value")), "intermediate.dense")


def write_checkpoint(folder):
    folder.mkdir()
    shapes = {f"embeddings.{kind}_embeddings": (len(WORDS), WIDTH) for kind in ("word", "token_type", "position")}
    shapes |= {"embeddings.LayerNorm": (WIDTH,), "pooler.dense": (WIDTH, WIDTH), "classifier": (1, WIDTH)}
    shapes |= {f"encoder.layer.0.{name}": (WIDTH, WIDTH) for name in LINEAR}
    for name in ("encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.dense": (WIDTH, WIDTH), f"{name}.LayerNorm": (WIDTH,)}
    random = np.random.default_rng(0)
    weights = {f"{name}.weight": random.random(shape, np.float32) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(shape[0], np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | {"vocab_size": len(WORDS)}))
    model = {"type": "WordPiece", "unk_token": "[UNK]", "vocab": {word: n for n, word in enumerate(WORDS)}}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
