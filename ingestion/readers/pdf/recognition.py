"""The OCR engine: RapidOCR, with the models that come in its wheel."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

LONGER_SIDE_PIXELS = 2000


@dataclass(slots=True)
class Reading:
    """One run of text, in pixels."""

    text: str
    confidence: float
    corners: list[list[float]]
    """Clockwise from the top left."""
    centres: list[float]
    """Across the image, the middle of each character but the spaces."""


def missing_library() -> str:
    """Neither can be had on every machine."""
    return next((name for name in ("onnxruntime", "rapidocr") if find_spec(name) is None), "")


@cache
def _engine() -> Any:
    # ONNX Runtime reads this when it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.max_side_len": LONGER_SIDE_PIXELS,
            # The default enlarges a small image, at great cost and to no gain.
            "Det.limit_side_len": 64,
            "EngineConfig.onnxruntime.intra_op_num_threads": min(4, max(1, (os.cpu_count() or 1) // 2)),
        }
    )


def recognise(image: np.ndarray) -> list[Reading]:
    found = _engine()(image, use_det=True, use_cls=False, return_word_box=True, return_single_char_box=True)
    if not getattr(found, "txts", None):
        return []
    placed = found.word_results if len(found.word_results) == len(found.txts) else [()] * len(found.txts)
    readings = []
    for text, confidence, corners, characters in zip(found.txts, found.scores, found.boxes, placed, strict=True):
        centres = [float(np.mean(box, axis=0)[0]) for letter, _, box in characters if box and letter.strip()]
        if len(centres) != len("".join(text.split())):
            left, right = corners[:, 0].min(), corners[:, 0].max()
            step = float(right - left) / max(len(text), 1)
            centres = [float(left) + step * (index + 0.5) for index, letter in enumerate(text) if letter.strip()]
        readings.append(Reading(text, float(confidence), corners.tolist(), centres))
    return readings


def recognise_line(image: np.ndarray) -> tuple[str, float]:
    """The text of a picture that holds just one line, and the confidence in it."""
    found = _engine()(image, use_det=False, use_cls=False, return_word_box=False, return_single_char_box=False)
    return (found.txts[0].strip(), float(found.scores[0])) if getattr(found, "txts", None) else ("", 0.0)
