"""The network in torch: the encoder, told what each word matches, with an LSTM and the heads on top."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn
from transformers import AutoModel

from nlu.encoder import WIDTH
from nlu.translator.features import CLUES
from nlu.translator.network import HEADS
from nlu.translator.training.lessons import Labels

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
STATE, SUMMARY = 128, 256


def _parts(sketch: str) -> set[str]:
    """What a sketch may share with others. Its score is the sum over these, so rare sketches learn from common ones."""
    return {f"={sketch}", *re.findall(r"\w+\([^()]*\)", sketch), *re.findall(r"\w+", re.sub(r'".*?"', "", sketch))}


class Network(nn.Module):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.labels = labels
        encoder = AutoModel.from_pretrained(PRETRAINED, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
        first, *rest = encoder.encoder.layer
        # What is frozen keeps the meaning of the many words that the corpus never uses.
        self.frozen = nn.Sequential(encoder.embeddings, first).requires_grad_(False)
        self.layers = nn.Sequential(*rest)
        self.clues = nn.Linear(CLUES, WIDTH, bias=False)
        nn.init.normal_(self.clues.weight, std=0.03)
        self.lstm = nn.LSTM(WIDTH + CLUES, STATE, bidirectional=True, batch_first=True)
        each = [_parts(sketch) for sketch in labels["sketch"]]
        parts = sorted(set().union(*each))
        self.membership = torch.tensor([[part in own for part in parts] for own in each]).float()
        self.summary = nn.Linear(2 * WIDTH + 2 * STATE, SUMMARY)
        self.sketch = nn.Linear(SUMMARY, len(parts))
        self.sizes = [len(labels.get(name, "ny")) for name in HEADS[1:]]
        self.tags = nn.Linear(WIDTH + 2 * STATE, sum(self.sizes))
        self.dropout = nn.Dropout(0.1)

    def forward(self, ids: torch.Tensor, clues: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The scores of each of `HEADS`: of the sketches for the message, and of the tags for each piece."""
        encoded = self.dropout(self.layers(self.frozen(ids) + self.clues(clues)))
        states = self.lstm(torch.cat([encoded, clues], -1))[0]
        summary = self.summary(torch.cat([encoded[:, 0], encoded.mean(1), states.amax(1)], -1))
        sketch = self.sketch(self.dropout(nn.functional.gelu(summary))) @ self.membership.T
        return sketch, *self.tags(torch.cat([encoded, states], -1)).split(self.sizes, -1)

    def save(self, path: Path) -> None:
        """As ONNX in int8, with the labels inside."""
        given = {"ids": torch.ones(1, 9, dtype=torch.long), "clues": torch.zeros(1, 9, CLUES)}
        lengths = {name: {1: "pieces"} for name in (*given, *HEADS[1:])}
        with TemporaryDirectory() as folder:
            exact = Path(folder, "exact.onnx")
            torch.onnx.export(
                self.eval(),
                tuple(given.values()),
                exact,
                input_names=list(given),
                output_names=list(HEADS),
                dynamic_axes=lengths,
                dynamo=False,
            )
            # Weights of 7 bits give the same sums on processors that lack VNNI, where those of 8 overflow.
            quantize_dynamic(exact, path, per_channel=True, reduce_range=True)
        model = onnx.load(path)
        onnx.helper.set_model_props(model, {"labels": json.dumps(self.labels)})
        onnx.save(model, path)
