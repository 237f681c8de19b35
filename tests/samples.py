"""Invented tables, and a short way to run a sentence on one."""

from functools import cache

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.training import Trained
from engine.core.characteristics import characteristics
from engine.core.table import Table
from engine.daw.executor import Paused, execute
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from engine.runtime.store import fitted


def customers_frame(rows=400, seed=0):
    """Churn rises with support calls, is high on the Basic plan and falls with age; income does not matter."""
    random = np.random.default_rng(seed)
    plan = random.choice(["Basic", "Plus", "Premium"], rows, p=[0.5, 0.3, 0.2])
    age = random.integers(18, 80, rows)
    calls = random.poisson(2, rows)
    risk = 0.9 * calls + 1.5 * (plan == "Basic") - 0.04 * age - 1.6 + random.logistic(size=rows) * 0.7
    income = (20_000 + 600 * age + random.normal(0, 8_000, rows)).round(-1)
    spend = pd.Series(plan).map({"Basic": 20, "Plus": 45, "Premium": 80}) + income / 5_000 + random.normal(0, 3, rows)
    return pd.DataFrame(
        {
            "customer_id": [f"C{seed}{number:05}" for number in range(rows)],
            "signed_up": pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1461, rows), unit="D"),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "plan": plan,
            "age": age,
            "income": np.where(random.random(rows) < 0.03, np.nan, income),
            "spend": spend.round(2),
            "support_calls": calls,
            "months": np.ceil(random.exponential(np.where(plan == "Basic", 14, 26))),
            "churned": np.where(risk > 0, "yes", "no"),
        }
    )


@cache
def customers():
    return table_of(customers_frame())


@cache
def other_files():
    regions = pd.DataFrame({"region": ["North", "South", "East", "West"], "offices": [3, 1, 4, 2]})
    return {"regions.csv": table_of(regions), "more.csv": table_of(customers_frame(50, seed=1))}


_replies = {}


class Shelf(dict):
    table = dict.__getitem__
    recall = staticmethod(_replies.__getitem__)

    def keep(self, content):
        _replies[key := str(hash(content))] = content
        return key

    def model(self, steps, problem):
        return None


class ReusingShelf(Shelf):
    """Fits each model of the customers once for all tests, and hands it back through the store's own format."""

    def model(self, steps, problem):
        if problem.table.frame.equals(customers().frame):
            return fitted.loads(_stored(str(steps)), problem)
        return None


@cache
def _stored(daw):
    return fitted.dumps(attempt(daw).work.get(Trained).model)


def attempt(daw, table=None, files=None, *, recommended=True):
    """Enriches, checks and runs a sentence. Returns `Finished`, or `Paused` at a question that is not to be taken."""
    table = customers() if table is None else table if isinstance(table, Table) else table_of(table)
    files = files if isinstance(files, Shelf) else Shelf(other_files() if files is None else files)
    scene = Scene(table.schema, files={name: other.schema for name, other in files.items()})
    sentence = parse(daw)
    while True:
        plan = make_plan(sentence, scene, characteristics(table))
        outcome = execute(plan.checked, Work(table, files))
        if not (isinstance(outcome, Paused) and recommended and outcome.question.recommended):
            return outcome
        sentence = outcome.answered(plan.sentence, outcome.question.recommended)


def answer(daw, table=None, files=None):
    return attempt(daw, table, files).work.answer


def said(found):
    """All the words of an answer."""
    return " ".join([found.headline, *found.notes, *found.remarks])
