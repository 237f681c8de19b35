import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine.analyses.synthesis.operations import augmenting
from engine.analyses.synthesis.synthesizer import Synthesizer
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import answer, customers_frame, said


def beside_real(frame):
    return answer('likeness("real.csv")', frame, {"real.csv": table_of(customers_frame(900))})


def test_a_second_sample_is_alike_and_no_copy():
    found = beside_real(customers_frame(900, seed=1))
    assert "hard to tell apart" in found.headline
    assert found.metrics["same_rows"] == 0
    assert found.metrics["utility"] == pytest.approx(1, abs=0.05)
    assert found.metrics["nearer_than_usual"] == pytest.approx(0.5, abs=0.06)


def test_a_copy_is_called_one():
    found = beside_real(customers_frame(900).sample(500, random_state=0))
    assert found.metrics["same_rows"] == 500
    assert "look copied" in said(found)


def test_shuffled_columns_match_one_by_one_but_not_together():
    frame = customers_frame(900, seed=1).apply(lambda cells: cells.sample(frac=1, random_state=len(cells.name)).array)
    found = beside_real(frame)
    assert found.metrics["largest_difference"] < 0.08
    assert "easy to tell apart" in found.headline


def test_a_shifted_column_is_named_and_a_category_s_difference_is_its_total_variation():
    frame = customers_frame(900, seed=1).assign(region="North").rename(columns={"region": "Region", "age": "years"})
    frame.loc[:99, "Region"] = "South"
    found = beside_real(frame)
    shares = customers_frame(900).region.value_counts(normalize=True)
    assert found.metrics["largest_difference"] == pytest.approx(8 / 9 - shares["North"])
    assert "differs most is Region" in said(found)
    assert "years and age" in said(found)


def test_files_with_nothing_in_common_are_refused():
    with pytest.raises(UserError, match="nothing to compare"):
        beside_real(customers_frame(30).add_prefix("x"))


def test_augmenting_learns_from_training_rows_only_and_scores_real_ones(monkeypatch):
    learnt, make = [], Synthesizer.__init__
    monkeypatch.setattr(
        Synthesizer,
        "__init__",
        lambda self, table, *a, **k: learnt.append(table.frame.index) or make(self, table, *a, **k),
    )
    found = answer("label(churned) augment(balance: true)")
    assert np.array_equal(np.bincount(np.concatenate(learnt)), [2] * 400)
    assert 0.85 < found.metrics["without"] < 0.97
    assert "helped" not in found.headline
    assert "Keep to the real rows" in said(found)


def test_an_amount_is_judged_by_its_average_miss():
    found = answer("label(spend) augment(rows: 200)")
    assert "average miss" in found.headline
    assert found.metrics["without"] == pytest.approx(3 * (2 / np.pi) ** 0.5, rel=0.2)


def test_each_row_s_part_averages_to_the_auc():
    random = np.random.default_rng(0)
    cases = random.random(200) < 0.2
    chances = (random.random(200) + cases * 0.3).round(1)
    parts = augmenting._ranking(np.column_stack([~cases, cases]), np.column_stack([-chances, chances]))
    assert parts.mean() == pytest.approx(roc_auc_score(cases, chances))
