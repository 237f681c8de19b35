import numpy as np
import pandas as pd
import pytest

from engine.analyses.synthesis import synthesizer
from engine.core.characteristics import characteristics
from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene
from tests.samples import table_of


def wide(columns):
    return table_of(pd.DataFrame(np.random.default_rng(0).normal(size=(200, columns))).add_prefix("x"))


@pytest.mark.parametrize("daw", ["synthesize", "label(x0) augment"])
def test_too_many_columns_are_refused_before_anything_is_confirmed(daw):
    table = wide(501)
    with pytest.raises(UserError, match="up to 500 columns, and this table has 501"):
        make_plan(parse(daw), Scene(table.schema), characteristics(table))


def test_a_wide_table_is_tried_on_one_held_part(monkeypatch):
    monkeypatch.setattr(synthesizer, "WIDE", 5)
    assert [len(synthesizer.Synthesizer(wide(columns), "trees", 0).trials) for columns in (5, 6)] == [4, 1]
