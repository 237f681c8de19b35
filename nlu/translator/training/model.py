"""The heads in torch, for training. `nlu.translator.network` is the same arithmetic in numpy."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from nlu.encoder import WIDTH
from nlu.translator.features import CLUES, MATCH
from nlu.translator.network import NO_ROLE, TAGS, weights
from nlu.translator.network import labels as shipped_labels

INPUT, STATE, SUMMARY = 192, 96, 256


def _parts(sketch: str) -> set[str]:
    """What a sketch may share with others. Its score is the sum over these, so rare sketches learn from common ones."""
    return {f"={sketch}", *re.findall(r"\w+\([^()]*\)", sketch), *re.findall(r"\w+", re.sub(r'".*?"', "", sketch))}


class Heads(nn.Module):
    def __init__(self, labels: dict[str, list[str]], meanings: np.ndarray) -> None:
        super().__init__()
        self.labels = labels
        self.meanings = torch.from_numpy(meanings)
        self.centre = nn.Buffer(self.meanings.mean(0))
        self.spread = nn.Buffer(2 * self.meanings.std(0) + 1e-3)
        each = [_parts(sketch) for sketch in labels["sketch"]]
        parts = sorted(set().union(*each))
        self.membership = torch.tensor([[part in own for part in parts] for own in each]).float()
        self.context, self.alone, self.clues = nn.Linear(WIDTH, INPUT), nn.Linear(WIDTH, INPUT), nn.Linear(CLUES, INPUT)
        self.sight = nn.Embedding(len(labels["word"]), INPUT, padding_idx=0)
        self.sight.weight.data *= 0.3
        self.lstm = nn.LSTM(INPUT + CLUES, STATE, num_layers=2, bidirectional=True, batch_first=True)
        self.attention = nn.Linear(2 * STATE, 1)
        self.summary = nn.Linear(4 * STATE + INPUT + WIDTH, SUMMARY)
        self.bag = nn.Embedding(len(labels["word"]), SUMMARY, padding_idx=0)
        self.bag.weight.data *= 0.02
        self.part = nn.Linear(SUMMARY, len(parts))
        self.dropout = nn.Dropout(0.15)
        for tag in TAGS:
            self.add_module(tag, nn.Linear(2 * STATE, len(labels[tag])))

    def forward(self, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        found = batch["clues"]
        # Hiding a word's own vectors, most often a name's, teaches the network to read words that it never saw.
        linked = (found[..., [0, MATCH]].amax(-1, keepdim=True) > 0.9) & (
            batch["role"] != self.labels["role"].index(NO_ROLE)
        )[..., None]
        shown = self._kept(0.04 + 0.3 * linked)
        sighted = batch["sight"] * (shown & self._kept(0.25 + 0.4 * linked))[..., 0]
        gist = batch["context"].float().mean(1)
        context = batch["context"] - gist[:, None]
        inputs = (
            self.context(context * self._kept(0.1 + 0.2 * linked))
            + self.alone((self.meanings[batch["alone"]] - self.centre) / self.spread * shown)
            + self.clues(found)
            + self.sight(sighted)
        ).relu()
        states = self.lstm(torch.cat([inputs, found], -1))[0]
        pooled = [states.amax(1), (self.attention(states).softmax(1) * states).sum(1), inputs.amax(1), gist]
        summary = self.summary(self.dropout(torch.cat(pooled, -1))) + self.bag(sighted).sum(1)
        sketch = self.part(self.dropout(summary.relu())) @ self.membership.T
        return {"sketch": sketch, **{tag: self.get_submodule(tag)(states) for tag in TAGS}}

    def _kept(self, loss: torch.Tensor) -> torch.Tensor:
        return torch.rand(loss.shape) >= loss * self.training

    @torch.no_grad()
    def resume(self) -> None:
        """Takes the shipped weights as a start. Words, sketches and tags that they lack start afresh."""
        shipped = {name: torch.from_numpy(values) for name, values in weights().items()}

        def shared(kind: str) -> tuple[list[int], list[int]]:
            old = {label: place for place, label in enumerate(shipped_labels()[kind])}
            new = [place for place, label in enumerate(self.labels[kind]) if label in old]
            return new, [old[self.labels[kind][place]] for place in new]

        for name, values in self.state_dict().items():
            layer, _, member = name.partition(".")
            if layer == "part":
                new, old = shared("sketch")
                values.copy_(self.membership[new].pinverse(rcond=1e-4) @ shipped[f"sketch.{member}"][old])
            elif layer in ("sight", "bag", *TAGS):
                new, old = shared(layer if layer in TAGS else "word")
                values[new] = shipped[name][old]
            else:
                values.copy_(shipped[name])

    def save(self, path: Path) -> None:
        arrays = {name: values.numpy() for name, values in self.state_dict().items()}
        arrays |= {
            f"sketch.{name}": self.membership.numpy() @ arrays.pop(f"part.{name}") for name in ("weight", "bias")
        }
        halved: dict[str, Any] = {name: values.astype(np.float16) for name, values in arrays.items()}
        np.savez_compressed(path, labels=np.frombuffer(json.dumps(self.labels).encode(), np.uint8), **halved)
