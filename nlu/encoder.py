"""The frozen sentence encoder, all-MiniLM-L6-v2 in int8. Rasa loads this module too, so it runs on Python 3.10."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS = Path(__file__).parent / "weights"
WIDTH = 384
MOST_TOKENS = 128


@cache
def tokenizer() -> Any:
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(WEIGHTS / "tokenizer.json"))
    loaded.no_padding()
    loaded.enable_truncation(MOST_TOKENS)
    return loaded


@cache
def session(name: str) -> Any:
    """One of the shipped ONNX models, ready to run on one thread."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(WEIGHTS / name), options, providers=["CPUExecutionProvider"])


def _token_vectors(encoding: Any) -> np.ndarray:
    # One text at a time: the int8 model scales by the whole batch, so a text's vectors would depend on its neighbours.
    ids = np.array([encoding.ids], np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session("encoder.onnx").run(None, feed)[0][0]


def embed(texts: Sequence[str]) -> np.ndarray:
    """A unit vector for each text, as the rows of a float32 array."""
    means = [_token_vectors(tokenizer().encode(text)).mean(axis=0) for text in texts]
    vectors = np.array(means, np.float32).reshape(-1, WIDTH)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
