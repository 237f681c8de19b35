"""Rebuilds the translator's weights from the corpus: `python -m nlu.translator.train`."""

import argparse
import shutil
import time
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.optim.lr_scheduler import LambdaLR

from daw_corpus.generator import examples, templates
from nlu.encoder import WEIGHTS
from nlu.translator.features import meaning
from nlu.translator.network import HEADS, TAGS
from nlu.translator.training.lessons import BATCH, Batch, batches, labels_of, lesson, tensors
from nlu.translator.training.model import Heads

ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = {"encoder.onnx": "onnx/model_quantized.onnx", "tokenizer.json": "tokenizer.json"}
RATE = 3e-3


def fetch_encoder() -> None:
    for name, published in ENCODER_FILES.items():
        if not (WEIGHTS / name).exists():
            from huggingface_hub import hf_hub_download

            shutil.copyfile(hf_hub_download(ENCODER, published), WEIGHTS / name)


def fit(model: Heads, stacks: list[Batch], epochs: int, rate: float) -> None:
    random = Random(0)
    by_word = [model.sight.weight, model.bag.weight]
    shared = [each for each in model.parameters() if all(each is not other for other in by_word)]
    # A word's own vectors are touched seldom, so they take longer strides.
    groups = [{"params": shared, "lr": rate}, {"params": by_word, "lr": 5 * rate}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    steps = epochs * sum(1 for _ in batches(stacks, random))
    schedule = LambdaLR(optimiser, lambda step: min((step + 1) / (0.03 * steps), (steps - step) / (0.8 * steps), 1))
    for epoch in range(epochs):
        losses = []
        for batch in batches(stacks, random):
            scores = model(batch)
            loss = cross_entropy(scores["sketch"], batch["sketch"], reduction="sum", label_smoothing=0.02)
            for tag in TAGS:
                loss += cross_entropy(scores[tag].flatten(0, 1), batch[tag].flatten(), reduction="sum")
            optimiser.zero_grad()
            (loss / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 3)
            optimiser.step()
            schedule.step()
            losses.append(loss.item() / BATCH)
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}, {time.process_time():.0f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=32, help="of each template")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--resume", action="store_true", help="go on from the shipped weights, for fewer epochs")
    parser.add_argument("--out", type=Path, default=HEADS)
    options = parser.parse_args()
    fetch_encoder()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    lessons = [*map(lesson, examples(options.examples, seed=0))]
    labels = labels_of(lessons)
    every_word = sorted({word for each in lessons for word in each.words})
    print(f"{len(lessons)} examples of {len(templates())} templates and {len(labels['sketch'])} sketches", flush=True)
    model = Heads(labels, np.stack([*map(meaning, every_word)]))
    if options.resume:
        model.resume()
    fit(model, tensors(lessons, labels, every_word), options.epochs, RATE / (2 if options.resume else 1))
    model.save(options.out)


if __name__ == "__main__":
    main()
