"""Whether a model gains from synthetic rows among those that it learns from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.preparation.outcome import check_outcome
from engine.analyses.preparation.recipe import recipe_of
from engine.analyses.synthesis.operations.synthesizing import Rows, check_width
from engine.core.answer import Listing
from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.estimates import rounded, wald
from engine.core.table import Table
from engine.core.wording import AUC, counted, percent
from engine.daw.registry import operation
from engine.daw.work import Scene, Work

FOLDS = 3
MOST_ROWS = 20_000
FEWEST_ROWS = 60


def _check(scene: Scene, **_: object) -> None:
    check_outcome(scene)
    check_width(scene)


@operation(
    parent="synthesis",
    description="add[ {rows}] synthetic rows to those that a model of {label} learns from, and test on real rows "
    "whether that helps",
    explanation="Trains the same model with and without synthetic rows, and scores both on real rows that neither the "
    "model nor the synthesizer has seen. With balance, the added rows are of the rarer outcomes.",
    illustration="With few cases of fraud to learn from, see whether made-up ones make the model any better.",
    example="label(churned) augment(rows: 200)",
    check=_check,
)
def augment(work: Work, rows: Rows | None = None, balance: bool = False) -> Work:
    from engine.analyses.models.bag import outputs
    from engine.analyses.models.codebook import encode
    from engine.analyses.models.fitting import fit_default
    from engine.analyses.models.leakage import leaking_columns
    from engine.analyses.models.prediction.training import posed
    from engine.analyses.models.problem import pose
    from engine.analyses.models.quality import area_under_curve, mean_and_error
    from engine.analyses.models.splits import random_splits

    assert work.label is not None
    name, classify = work.label, has_classes(work.table.schema, work.label)
    if balance and not classify:
        raise UserError(f"{name} is an amount, so it has no rarer outcome to top up. Ask without the balancing.")
    work, problem = posed(work, classify, MOST_ROWS)
    if len(problem.table) < FEWEST_ROWS or (classify and np.bincount(problem.y).min() < 2 * FOLDS):
        raise UserError(
            f"To test this I need {FEWEST_ROWS} rows, and {2 * FOLDS} of each outcome. Try with more rows, or merge "
            "the rarest outcomes."
        )
    columns = [each for each in problem.columns if each not in leaking_columns(problem)] or problem.columns
    said, added = np.zeros((2, *problem.truth.shape)), 0
    splits = random_splits(problem.y, problem.groups, work.seed, FOLDS)
    for split in splits:
        seen = replace(problem.table, frame=problem.part(split.train).frame[[*columns, name]])
        new = _extra_rows(seen, name, min(rows or len(seen), 5 * MOST_ROWS), balance, rows is None, work.seed)
        both = pd.concat([seen.frame, new], ignore_index=True)
        both = both.astype(dict.fromkeys(seen.frame.select_dtypes("category"), "category"))
        added = max(added, len(new))
        for place, table in enumerate((seen, replace(seen, frame=both))):
            bag = fit_default(pose(table, name, columns, classify=classify, seed=work.seed), recipe_of(work)).bag
            found = outputs(bag.estimator, encode(bag.features, problem.part(split.test).frame))
            order = [problem.classes.index(each) for each in bag.classes] or [0]
            said[place][np.ix_(split.test, np.array(order))] = found
    tested = np.concatenate([split.test for split in splits])
    said, truth = said[:, tested], problem.truth[tested]

    # Balancing shifts every chance upwards, so classes are judged by how well the rows are ranked.
    parts = [_ranking(truth, each) for each in said] if classify else -np.abs(said - truth)[..., 0]
    gain = wald(*mean_and_error(parts[1] - parts[0], problem.groups[tested], np.ones(len(tested))))
    if classify:
        scores = [np.mean([*map(area_under_curve, truth.T.astype(bool), each.T)]) for each in said]
        measure, written = "AUC", [f"{each:.3f}" for each in scores]
    else:
        scores, unit = [-each.mean() for each in parts], work.table.units.get(name, "")
        measure, written = "average miss", [rounded(float(each), unit) for each in scores]
    verdict = ("helped" if gain.value > 0 else "made the model worse") if gain.clear else "made no clear difference"
    work = work.lead(
        f"Adding {counted(added, 'synthetic row')}{' of the rarer outcomes' * balance} {verdict}: on real rows that "
        f"it had not seen, the {measure} for {name}{work.scope} is {written[1]} with them and {written[0]} without."
    )
    work = work.note(
        AUC if classify else "",
        f"Each of {counted(len(tested), 'real row')} was kept from both the model and the synthesizer.",
        "" if gain.clear and gain.value > 0 else "Keep to the real rows: synthetic ones add no new knowledge here.",
    )
    if len(problem.classes) == 2:
        real, claimed = truth[:, 1].mean(), said[1, :, 1].mean()
        skew = f"Balancing inflates the chances: they average {percent(claimed)}, where {percent(real)} is right."
        work = work.note(skew if balance and claimed > 1.2 * real else "")
    trained = pd.DataFrame({"trained on": ["real rows", "real and synthetic rows"], measure: scores})
    metrics = {"without": float(scores[0]), "with": float(scores[1]), "p": gain.p}
    return work.show(Listing("The model with and without synthetic rows", trained)).tell(metrics=metrics)


def _extra_rows(seen: Table, name: str, rows: int, balance: bool, to_even: bool, seed: int) -> pd.DataFrame:
    from engine.analyses.synthesis.maker import Quota
    from engine.analyses.synthesis.synthesizer import Synthesizer

    maker = Synthesizer(seen, "trees", seed, last=name, tried=False)
    if not balance:
        return maker.make(rows).frame.dropna(subset=name)
    counts = maker.common.frame[name].value_counts()
    short = (counts.max() - counts)[lambda each: each > 0]
    if short.empty:
        raise UserError(f"{name} has no rarer outcome with enough rows to make more of. Ask without the balancing.")
    wanted = short if to_even else np.ceil(short * rows / short.sum())
    return maker.make(Quota(name, wanted.astype(int).to_dict())).frame


def _ranking(truth: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Each row's part in the AUC, as in DeLong's test: the mean is the AUC, and the spread gives its error."""
    parts = []
    for cases, scores in zip(truth.T.astype(bool), chances.T, strict=True):
        ranks = pd.Series(scores).rank() - pd.Series(scores).groupby(cases).rank()
        placed = np.where(cases, ranks / (~cases).sum(), 1 - ranks / cases.sum())
        auc = placed[cases].mean()
        parts.append(auc + (placed - auc) / np.where(cases, cases.mean(), 1 - cases.mean()))
    return np.mean(parts, axis=0)
