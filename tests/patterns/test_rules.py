import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

from tests.samples import answer, said


def baskets(seed=0, rows=1000):
    """Milk goes with bread and butter together; soap goes with nothing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 3)) < 0.45, columns=["bread", "butter", "soap"])
    return frame.assign(milk=random.random(rows) < np.where(frame["bread"] & frame["butter"], 0.9, 0.15))


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_match_mlxtend(seed):
    frame = baskets(seed)
    ours = answer("apriori(confidence: 0.3)", frame.astype(int)).listings[0].frame
    theirs = association_rules(apriori(frame, 0.05, use_colnames=True), min_threshold=0.3)
    expected = {(rule.antecedents, *rule.consequents): rule for rule in theirs.itertuples()}
    assert len(ours) == 3
    for condition, outcome, *figures in ours.iloc[:, :5].to_numpy():
        rule = expected[frozenset(condition.replace(" is 1", "").split(" and ")), outcome.removesuffix(" is 1")]
        assert figures == pytest.approx([rule.support, rule.confidence, rule.lift])


def test_a_condition_that_adds_nothing_is_left_out():
    found = answer("apriori(milk)", baskets().astype(int))
    assert found.headline.startswith("Among rows with bread and butter, the share that also have milk is")
    assert not found.listings[0].frame["if"].str.contains("soap").any()


def test_a_row_for_each_item_is_read_as_baskets():
    wide = baskets()
    orders, items = np.nonzero(wide.to_numpy())
    found = answer("apriori", pd.DataFrame({"order_id": orders, "product": wide.columns[items], "price": 2.5}))
    assert f"({wide[['bread', 'butter', 'milk']].all(axis=1).sum()} of" in found.headline
    assert "Took each order_id as a basket" in said(found)


def test_noise_gives_no_rule():
    noise = pd.DataFrame(np.random.default_rng(0).choice(["red", "blue"], (200, 12)))
    assert "no rule" in answer("apriori", noise).headline
