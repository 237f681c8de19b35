from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

from engine.analyses.synthesis.synthesizer import Synthesizer
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.files.kinds import table_of
from tests.samples import answer, customers_frame, said


def orders(rows=900, seed=0):
    random = np.random.default_rng(seed)
    first, last = (random.choice(each, rows) for each in (["Anna", "Peter", "Maria", "James"], ["Roe", "Doe", "Poe"]))
    placed = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, rows), unit="D")
    net, returned = (random.lognormal(4, 0.6, rows)).round(2), random.random(rows) < 0.2
    postage = random.choice([0, 3.5, 7], rows)
    return pd.DataFrame(
        {
            "order_id": [f"ORD-{n:05}" for n in range(rows)],
            "customer name": [
                f"{a} {b}{'abcdefghij'[n % 10]}{'klmnopq'[n % 7]}"
                for n, (a, b) in enumerate(zip(first, last, strict=True))
            ],
            "email": [f"buyer{n}@shop.test" for n in range(rows)],
            "phone": [f"+44 20 7946 {n:04}" for n in range(rows)],
            "country": ["Vanuatu", *random.choice(["UK", "France", "Spain"], rows - 1)],
            "placed": placed,
            "shipped": placed + pd.to_timedelta(random.integers(0, 9, rows), unit="D"),
            "items": random.poisson(2, rows) + 1,
            "net": net,
            "tax": (net * 0.2).round(2),
            "postage": postage,
            "total": (net + postage).round(2),
            "returned": np.where(returned, "yes", "no"),
            "days_to_return": np.where(returned, random.integers(1, 30, rows), np.nan),
        }
    )


@cache
def made():
    found = answer("synthesize(rows: 1500)", orders())
    return found, found.listings[0].frame


def test_the_rows_have_the_columns_kinds_and_precision_of_the_real_ones():
    real, new = table_of(orders()).frame, made()[1]
    assert new.shape == (1500, real.shape[1])
    assert [str(each) for each in new.dtypes] == [str(each) for each in real.dtypes]
    assert new.net.equals(new.net.round(2))
    assert set(new.postage) == {0, 3.5, 7}
    assert real.net.min() < new.net.min() < new.net.max() < real.net.max()


def test_exact_relations_orders_and_patterns_of_gaps_are_kept():
    new = made()[1]
    assert np.allclose(new.total, new.net + new.postage)
    assert np.abs(new.tax - new.net * 0.2).max() <= 0.0101
    assert (new.shipped - new.placed).dt.days.between(0, 8).all()
    assert new.days_to_return.notna().equals(new.returned == "yes")


@pytest.mark.parametrize("name", ["order_id", "customer name", "email", "phone"])
def test_no_personal_value_is_reused(name):
    found, new = made()
    assert new[name].notna().all()
    assert set(new[name]).isdisjoint(orders()[name])
    assert name in said(found)


def test_a_rare_value_and_a_real_row_never_come_out():
    found, new = made()
    assert "Vanuatu" not in set(new.country)
    assert new.merge(table_of(orders()).frame, on=["placed", "shipped", "items", "net", "postage"]).empty
    assert "not differential privacy" in said(found)


def test_an_outside_model_cannot_tell_them_from_fresh_real_rows():
    columns = ["region", "plan", "age", "income", "spend", "support_calls", "months", "churned"]
    new = Synthesizer(table_of(customers_frame(1500)), "trees", 0).make(1500).frame[columns]
    both = pd.get_dummies(pd.concat([customers_frame(1500, seed=1)[columns], new]))
    judge = HistGradientBoostingClassifier(max_iter=40)
    assert cross_val_score(judge, both, np.arange(3000) < 1500, cv=3, scoring="roc_auc").mean() < 0.57


def test_the_report_s_figures_are_those_of_the_file():
    found, new = made()
    row = found.listings[1].frame.set_index("column").loc["net"]
    assert row["difference"] == pytest.approx(ks_2samp(orders().net, new.net).statistic)
    assert (row["real sd"], row["new sd"]) == pytest.approx((orders().net.std(), new.net.std()))
    assert len(found.charts) == 1
    assert found.metrics["nearer_to_seen"] < 0.58


def test_a_condition_holds_for_every_row_and_keeps_what_goes_with_it():
    new = answer('synthesize(rows: 300, where: churned = "yes")').listings[0].frame
    real = customers_frame().query("churned == 'yes'")
    assert (len(new), set(new.churned)) == (300, {"yes"})
    assert new.support_calls.mean() == pytest.approx(real.support_calls.mean(), abs=0.4)


def test_balancing_gives_each_class_its_part():
    new = answer("synthesize(rows: 301, balance: plan)").listings[0].frame
    assert sorted(new.plan.value_counts()) == [100, 100, 101]


def test_the_same_sentence_gives_the_same_rows_and_the_privacy_check_promises_nothing():
    plain, checked = answer("synthesize(rows: 50)"), answer("synthesize(rows: 50) privacyCheck")
    assert plain.listings[0].frame.equals(checked.listings[0].frame)
    assert checked.headline.startswith("No real row is repeated")
    assert "not differential privacy" in said(checked)


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("filter(age = 18) synthesize", "need at least 20"),
        ("synthesize(where: age > 200)", "0 real rows"),
        ('synthesize(where: customer_id = "C000001")', "afresh"),
        ("synthesize(balance: income)", "no few groups"),
        ('synthesize(method: "gan")', r"pip install '.\[deep\]'"),
        ('synthesize(method: "tvae")', r"pip install '.\[sdv\]'"),
        ("label(income) augment(balance: true)", "is an amount"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_reason(daw, reason, monkeypatch):
    monkeypatch.setattr("engine.analyses.synthesis.methods.find_spec", lambda name: None)
    with pytest.raises(UserError, match=reason):
        answer(daw)


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_columns_gives_rows_within_the_real_values(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([25, 70, 300]))
    makers = [
        lambda: random.normal(size=rows),
        lambda: random.integers(0, 4, rows),
        lambda: np.full(rows, 7),
        lambda: np.where(random.random(rows) < 0.7, 0, random.exponential(1e6, rows).round(-2)),
        lambda: random.choice(["red", "green", "blue"], rows),
        lambda: random.choice(["yes", "no"], rows),
        lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 10**8, rows), unit="s"),
    ]
    cells = [pd.Series(makers[each]()) for each in (0, *random.integers(len(makers), size=random.integers(6)))]
    frame = pd.DataFrame(
        {f"c{n}": each.mask(random.random(rows) < random.choice([0, 0, 0.3])) for n, each in enumerate(cells)}
    )
    real, new = table_of(frame).frame, answer("synthesize(rows: 120)", frame).listings[0].frame
    assert len(new) == 120
    for name, known in real.items():
        drawn = new[name].dropna()
        assert (drawn.isin(known) if known.dtype == "category" else drawn.between(known.min(), known.max())).all()
        assert known.hasnans or not new[name].hasnans


@pytest.mark.parametrize("middle", ["", " Union"])
def test_names_of_places_are_made_up_as_names(middle):
    stems = [start + end for start in ("Zor", "Quil", "Vex", "Yar", "Wob") for end in ("ton", "ham", "by", "wick")]
    real = [f"{stem}{middle} {kind}" for stem in stems for kind in ("Elementary", "Unified", "Academy")]
    frame = pd.DataFrame({"school": real, "pupils": np.random.default_rng(0).normal(300, 50, len(real))})
    made = Synthesizer(table_of(frame), "trees", 0).make(40).frame.school
    assert made.str.fullmatch(r"[A-Z]\w+ [A-Z]\w+ (Elementary|Unified|Academy)").all()
    assert not made.str.contains("|".join(stems)).any()


def test_cells_of_several_values_keep_their_common_combinations_only():
    tags = np.random.default_rng(0).choice(["Reports", "Reports; API", "API; Mobile; Reports", "Mobile"], 200)
    table = table_of(
        customers_frame(200)[["age", "plan"]].assign(tags=["Fax; Telex", *tags[1:]]), {"tags": Kind.SEVERAL}
    )
    new = Synthesizer(table, "trees", 0, tried=False).make(200).frame
    assert set(new.tags) == set(tags)
    assert new.tags.dtype == table.frame.tags.dtype
