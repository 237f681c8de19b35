"""The five class activation maps, from one set of feature maps.

A class's score is a weighted sum of the maps' averages, so its gradient is the same at every place in a map: the
class's weight over the number of places. No backward pass is needed, and XGrad-CAM comes out equal to Grad-CAM.
"""

import numpy as np

from engine.analyses.pictures.vision.head import Head

METHODS = {
    "gradCam": "Grad-CAM",
    "gradCamPlusPlus": "Grad-CAM++",
    "eigenCam": "EigenCAM",
    "layerCam": "LayerCAM",
    "xGradCam": "XGrad-CAM",
}
STEADYING = 1e-6
"""What the reference implementation adds to Grad-CAM++'s divisor. With gradients this small, it shapes the map."""


def five_maps(activations: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    """By method, in the order of METHODS, then row and column. Each runs from 0 to 1."""
    flat = activations.reshape(len(activations), -1)
    gradient, totals = (class_weights / flat.shape[1]).astype(np.float32), flat.sum(axis=1)
    rising = np.maximum(gradient, 0)
    second_order = rising**2 / (2 * rising**2 + totals * rising**3 + STEADYING)
    centred = flat.T - flat.mean(axis=1)
    component = np.linalg.svd(centred, full_matrices=False)[2][0]
    # A principal component has no sign of its own: it is turned towards where the network is most active.
    if (centred @ component) @ centred.sum(axis=1) < 0:
        component = -component
    maps = np.maximum(
        [
            gradient @ flat,
            (rising * second_order) @ flat,
            centred @ component,
            rising @ flat,
            (gradient * (totals > 0)) @ flat,
        ],
        0,
    )
    maps -= maps.min(axis=1, keepdims=True)
    return (maps / np.maximum(maps.max(axis=1, keepdims=True), 1e-12)).reshape(len(METHODS), *activations.shape[1:])


def head_maps(head: Head, activations: np.ndarray) -> np.ndarray:
    """The five maps of the class that the head finds likeliest."""
    return five_maps(activations, head.weights[head.chances(activations.mean(axis=(1, 2))).argmax()])
