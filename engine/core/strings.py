"""Quick looks at a long column of strings, by way of the bytes that Arrow keeps them in."""

import numpy as np
import pyarrow as pa

# Even, so that adding the first eight bytes to an equal last eight still multiplies them by an odd number.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C14)
BATCH = 1 << 15


def bytes_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """All the texts' bytes end to end, and where in them each starts, with the end of the last."""
    _, starts, content = texts.buffers()
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    offsets = np.frombuffer(starts, width)[texts.offset : texts.offset + len(texts) + 1]
    content = np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]
    return content, offsets - offsets[0] if offsets[0] else offsets


def surely_all_differ(texts: pa.Array) -> bool:
    """True if the first and last eight bytes tell all the texts apart: far quicker to see than by hashing them."""
    keys = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), BATCH):
        keys[start : start + BATCH] = _keys(texts[start : start + BATCH])
    keys.sort()
    return bool((keys[1:] != keys[:-1]).all())


def _keys(texts: pa.Array) -> np.ndarray:
    """A number for each text, the same for equal ones."""
    content, offsets = bytes_of(texts)
    eights = np.ndarray(len(content) + 1, "<u8", np.append(content, np.zeros(8, np.uint8)), strides=(1,))
    starts, ends = offsets[:-1], offsets[1:]
    keys = eights[np.maximum(starts, ends - 8)] * MULTIPLIER + eights[starts]
    # Of a shorter text, the eight bytes run into the next one, whose part is shifted out.
    return keys << (8 * (8 - np.minimum(ends - starts, 8))).astype(np.uint8)
