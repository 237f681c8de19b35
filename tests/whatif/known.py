"""A model whose every answer is a formula that the test chooses."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from engine.analyses.models import bag
from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.hindsight import Hindsight
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.problem import pose
from engine.analyses.models.quality import quality_of
from engine.daw.checker import check
from engine.daw.executor import execute
from engine.daw.parser import parse
from engine.daw.syntax import Sentence, step
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from tests.samples import Shelf


def people(rows=1200, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "pay": random.integers(10, 100, rows),
            "luck": random.normal(size=rows).round(2),
            "town": random.choice(["Ayr", "Bath", "Cork"], rows),
            "member": random.choice(["yes", "no"], rows),
        }
    )


def chance(log_odds):
    yes = 1 / (1 + np.exp(-np.asarray(log_odds, float)))
    return np.column_stack([1 - yes, yes])


def work_with(frame, formula, *, cutoffs=(None, None), shifts=(0, 0)):
    """`formula` gives the outputs for a frame; the outcome is `y`. The two folds may differ by a cut-off or shift."""
    table = table_of(frame)
    classify = np.ndim(formula(frame)) == 2
    problem = pose(table, "y", [name for name in frame if name != "y"], classify=classify, seed=0)

    def predictor(shift):
        def answer(x):
            cells = {
                each.column: np.array([*each.levels, None], object)[np.nan_to_num(column, nan=-1).astype(int)]
                if each.levels
                else column
                for each, column in reversed(list(zip(problem.features, x.T, strict=True)))
            }
            return np.asarray(formula(pd.DataFrame(cells)), float) + shift

        return SimpleNamespace(**{"predict_proba" if classify else "predict": answer})

    halves = np.array_split(np.arange(len(frame)), 2)
    folds = [bag.TestedFold(predictor(by), test, problem.columns, {}) for by, test in zip(shifts, halves, strict=True)]
    found = [bag.outputs(fold.predictor, problem.x[fold.test]) for fold in folds]
    decided = [bag.decide(each, at) if classify else each[:, 0] for each, at in zip(found, cutoffs, strict=True)]
    whole = bag.Bag(problem.features, problem.classes, predictor(0), cutoffs[0])
    model = bag.Model(problem, whole, tuple(folds), np.vstack(found), np.concatenate(decided))
    return Work(table, Shelf(), label="y").put(Trained(model, quality_of(model), step("prediction"), Hindsight()))


def ask(work, daw):
    classes = bool(work.get(Trained).model.problem.classes)
    scene = Scene(work.table.schema, "y", made=frozenset([Trained])).put(Predicts(classes))
    steps = [each for each in parse(daw).steps if each.name not in ("label", "prediction")]
    return execute(check(Sentence(tuple(steps)), scene), work).work.answer


def perfect(frame, formula, names=("no", "yes"), **options):
    """With an outcome that is just what the formula says."""
    found = np.asarray(formula(frame))
    return work_with(
        frame.assign(y=np.array(names)[found.argmax(axis=1)] if found.ndim == 2 else found), formula, **options
    )


def starting_with(frame, **values):
    frame = frame.copy()
    for name, value in values.items():
        frame.loc[0, name] = value
    return frame
