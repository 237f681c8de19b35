"""Rebuilds the translator's weights from the corpus: `python -m nlu.translator.train`."""

import argparse
import shutil
from pathlib import Path
from random import Random

import torch
from huggingface_hub import hf_hub_download

from daw_corpus import generator
from daw_corpus.threads import written
from nlu.encoder import WEIGHTS
from nlu.translator.network import FILE
from nlu.translator.training.examples import one_round, taught
from nlu.translator.training.fitting import fit
from nlu.translator.training.lessons import batches, labels_of
from nlu.translator.training.model import Network

ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = {"encoder.onnx": "onnx/model_quantized.onnx", "tokenizer.json": "tokenizer.json"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--examples", type=int, default=4, help="of each template, in each round")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--out", type=Path, default=WEIGHTS / FILE)
    options = parser.parse_args()
    for name, published in ENCODER_FILES.items():
        if not (WEIGHTS / name).exists():
            shutil.copyfile(hf_hub_download(ENCODER, published), WEIGHTS / name)
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    questions = taught(written())
    labels = labels_of(
        [*questions, *(each for n in range(options.rounds) for each in generator.examples(options.examples, n))]
    )
    network = Network(labels)
    fit(network, options.rounds, lambda n: batches(one_round(questions, options.examples, n), labels, Random(n)))
    network.save(options.out)


if __name__ == "__main__":
    main()
