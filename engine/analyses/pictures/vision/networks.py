"""ResNet-50 and DenseNet-121, as trained on ImageNet, run straight from their published weights.

Each ends in an average over its last feature maps and one linear layer. So one pass to those maps is all that a label,
a heat map or a newly trained head needs.
"""

import importlib.util
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.analyses.pictures.vision.head import Head
from engine.core.errors import UserError
from engine.core.pixels import decoded

SIDE = 224
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
NO_DEEP_EXTRA = "Looking at pictures takes the deep extra. Whoever runs me can add it: pip install '.[deep]'."
NOT_FETCHED = "I don't have the networks for pictures yet. Whoever runs me can get them with: dawbot fetch-networks."


@dataclass(frozen=True)
class Published:
    title: str
    repository: str
    revision: str
    head: str


NETWORKS = {
    "resnet": Published("ResNet-50", "microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19", "classifier.1"),
    "densenet": Published(
        "DenseNet-121", "timm/densenet121.tv_in1k", "f0d0f2698a02cb133b09d48396db6e1e46fe9f3b", "classifier"
    ),
}


def published_file(network: str, name: str = "model.safetensors", *, fetching: bool = False) -> Path:
    if importlib.util.find_spec("torch") is None:
        raise UserError(NO_DEEP_EXTRA)
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    source = NETWORKS[network]
    try:
        return Path(hf_hub_download(source.repository, name, revision=source.revision, local_files_only=not fetching))
    except LocalEntryNotFoundError:
        raise UserError("I can't reach huggingface.co. Check the network." if fetching else NOT_FETCHED) from None


def files(*, fetching: bool = False) -> list[Path]:
    """All that is needed. Nothing else ever downloads them."""
    return [
        published_file("resnet", "config.json", fetching=fetching),
        *(published_file(each, fetching=fetching) for each in NETWORKS),
    ]


def warm() -> None:
    with suppress(UserError):
        feature_maps("resnet", np.zeros((SIDE, SIDE, 3), np.float32))


@cache
def _weights(network: str) -> dict[str, Any]:
    path = published_file(network)
    import torch
    from safetensors.torch import load_file

    return {
        name: each.contiguous(memory_format=torch.channels_last) if each.ndim == 4 else each
        for name, each in load_file(path).items()
    }


@cache
def imagenet_head(network: str) -> Head:
    names = json.loads(published_file("resnet", "config.json").read_text())["id2label"]
    short = [names[str(place)].partition(",")[0] for place in range(len(names))]
    # A bird and a machine are both called "crane".
    labels = tuple(f"{name} ({place})" if name in short[:place] else name for place, name in enumerate(short))
    weights, head = _weights(network), NETWORKS[network].head
    return Head(labels, weights[f"{head}.weight"].numpy(), weights[f"{head}.bias"].numpy())


@lru_cache(maxsize=256)
def activations(network: str, picture: bytes) -> np.ndarray:
    """The last feature maps, by channel, row and column."""
    return feature_maps(network, (decoded(picture, SIDE) / 255 - MEAN) / DEVIATION)


def feature_maps(network: str, pixels: np.ndarray) -> np.ndarray:
    """One picture at a time, so that its figures do not depend on which others came with it."""
    layers = _Layers(_weights(network))
    import torch

    with torch.inference_mode():
        found = _FORWARD[network](layers, torch.from_numpy(pixels)[None].permute(0, 3, 1, 2))
        return found[0].contiguous().numpy()


class _Layers:
    def __init__(self, weights: dict[str, Any]) -> None:
        from torch.nn import functional

        self.weights, self.functional = weights, functional

    def convolved(self, x: Any, name: str, stride: int = 1) -> Any:
        kernel = self.weights[f"{name}.weight"]
        return self.functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)

    def normalised(self, x: Any, name: str) -> Any:
        parts = (self.weights[f"{name}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
        return self.functional.batch_norm(x, *parts)


def _resnet(layers: _Layers, x: Any) -> Any:
    def unit(x: Any, name: str, stride: int = 1) -> Any:
        return layers.normalised(layers.convolved(x, f"{name}.convolution", stride), f"{name}.normalization")

    x = layers.functional.max_pool2d(unit(x, "resnet.embedder.embedder", 2).relu_(), 3, 2, 1)
    for stage, depth in enumerate((3, 4, 6, 3)):
        for block in range(depth):
            name, stride = f"resnet.encoder.stages.{stage}.layers.{block}", 2 if stage and not block else 1
            inner = unit(unit(x, f"{name}.layer.0").relu_(), f"{name}.layer.1", stride).relu_()
            x = unit(inner, f"{name}.layer.2").add_(x if block else unit(x, f"{name}.shortcut", stride)).relu_()
    return x


def _densenet(layers: _Layers, x: Any) -> Any:
    import torch

    def unit(x: Any, name: str, number: object = "") -> Any:
        return layers.convolved(layers.normalised(x, f"{name}.norm{number}").relu_(), f"{name}.conv{number}")

    x = layers.normalised(layers.convolved(x, "features.conv0", 2), "features.norm0").relu_()
    x = layers.functional.max_pool2d(x, 3, 2, 1)
    for block, depth in enumerate((6, 12, 24, 16), 1):
        if block > 1:
            x = layers.functional.avg_pool2d(unit(x, f"features.transition{block - 1}"), 2)
        for layer in range(1, depth + 1):
            name = f"features.denseblock{block}.denselayer{layer}"
            x = torch.cat([x, unit(unit(x, name, 1), name, 2)], 1)
    return layers.normalised(x, "features.norm5").relu_()


_FORWARD: dict[str, Callable[[_Layers, Any], Any]] = {"resnet": _resnet, "densenet": _densenet}
