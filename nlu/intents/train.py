"""Rebuilds the shipped head from nlu/data and config.yml: `python -m nlu.intents.train`."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import yaml

from nlu.intents.entities import Entity, Extractor
from nlu.intents.features import features
from nlu.intents.grammar import marked
from nlu.intents.head import FILE, Head, settings

DATA = Path(__file__).parent.parent / "data"
MARK = re.compile(r"\[([^\]]+)\]\((\w+)(?::(\w+))?\)")
"""Rasa's `[words](entity)` and `[words](entity:value)`."""

Examples = list[tuple[str, str]]


def _unmarked(line: str) -> tuple[str, list[Entity]]:
    marks = []
    while mark := MARK.search(line):
        marks.append(Entity(mark[2], mark[3] or mark[1], mark.start(), mark.start() + len(mark[1])))
        line = line[: mark.start()] + mark[1] + line[mark.end() :]
    return line, marks


def marked_examples(*files: Path) -> list[tuple[str, str, list[Entity]]]:
    """Each text, its intent and its entities in these Rasa-format files, or in all of nlu/data."""
    return [
        (text, block["intent"], marks)
        for file in files or sorted(DATA.glob("*.yml"))
        for block in yaml.safe_load(file.read_bytes()).get("nlu", [])
        for text, marks in (_unmarked(line.removeprefix("- ")) for line in block["examples"].splitlines())
    ]


def examples(*files: Path) -> Examples:
    return [(text, intent) for text, intent, _ in marked_examples(*files)]


def digest(labelled: Examples) -> str:
    source = [labelled, settings("ReplyFeaturizer"), settings("LogisticRegressionClassifier")]
    return hashlib.sha256(json.dumps(source).encode()).hexdigest()


def fit(labelled: Examples) -> Head:
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    rows = csr_array(np.array([features(text, settings("ReplyFeaturizer")) for text, _ in labelled], np.float64))
    options = {key: value for key, value in settings("LogisticRegressionClassifier").items() if key != "name"}
    # Rasa's component always balances the classes.
    model = LogisticRegression(class_weight="balanced", **options).fit(rows, [intent for _, intent in labelled])
    vocabularies = [
        " ".join(sorted({word for text, its in labelled if its == intent for word in marked(text)}))
        for intent in model.classes_
    ]
    return Head(
        intents=model.classes_,
        weights=model.coef_.astype(np.float16),
        biases=model.intercept_,
        vocabularies=np.array(vocabularies),
        lexicon=np.array(json.dumps(asdict(Extractor.learned(marked_examples())))),
        source=np.array(digest(labelled)),
    )


if __name__ == "__main__":
    np.savez_compressed(FILE, **asdict(fit(examples())))
