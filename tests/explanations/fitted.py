"""Models with a planted truth, fitted once, and a way to ask about them."""

from dataclasses import replace
from functools import cache

import numpy as np

from engine.daw.checker import check
from engine.daw.executor import execute
from engine.daw.parser import parse
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from tests.prediction.tables import by_odds, coin, noise
from tests.samples import Shelf


def shop(rows=900):
    """Sales rise with up, most where tier is tin, and dip in the middle of bowl; inches repeats up."""
    frame = noise(rows, 5).set_axis(["up", "bowl", "down", "idle", "luck"], axis=1)
    frame["tier"] = np.random.default_rng(3).choice(["gold", "silver", "tin"], rows)
    frame["sales"] = 50 + frame.up * np.where(frame.tier == "tin", 9, 1) + 2 * frame.bowl**2 - 2 * frame.down
    return frame.assign(sales=frame.sales + frame.pop("luck") / 2)


def leavers(rows=800):
    frame = noise(rows, 4).set_axis(["calls", "height", "idle", "spare"], axis=1)
    frame["inches"] = frame.height / 2.54
    frame["idle"] = frame.idle.mask(frame.index % 7 == 0)
    return frame.assign(left=by_odds(2.5 * frame.calls - 1.2 * frame.height))


MODELS = {
    "sales": ("label(sales) prediction", shop),
    "line": ("label(sales) linearRegression", lambda: shop(400)),
    "left": ("label(left) prediction", leavers),
    "odds": ("label(left) trust(calls) logisticRegression(c: 1)", leavers),
    "noise": ("label(y) logisticRegression(c: 1)", lambda: noise(200, 4).assign(y=coin(200))),
}


def _run(work, daw, done=0):
    checked = check(parse(daw), Scene(work.table.schema, files={"new.csv": work.files["new.csv"].schema}))
    return execute(replace(checked, steps=checked.steps[done:]), work).work


@cache
def fitted(name):
    daw, table = MODELS[name]
    frame = table()
    return _run(Work(table_of(frame), Shelf({"new.csv": table_of(frame.iloc[:40, :-1])})), daw)


def asked(name, steps):
    return _run(fitted(name), f"{MODELS[name][0]} {steps}", done=len(parse(MODELS[name][0]).steps)).answer
