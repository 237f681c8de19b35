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
from nlu.translator.network import NO_ROLE, TAGS

INPUT, STATE, SUMMARY = 160, 112, 256


def _parts(sketch: str) -> set[str]:
    """What a sketch may share with others. Its score is the sum over these, so rare sketches learn from common ones."""
    return {f"={sketch}", *re.findall(r"\w+\([^()]*\)", sketch), *re.findall(r"\w+", re.sub(r'".*?"', "", sketch))}


class Heads(nn.Module):
    def __init__(self, labels: dict[str, list[str]], meanings: np.ndarray) -> None:
        super().__init__()
        self.labels = labels
        self.centre, self.spread = meanings.mean(axis=0), 2 * meanings.std(axis=0) + 1e-3
        self.meanings = torch.from_numpy((meanings - self.centre) / self.spread)
        each = [_parts(sketch) for sketch in labels["sketch"]]
        parts = sorted(set().union(*each))
        self.membership = torch.tensor([[part in own for part in parts] for own in each]).float()
        self.context, self.alone, self.clues = nn.Linear(WIDTH, INPUT), nn.Linear(WIDTH, INPUT), nn.Linear(CLUES, INPUT)
        self.sight = nn.Embedding(len(labels["word"]), INPUT, padding_idx=0)
        self.sight.weight.data *= 0.1
        self.lstm = nn.LSTM(INPUT + CLUES, STATE, num_layers=2, bidirectional=True, batch_first=True)
        self.attention = nn.Linear(2 * STATE, 1)
        self.summary = nn.Linear(4 * STATE, SUMMARY)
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
        inputs = (
            self.context(batch["context"].float() * self._kept(0.1 + 0.2 * linked))
            + self.alone(self.meanings[batch["alone"]] * shown)
            + self.clues(found)
            + self.sight(batch["sight"]) * shown * self._kept(0.35 + 0.3 * linked)
        )
        states = self.lstm(torch.cat([self.dropout(inputs.relu()), found], -1))[0]
        pooled = torch.cat([states.amax(1), (self.attention(states).softmax(1) * states).sum(1)], -1)
        sketch = self.part(self.dropout(self.summary(self.dropout(pooled)).relu())) @ self.membership.T
        return {"sketch": sketch, **{tag: self.get_submodule(tag)(states) for tag in TAGS}}

    def _kept(self, loss: torch.Tensor) -> torch.Tensor:
        return torch.rand(loss.shape) >= loss * self.training

    def save(self, path: Path) -> None:
        arrays = {name: values.numpy() for name, values in self.state_dict().items()}
        arrays |= {
            f"sketch.{name}": self.membership.numpy() @ arrays.pop(f"part.{name}") for name in ("weight", "bias")
        }
        arrays |= {"centre": self.centre, "spread": self.spread}
        halved: dict[str, Any] = {name: values.astype(np.float16) for name, values in arrays.items()}
        np.savez_compressed(path, labels=np.frombuffer(json.dumps(self.labels).encode(), np.uint8), **halved)
