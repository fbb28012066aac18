import pytest
from prometheus_client import REGISTRY

from rag.models.gemini import GeminiModel
from rag.models.options import ModelOptions
from tests.support.model_server import loopback_model


@pytest.fixture
async def server():
    async with loopback_model() as model:
        yield model


@pytest.fixture
async def gemini(server):
    model = GeminiModel(ModelOptions(**server.gemini_settings, model_timeout=30))
    yield model
    await model.close()


@pytest.fixture
def counted():
    """How much a counter has grown since the test began."""

    def totals():
        return {(s.name, *s.labels.values()): s.value for metric in REGISTRY.collect() for s in metric.samples}

    before = totals()

    def growth(name, *labels):
        key = (f"policybot_{name}_total", *labels)
        return totals().get(key, 0) - before.get(key, 0)

    return growth
