"""Pictures as they are stored and sent: upright RGB JPEGs of a modest size."""

import io

import numpy as np
from PIL import Image

LONGEST_SIDE = 640
"""Even pure noise of this size is under 1 MB, and the smallest limit of a cloud service is 1.5 MB."""
NAME, CLASS = "picture", "class"
OTHER_CLASS, OTHER_SHARE, PART = "mixed with", "share mixed in", "part"
"""The columns of a table of pictures, and those that a mixed one adds."""


def encoded(picture: Image.Image | np.ndarray) -> bytes:
    image = Image.fromarray(picture.round().astype(np.uint8)) if isinstance(picture, np.ndarray) else picture
    image.save(content := io.BytesIO(), "JPEG", quality=92)
    return content.getvalue()


def decoded(picture: bytes, side: int | None = None) -> np.ndarray:
    """By row, column and colour, from 0 to 255. With `side`, the whole of it squeezed into a square."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC) if side else image, np.float32)


def spread(grid: np.ndarray, height: int, width: int) -> np.ndarray:
    """A heat map over a picture of this size, from 0 to 1. One with nothing to tell apart is 0 throughout."""
    large = np.asarray(Image.fromarray(grid.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR))
    return (large - large.min()) / (np.ptp(large) or 1)


def masked(picture: bytes, grid: np.ndarray) -> bytes:
    """Each pixel times its saliency."""
    pixels = decoded(picture)
    return encoded(pixels * spread(grid, *pixels.shape[:2])[..., None])


def overlaid(picture: bytes, grid: np.ndarray) -> bytes:
    from matplotlib import colormaps

    pixels = decoded(picture)
    heat = colormaps["inferno"](spread(grid, *pixels.shape[:2]))[..., :3] * 255
    return encoded(0.45 * pixels.mean(axis=2, keepdims=True) + 0.55 * heat)
