"""Tables with several rows a person."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from engine.analyses.synthesis.methods import Method
from engine.analyses.synthesis.synthesizer import Synthesizer
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import answer, customers_frame, said


def visits(people=150, seed=0, key="patient_id"):
    """Each patient keeps a level of their own. The first is extreme, has a rare illness and comes most often."""
    random = np.random.default_rng(seed)
    whose = np.repeat(np.arange(people), [30, *random.integers(3, 10, people - 1)])
    visit = pd.Series(whose).groupby(whose).cumcount() + 1
    waits = pd.Series(random.integers(20, 60, len(whose))).groupby(whose).cumsum()
    own = pd.DataFrame(
        {
            key: [f"P{n:04}" for n in range(people)],
            "x1": pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 1500, people), "D"),
            "x2": [f"Kalo{'abcdefghijkl'[n]} 555-01{n:02}" if n < 12 else None for n in range(people)],
            "illness": ["porphyria", *random.choice(["none", "asthma"], people - 1)],
            "arm": random.choice(["drug", "placebo"], people),
            "weight": [199.5, *random.normal(75, 9, people - 1).round(1)],
        }
    )
    level, start = np.array([40, *random.normal(size=people - 1)]), random.integers(0, 5000, people)
    frame = own.iloc[whose].reset_index(drop=True)
    return frame.assign(
        visit=visit,
        seen=pd.Timestamp("2005-01-01") + pd.to_timedelta(start[whose] + waits, "D"),
        drug=np.where(whose == 0, "hemin", random.choice(["aspirin", "statin"], len(whose))),
        reading=(level[whose] + (frame.arm == "drug") + random.normal(0, 0.4, len(whose))).round(2),
    )


@cache
def made():
    found = answer("synthesize(rows: 2000)", visits())
    return found, found.listings[0].frame


def untried(frame, rows=None, seed=0):
    return Synthesizer(table_of(frame), "trees", seed, tried=False).make(rows or len(frame)).frame


def test_nothing_that_few_people_share_comes_out():
    (found, new), real = made(), visits()
    for name in ("patient_id", "x1", "x2", "seen"):
        assert set(new[name].dropna()).isdisjoint(real[name].dropna()), name
    assert {"porphyria", "hemin"}.isdisjoint([*new.illness, *new.drug, *found.charts[0].data["name"]])
    assert new.weight.max() < 110
    assert new.reading.max() < 6


def test_each_new_person_is_coherent():
    found, new = made()
    people = new.groupby("patient_id", observed=True)
    assert len(new) == 2000
    assert (people[["x1", "x2", "illness", "arm", "weight"]].nunique(dropna=False) == 1).all(axis=None)
    assert people.size().mean() == pytest.approx(6, abs=0.7)
    assert new.visit.equals(people.cumcount() + 1)
    assert people.seen.diff().dt.days.dropna().between(1, 200).all()
    assert new.reading.corr(people.reading.shift()) > 0.7
    assert new.groupby("arm", observed=True).reading.mean().diff().abs().max() == pytest.approx(1, abs=0.4)
    assert f"2,000 synthetic rows of {people.ngroups} patients" in found.headline


def test_the_report_counts_people():
    found = made()[0]
    assert found.metrics["detection_auc"] < 0.68
    assert "of new patients were nearer" in said(found)
    assert "KS p" not in found.listings[1].frame


def test_two_files_of_different_people_are_alike():
    found = answer('likeness("real.csv")', visits(seed=1), {"real.csv": table_of(visits())})
    assert found.metrics["detection_auc"] < 0.65
    assert found.metrics["nearer_than_usual"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(("seed", "key"), [(0, "account"), (1, "zq")])
def test_it_holds_whatever_the_key_is_called_and_in_whatever_order_the_rows_are(seed, key):
    real = visits(seed=seed, key=key).sample(frac=1, random_state=seed)
    real.loc[real.index[::9], "weight"] = np.nan
    new = untried(real, seed=seed)
    people = new.groupby(key, observed=True)
    assert people[["arm", "weight", "x1"]].nunique().max().max() == 1
    assert new.weight.isna().mean() == pytest.approx(1 / 9, abs=0.04)
    assert (people.seen.diff().dropna().dt.days > 0).all()
    assert set(new.x1).isdisjoint(real.x1)


def test_orders_stay_within_customers_and_lines_within_orders():
    random = np.random.default_rng(0)
    order = np.repeat(np.arange(500), random.integers(1, 4, 500))
    customer, rows = random.integers(0, 120, 500)[order], len(order)
    real = pd.DataFrame(
        {
            "order_id": [f"SO-{n:05}" for n in order],
            "customer_id": [None if n < 4 else f"C{n:04}" for n in customer],
            "email": [None if n < 4 else f"buyer{n}@shop.test" for n in customer],
            "region": np.array(["North", "South", "East"])[customer % 3],
            "placed": pd.Timestamp("2024-01-01") + pd.to_timedelta(order // 2, "D"),
            "quantity": random.integers(1, 6, rows),
            "price": random.choice([4.5, 12, 30, 99], rows),
            "discount": random.choice([0, 0.1, 0.25], rows),
        }
    )
    new = untried(real.assign(paid=(real.quantity * real.price * (1 - real.discount)).round(2)))
    assert new.groupby("order_id", observed=True)[["customer_id", "placed"]].nunique(dropna=False).max().max() == 1
    assert new.groupby("customer_id", observed=True)[["email", "region"]].nunique().max().max() == 1
    assert new.groupby("email", observed=True).customer_id.nunique().max() == 1
    assert new.order_id.nunique() == pytest.approx(500, rel=0.1)
    assert new.customer_id.nunique() == pytest.approx(real.customer_id.nunique(), rel=0.2)
    assert new.placed.is_monotonic_increasing
    assert np.allclose(new.paid, new.quantity * new.price * (1 - new.discount), atol=0.0051)


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_constant_and_changing_columns_gives_whole_people(seed):
    random = np.random.default_rng(seed)
    whose = np.repeat(np.arange(people := 40), random.integers(1 + seed % 2 * 3, 5, people))
    makers = [
        lambda size: random.normal(size=size),
        lambda size: random.integers(0, 4, size),
        lambda size: random.choice(["red", "green", "blue"], size),
        lambda size: random.choice(["yes", "no"], size),
        lambda size: np.datetime64("2020-01-01T00:00:00") + random.integers(0, 10**8, size),
    ]
    constant = {f"c{n}": makers[each](people)[whose] for n, each in enumerate(random.integers(5, size=seed % 3))}
    changing = {f"v{n}": makers[each](len(whose)) for n, each in enumerate(random.integers(5, size=(seed + 1) // 2))}
    real = pd.DataFrame({**constant, **changing, "week": pd.Series(whose).groupby(whose).cumcount() ** 2})
    real = real.mask((random.random(real.shape) < 0.1) & real.columns.str.startswith("v")).assign(user_id=whose)
    new = untried(real, 150, seed)
    assert (len(new), list(new)) == (150, list(real))
    assert (new.groupby("user_id")[list(constant)].nunique() <= 1).all(axis=None)
    assert (new.groupby("user_id").week.diff().dropna() > 0).all()


def test_a_method_that_only_repeats_its_rows_is_behind_the_same_guards(monkeypatch):
    def parrot(table, seed):
        return lambda rows, seed: table.frame.sample(rows, replace=True, random_state=seed)

    monkeypatch.setattr(Method, "load", lambda self: parrot)
    real = visits()
    new = Synthesizer(table_of(real), "gan", 0, tried=False).make(600).frame
    assert set(new.x1).isdisjoint(real.x1)
    assert "porphyria" not in set(new.illness)
    assert new.groupby("patient_id", observed=True)[["x1", "arm"]].nunique().max().max() == 1


def test_a_balance_keeps_people_whole():
    new = answer("synthesize(rows: 300, balance: arm)", visits(50)).listings[0].frame
    assert new.arm.value_counts().tolist() == [150, 150]
    assert new.groupby("patient_id", observed=True).arm.nunique().max() == 1


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("filter(weight > 150) synthesize", "I have 1 patient to learn from"),
        ('synthesize(where: illness = "porphyria")', "I have 1 patient where"),
    ],
)
def test_many_rows_of_few_people_are_too_few(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, visits(40))


def test_a_birthday_is_never_reused_in_a_table_of_one_row_each():
    real = visits(300).drop_duplicates("patient_id")[["x1", "arm", "weight"]]
    new = untried(real, 2000)
    assert set(new.x1).isdisjoint(real.x1)
    assert abs(new.x1.mean() - real.x1.mean()).days < 30


def test_an_ignored_column_is_not_in_the_synthetic_rows():
    frame = customers_frame(120)[["age", "plan", "income"]]
    assert list(answer("ignore(income) synthesize(rows: 200)", frame).listings[0].frame) == ["age", "plan"]
