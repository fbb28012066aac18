"""The Prometheus metrics. Labels hold names of stages and outcomes, never a person's or a document's text."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

STAGE_SECONDS = Histogram("policybot_stage_seconds", "Time in each stage of answering and ingesting.", ["stage"])
ANSWERS = Counter("policybot_answers", "Answers given, by status.", ["status"])
CACHE_LOOKUPS = Counter("policybot_cache_lookups", "Answer cache look-ups, by hit or miss.", ["result"])
UPLOADS = Counter("policybot_uploads", "Files taken in, by outcome.", ["outcome"])
VERIFIER_STOPS = Counter("policybot_verifier_stops", "Model answers and plans that the verifier set aside.")
MODEL_TOKENS = Counter("policybot_model_tokens", "Tokens sent to and received from the model.", ["direction"])
MODEL_FAILURES = Counter("policybot_model_failures", "Model calls that gave no usable reply, by cause.", ["cause"])
QUEUE_DEPTH = Gauge("policybot_queue_depth", "Jobs waiting or running, by lane.", ["lane"])
SOURCE_SUCCESS = Gauge("policybot_source_success_timestamp_seconds", "A source's last good sync.", ["source", "kind"])
SOURCE_FAILING = Gauge("policybot_source_failing", "1 if a source's last sync failed.", ["source", "kind", "cause"])


@contextmanager
def timed(stage: str, timings: dict[str, float] | None = None) -> Iterator[None]:
    """Record a stage's time in the histogram, and add it to `timings`."""
    started = time.perf_counter()
    try:
        yield
    finally:
        seconds = time.perf_counter() - started
        STAGE_SECONDS.labels(stage).observe(seconds)
        if timings is not None:
            timings[stage] = timings.get(stage, 0.0) + seconds
