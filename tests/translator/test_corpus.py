import re
import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest

from benchmarks.translator import bleu, built_in, cases, verdict
from daw_corpus.generator import examples
from daw_corpus.tables import invented
from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.daw.work import Scene
from nlu.encoder import WEIGHTS, embed
from nlu.translator.building.sketches import NO_SENTENCE
from nlu.translator.network import labels
from nlu.translator.translate import translate

EXAMPLES = list(examples(2, seed=5))


def test_the_generator_repeats_and_leaves_no_markup():
    assert [each.question for each in examples(2, seed=5)] == [each.question for each in EXAMPLES]
    assert [each.question for each in EXAMPLES if re.search(r"[{}\[\]|^~]|<\w+>", each.question)] == []


def test_the_shipped_weights_know_the_corpus_s_sketches_and_roles():
    assert {sketch for each in EXAMPLES for sketch in each.sketches} <= set(labels()["sketch"])
    assert {mark.role for each in EXAMPLES for mark in each.marks} <= set(labels()["role"])


def test_every_step_that_a_sketch_names_is_an_operation():
    named = {step.name for sketch in labels()["sketch"] for each in sketch.split(" | ") for step in parse(each).steps}
    assert named - symbols().keys() == {"again", "usual", *NO_SENTENCE}


def test_held_out_questions_keep_their_standard():
    verdicts = Counter(verdict(built_in(each), each.right) for each in cases())
    assert verdicts["sure and the same"] + verdicts["unanswerable, not answered"] >= 0.7 * verdicts.total()
    assert verdicts["sure and different"] + verdicts["unanswerable, answered"] <= 0.1 * verdicts.total()


def test_bleu_of_a_case_worked_out_on_paper():
    # 4 of 5 words, 3 of 4 pairs, 2 of 3 triples and 1 of 2 runs of four match, and one word is missing.
    assert bleu([("a b c d x", "a b c d e f")]) == pytest.approx((1 / 5) ** 0.25 * np.exp(1 - 6 / 5))


def test_any_message_on_any_table_gives_checked_readings_or_none():
    random = Random(0)
    odd = [invented("row", lines).schema for lines in ([], ["text ???"], ["date d"], ["num 1", "flag the"])]
    last, read = None, 0
    for example in random.sample(EXAMPLES, 400):
        words = example.question.split()
        if random.random() < 0.3:
            random.shuffle(words)
        scene = Scene(random.choice([example.table.schema] * 12 + odd))
        for reading in translate(" ".join(words), scene, last).readings:
            check(supplied(reading), scene)
            last, read = reading, read + 1
    assert read > 200


def test_a_text_s_vector_does_not_depend_on_its_neighbours():
    alone, together = embed(["average pay"]), embed(["a much longer sentence about something else", "average pay"])
    assert np.array_equal(alone[0], together[1])
    assert np.allclose(np.linalg.norm(together, axis=1), 1)


def test_the_network_runs_without_a_training_library():
    script = (
        "import sys; from benchmarks.translator import built_in, cases;"
        "built_in(next(cases())); print(*{'torch', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=WEIGHTS.parents[1], text=True).strip() == ""


def test_the_weights_stay_under_50_mb():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 50e6
