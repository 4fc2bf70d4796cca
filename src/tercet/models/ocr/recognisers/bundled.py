"""Runs RapidOCR's two models: the detector, for every script, and the recogniser of Latin, Chinese and Japanese."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.models.ocr.phrases import MIN_LEGIBLE, Pixels, Reading
from tercet.models.ocr.recognisers.text_map import Quad, lines_in
from tercet.workers import threads

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
MAX_THREADS = 4
DETECTION_SIDE = 768
"""Images are brought to this. At a larger size the detector loses labels that stand alone."""
MIN_DETECTED_HEIGHT = 15
NEARLY_WHOLE = 0.85
MAX_ENLARGEMENT = 2.0
MAX_DETECTION_SIDE = 2000
LINE_HEIGHT = 48
"""What the recogniser was trained on."""


@cache
def _model(name: str) -> Any:
    """Loads a model from RapidOCR's folder. Importing that package would take longer than reading a chart."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A line is too small to split among threads, so several lines are read side by side.
    options.intra_op_num_threads = min(threads(), MAX_THREADS) if name == DETECTOR else 1
    options.log_severity_level = 4
    # A thread that waits by spinning takes its core from other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = metadata.distribution("rapidocr").locate_file(f"rapidocr/models/{name}")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


@cache
def _alphabet() -> list[str]:
    """The recogniser's classes. The first is the blank."""
    return ["", *_model(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _run(name: str, pixels: cv2.typing.MatLike) -> NDArray[np.float32]:
    """The models take planes of blue, green and red, from -1 to 1."""
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1)[::-1], np.float32)
    planes /= 127.5
    planes -= 1
    return np.asarray(_model(name).run(None, {"x": planes[None]})[0][0])


def detect(image: Pixels) -> list[Quad]:
    """Returns the corners of each line of text.

    A large image is tried small first, since that is quicker and most charts set their labels large.
    """
    side = max(image.shape[:2])
    factor = min(DETECTION_SIDE / side, MAX_ENLARGEMENT)
    quads = _detect_at(image, factor)
    heights = [min(math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])) for quad in quads]
    too_small = factor < NEARLY_WHOLE and (
        not quads or factor * float(np.percentile(heights, 25)) < MIN_DETECTED_HEIGHT
    )
    return _detect_at(image, min(1.0, MAX_DETECTION_SIDE / side)) if too_small else quads


def _detect_at(image: Pixels, factor: float) -> list[Quad]:
    size = [max(32, round(length * factor / 32) * 32) for length in (image.shape[1], image.shape[0])]
    resized = cv2.resize(image, size, interpolation=cv2.INTER_CUBIC if factor > 1 else cv2.INTER_AREA)
    back = np.array([image.shape[1] / size[0], image.shape[0] / size[1]], np.float32)
    return [quad * back for quad in lines_in(_run(DETECTOR, resized)[0])]


def recognize_all(lines: Sequence[Pixels]) -> list[Reading]:
    if len(lines) < 2 or threads() == 1:
        return list(map(recognize, lines))
    _alphabet()  # Or each thread would load the model.
    with ThreadPoolExecutor(min(threads(), MAX_THREADS)) as pool:
        return list(pool.map(recognize, lines))


def recognize(pixels: Pixels) -> Reading:
    if min(pixels.shape[:2]) < MIN_LEGIBLE:
        return Reading()
    width = min(max(16, round(LINE_HEIGHT * pixels.shape[1] / pixels.shape[0])), 4 * MAX_DETECTION_SIDE)
    line = cv2.resize(np.ascontiguousarray(pixels), (width, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    chances = _run(RECOGNISER, line)
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    text = "".join(_alphabet()[index] for index in best[steps])
    confidence = float(chances[steps, best[steps]].mean()) if len(steps) else 0.0
    return Reading(text, confidence, tuple(float(step + 0.5) / len(best) for step in steps))
