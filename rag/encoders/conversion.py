"""From a BERT, ELECTRA or MPNet checkpoint to an int8 CTranslate2 model."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from rag.errors import Unavailable

CLASSIFIER_FILE, POSITIONS_FILE = "classifier.npz", "positions.txt"
MPNET_FIRST_POSITION, MPNET_REACH = 2, 128
_BERT_NAMES = {
    ".attn.q.": ".self.query.",
    ".attn.k.": ".self.key.",
    ".attn.v.": ".self.value.",
    ".attn.o.": ".output.dense.",
    ".attention.LayerNorm.": ".attention.output.LayerNorm.",
    "classifier.dense.": "pooler.dense.",
    "classifier.out_proj.": "classifier.",
}


def convert(source: Path, target: Path, model: str) -> None:
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    kind, width = config.get("model_type"), config.get("hidden_size")
    if kind not in ("bert", "electra", "mpnet") or config.get("embedding_size", width) != width:
        raise Unavailable(f"The model {model} is of type {kind}; only BERT, MPNet and a base ELECTRA can be used.")
    weights = _weights(source / "model.safetensors")
    classifies = "classifier.weight" in weights
    if classifies:
        np.savez(target / CLASSIFIER_FILE, weight=weights["classifier.weight"], bias=weights["classifier.bias"])

    spec = _bert_spec(config, weights, pooled=classifies)
    tokenizer = Tokenizer.from_file(source / "tokenizer.json").compile()
    spec.register_vocabulary([tokenizer.id_to_token(n) or f"<extra{n}>" for n in range(config["vocab_size"])])
    spec.config.unk_token = "[UNK]"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    if config["model_type"] == "mpnet":
        (target / POSITIONS_FILE).write_text("The second input is each token's position.\n", encoding="utf-8")


def opened(path: Path) -> Any:
    """Open the file anew for each weight, or all that was read of it stays mapped and doubles the memory."""
    from safetensors import safe_open

    return safe_open(path, "np")


def _weights(path: Path) -> dict[str, Any]:
    names = opened(path).keys()
    return {_bert_name(name): opened(path).get_tensor(name) for name in names}


def _bert_name(name: str) -> str:
    for other, bert in _BERT_NAMES.items():
        name = name.replace(other, bert)
    return name.removeprefix("bert.").removeprefix("electra.")


def _bert_spec(config: dict[str, Any], weights: dict[str, Any], *, pooled: bool) -> Any:
    from ctranslate2.specs import common_spec, transformer_spec

    def linear(part: Any, *names: str) -> None:
        part.weight = np.concatenate([weights.pop(f"{name}.weight") for name in names])
        part.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    bias = weights.get("encoder.relative_attention_bias.weight")
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
        relative_attention_bias=bias is not None,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    if bias is None:
        encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
        encoder.position_encodings.encodings = positions
    else:
        # With an attention bias CTranslate2 adds no positions, so they go in where BERT has token types.
        encoder.embeddings[1].weight = positions[MPNET_FIRST_POSITION:]
        for layer in encoder.layer:
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(MPNET_REACH)
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        linear(layer.self_attention.linear[0], *(f"{name}.attention.self.{x}" for x in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    activation = common_spec.Activation.GELU if config["model_type"] == "electra" else common_spec.Activation.Tanh
    spec = transformer_spec.TransformerEncoderModelSpec(encoder, pooling_layer=pooled, pooling_activation=activation)
    if pooled:
        linear(spec.pooler_dense, "pooler.dense")
    return spec
