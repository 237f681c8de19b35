"""Rebuilds the translator's weights from the corpus: `python -m nlu.translator.train`."""

import argparse
import shutil
import time
import zlib
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from daw_corpus.generator import examples, templates
from daw_corpus.tables import tables
from nlu.encoder import WEIGHTS
from nlu.translator.features import meaning
from nlu.translator.network import HEADS, TAGS
from nlu.translator.training.lessons import BATCH, UNTAUGHT, batches, labels_of, lesson, tensors
from nlu.translator.training.model import Heads

ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = {"encoder.onnx": "onnx/model_quantized.onnx", "tokenizer.json": "tokenizer.json"}
Stacks = list[dict[str, torch.Tensor]]


def fetch_encoder() -> None:
    for name, published in ENCODER_FILES.items():
        if not (WEIGHTS / name).exists():
            from huggingface_hub import hf_hub_download

            shutil.copyfile(hf_hub_download(ENCODER, published), WEIGHTS / name)


def fit(model: Heads, stacks: Stacks, epochs: int) -> None:
    random = Random(0)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    steps = epochs * sum(1 for _ in batches(stacks, random))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=steps, pct_start=0.1, anneal_strategy="linear"
    )
    for epoch in range(epochs):
        losses = []
        for batch in batches(stacks, random):
            scores = model(batch)
            loss = cross_entropy(scores["sketch"], batch["sketch"], reduction="sum", label_smoothing=0.02)
            for tag in TAGS:
                loss += cross_entropy(scores[tag].flatten(0, 1), batch[tag].flatten(), reduction="sum") / 2
            optimiser.zero_grad()
            (loss / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 3)
            optimiser.step()
            schedule.step()
            losses.append(loss.item() / BATCH)
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}, {time.process_time():.0f} s of CPU", flush=True)
    model.eval()


@torch.no_grad()
def validate(model: Heads, stacks: Stacks) -> None:
    sketches, tagged = [], []
    for stack in stacks:
        best = {name: scores.argmax(-1) for name, scores in model(stack).items()}
        sketches.append(best["sketch"] == stack["sketch"])
        tagged.append(torch.stack([(best[tag] == stack[tag]) | (stack[tag] == UNTAUGHT) for tag in TAGS]).all(0).all(1))
    sketch, tags = torch.cat(sketches).numpy(), torch.cat(tagged).numpy()
    print(f"{len(tags)} held out: sketch {sketch.mean():.1%}, every tag {tags.mean():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=50_000)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--validate", action="store_true", help="hold out a tenth of the templates and of the tables")
    parser.add_argument("--out", type=Path, default=HEADS)
    options = parser.parse_args()
    fetch_encoder()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    unseen = [each for each in templates() if options.validate and zlib.crc32(each.text.encode()) % 10 == 0]
    unseen_tables = tables()[::10] if options.validate else []
    seen = [each for each in templates() if each not in unseen]
    seen_tables = [each for each in tables() if each not in unseen_tables]
    taught = [*map(lesson, examples(options.examples, seen, seen_tables, seed=0))]
    held_out = [*map(lesson, examples(2000, unseen, unseen_tables, seed=1))] if unseen else []
    labels = labels_of(taught)
    every_word = sorted({word for each in taught + held_out for word in each.words})
    print(
        f"{len(taught)} examples of {len(seen)} templates, {len(labels['sketch'])} sketches",
        flush=True,
    )
    model = Heads(labels, np.stack([*map(meaning, every_word)]))
    fit(model, tensors(taught, labels, every_word), options.epochs)
    model.save(options.out)
    if held_out:
        validate(model, tensors(held_out, labels, every_word))


if __name__ == "__main__":
    main()
