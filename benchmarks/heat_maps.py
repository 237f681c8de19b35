"""Our five heat maps beside the `grad-cam` package's, on the same weights and pixels, in one process.

That package needs torchvision, so this runs in an environment of its own: `make benchmark-heat-maps`.
"""

import statistics
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
import pytorch_grad_cam as peer
import timm
import torch
from safetensors.torch import load_file
from transformers import ResNetForImageClassification

from engine.analyses.pictures.vision import networks
from engine.analyses.pictures.vision.maps import METHODS, head_maps
from engine.core.pixels import decoded, spread

PHOTOS = (
    "astronaut.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "brick.png",
    "motorcycle_left.png",
    "retina.jpg",
    "rocket.jpg",
    "moon.png",
)
THEIRS = (peer.GradCAM, peer.GradCAMPlusPlus, peer.EigenCAM, peer.LayerCAM, peer.XGradCAM)


class Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixels).logits


def reference(network: str) -> tuple[torch.nn.Module, torch.nn.Module]:
    """The network as its publisher's library builds it, and its last layer of feature maps."""
    if network == "resnet":
        model = ResNetForImageClassification.from_pretrained(networks.published_file(network).parent)
        return Logits(model).eval(), model.resnet.encoder.stages[-1]
    model = timm.create_model("densenet121")
    model.load_state_dict(load_file(networks.published_file(network)))
    return model.eval(), model.features[-1]


def ours(network: str, pixels: np.ndarray) -> list[np.ndarray]:
    maps = head_maps(networks.imagenet_head(network), networks.feature_maps(network, pixels))
    return [spread(each, networks.SIDE, networks.SIDE) for each in maps]


def theirs(model: torch.nn.Module, layer: torch.nn.Module, pixels: np.ndarray) -> list[np.ndarray]:
    found = []
    for method in THEIRS:
        with method(model, [layer]) as explainer:
            found.append(explainer(torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous(), targets=None)[0])
    return found


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def main() -> None:
    photos = [(files("skimage") / "data" / name).read_bytes() for name in PHOTOS]
    inputs = [(decoded(each, networks.SIDE) / 255 - networks.MEAN) / networks.DEVIATION for each in photos]
    print(
        f"{len(inputs)} photographs, {torch.get_num_threads()} threads; the lowest correlation, and the "
        "median time for all five"
    )
    print("| Network | " + " | ".join(METHODS.values()) + " | Ours, s | grad-cam, s | Ratio |\n" + "|---" * 9 + "|")
    for network, published in networks.NETWORKS.items():
        model, layer = reference(network)
        pairs = [(timed(ours, network, each), timed(theirs, model, layer, each)) for each in [inputs[0], *inputs]][1:]
        agreement = [
            [np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(own[0], other[0], strict=True)]
            for own, other in pairs
        ]
        own, other = (statistics.median(pair[side][1] for pair in pairs) for side in (0, 1))
        lowest = " | ".join(f"{each:.4f}" for each in np.min(agreement, axis=0))
        print(f"| {published.title} | {lowest} | {own:.3f} | {other:.2f} | {other / own:.1f}x |")


if __name__ == "__main__":
    main()
