import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.core.errors import UserError
from tests.samples import answer, customers_frame, said


def test_a_pair_matches_scipy_and_its_reversal_is_pointed_out(penguins):
    found = answer("pearson(bill_length_mm, bill_depth_mm)", penguins)
    test = stats.pearsonr(*penguins[["bill_length_mm", "bill_depth_mm"]].dropna().to_numpy().T)
    assert list(found.metrics.values()) == pytest.approx([test.statistic, *test.confidence_interval(), test.pvalue])
    assert "342 rows" in found.headline
    assert "reverses within each species group (Adelie 0.39, Chinstrap 0.65 and Gentoo 0.64)" in found.notes[0]
    assert [chart.kind for chart in found.charts] == ["scatter"]
    assert answer(found.suggestions[0].daw, penguins).charts[0].colour == "species"


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("seed", range(3))
def test_many_pairs_match_pandas_despite_gaps_ties_and_large_values(method, seed):
    random = np.random.default_rng(seed)
    cells = (random.normal(size=(80, 5)) + random.normal(size=(80, 1))).round(1) + 1e6
    frame = pd.DataFrame(cells, columns=list("abcde")).mask(random.random((80, 5)) < 0.15)
    found, expected = answer(method, frame), frame.corr(method)
    pairs = found.listings[0].frame
    assert pairs["value"].tolist() == pytest.approx([expected.at[a, b] for a, b in pairs.iloc[:, :2].to_numpy()])
    assert (len(pairs), found.charts[0].kind) == (10, "heatmap")


def test_many_pairs_of_noise_give_no_finding():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(60, 120))).assign(team=random.choice(list("abc"), 60))
    assert "no clear evidence" in answer("pearson", noise).headline


def test_yes_and_no_count_as_one_and_zero():
    frame = customers_frame()
    expected = stats.pointbiserialr(frame["churned"] == "yes", frame["support_calls"]).statistic
    assert answer("pearson(churned, support_calls)").value == pytest.approx(expected)
    assert answer("pearson(churned)").charts[0].data["column"][0] == "support_calls"


def test_categories_get_a_measure_that_fits(penguins):
    counts = pd.crosstab(penguins["species"], penguins["island"])
    both = answer("pearson(species, island)", penguins)
    assert both.value == pytest.approx(stats.contingency.association(counts), abs=0.01)
    masses = [each.dropna() for _, each in penguins.groupby("species")["body_mass_g"]]
    mixed = answer("pearson(species, body_mass_g)", penguins)
    assert np.log(mixed.metrics["p"]) == pytest.approx(np.log(stats.f_oneway(*masses).pvalue))
    assert mixed.metrics["low"] < mixed.value < mixed.metrics["high"] < 1


def test_what_a_correlation_hides_is_said():
    random = np.random.default_rng(0)
    x, noise = random.uniform(-3, 3, 200), random.normal(size=200)
    assert "not in a straight line" in answer("pearson(x, y)", pd.DataFrame({"x": x, "y": x**2 + noise})).headline
    spiked = pd.DataFrame({"x": [*x, 500], "y": [*noise, 500]})
    assert "extreme values" in said(answer("pearson(x, y)", spiked))
    drifting = pd.DataFrame(
        {"x": (x + 1).cumsum(), "y": (noise + 1).cumsum(), "day": pd.date_range("2020", periods=200)}
    )
    assert "drift over time" in said(answer("pearson(x, y)", drifting))


def test_unrelated_groups_raise_no_reversal():
    for seed in range(15):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.integers(0, 2, (100, 8))).assign(
            x=random.normal(size=100), y=random.normal(size=100)
        )
        assert "reverses" not in said(answer("pearson(x, y)", frame))


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("pearson(age, customer_id)", "identifier"),
        ("pearson(age, age)", "two different"),
        ("filter(age = 40) pearson(age, spend)", "same in all"),
    ],
)
def test_refusals(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw)
