"""Fixtures for all tests. No test sees the developer's settings, and none can reach beyond loopback."""

import ipaddress
import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from rag.encoders.bert import BertCrossEncoder, BertEmbedder
from rag.encoders.options import EncoderOptions

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.servers"]

PRODUCT_VARIABLES = ("POLICYBOT_", "SLACK_", "GOOGLE_", "GEMINI_", "OPENAI_", "QDRANT_URL", "REDIS_URL", "DATABASE_URL")


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", b"localhost", "", None)


@pytest.fixture(scope="session")
def embedder():
    return BertEmbedder(EncoderOptions())


@pytest.fixture(scope="session")
def cross_encoder():
    return BertCrossEncoder(EncoderOptions())


@pytest.fixture(scope="session", autouse=True)
def offline():
    """Fetch the encoders if they are not there yet, then close the network."""
    from bot.conversation.meaning.entailment import Entailment
    from rag.encoders.checkpoint import prepare

    options = EncoderOptions()
    prepare(options.embedder, options.model_dir, "POLICYBOT_EMBEDDER")
    prepare(options.second_embedder, options.model_dir, "POLICYBOT_SECOND_EMBEDDER")
    prepare(options.sentence_encoder, options.model_dir, "POLICYBOT_SENTENCE_ENCODER")
    prepare(options.cross_encoder, options.model_dir, "POLICYBOT_CROSS_ENCODER")
    Entailment(options).fetch()
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def guarded_resolve(host, *args, **kwargs):
        assert is_loopback(host), f"a test looked up {host}"
        return resolve(host, *args, **kwargs)

    def guarded_connect(sock, address):
        assert sock.family == socket.AF_UNIX or is_loopback(address[0]), f"a test connected to {address}"
        return connect(sock, address)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", guarded_resolve)
        patch.setattr(socket.socket, "connect", guarded_connect)
        for name in [name for name in os.environ if name.startswith(PRODUCT_VARIABLES)]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Keeps a `.env` in the checkout from being read, and a library from being left there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLICYBOT_DATA_DIR", str(tmp_path / "data"))
