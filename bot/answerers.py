"""Picks the encoders and the language model from the settings, and builds the engine on them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.settings import Settings
from rag.cache import Cache
from rag.encoders.base import CrossEncoder, Embedder, SentenceEncoder
from rag.encoders.bert import BertCrossEncoder, BertEmbedder
from rag.encoders.blend import Blend

if TYPE_CHECKING:
    from rag.engine import Engine
    from rag.models.base import LanguageModel


def pick_encoders(
    settings: Settings, embedder: Embedder | None = None, cross_encoder: CrossEncoder | None = None
) -> tuple[Embedder, SentenceEncoder, CrossEncoder]:
    """The embedder of the index, the sentence encoder and the cross-encoder. None loads before its first use."""
    if embedder is None:
        embedder = BertEmbedder(settings)
        if len(settings.spreads) > 1:
            embedder = Blend(embedder, BertEmbedder(settings, "second_embedder"), settings.spreads)
    return embedder, BertEmbedder(settings, "sentence_encoder"), cross_encoder or BertCrossEncoder(settings)


def second_of(embedder: Embedder) -> Embedder | None:
    """The index's second embedder, so that it is loaded only once."""
    return embedder.second if isinstance(embedder, Blend) else None


def build_engine(
    settings: Settings,
    sentence_encoder: SentenceEncoder,
    cross_encoder: CrossEncoder,
    cache: Cache,
    model: LanguageModel | None,
) -> Engine:
    from ingestion.changes import describe_changes
    from rag.engine import Engine

    return Engine(settings, sentence_encoder, cross_encoder, cache, describe_changes, model)


def pick_model(settings: Settings) -> LanguageModel | None:
    if settings.model_url:
        from rag.models.compatible import CompatibleModel

        return CompatibleModel(settings)
    if settings.wants_gemini:
        from rag.models.gemini import GeminiModel

        return GeminiModel(settings)
    return None
