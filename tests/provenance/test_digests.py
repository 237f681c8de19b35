import numpy as np
import pandas as pd
import pytest

from engine.core.digests import digest_of, is_same


def same(one, other):
    return digest_of("", one).matches(digest_of("", other))


@pytest.mark.parametrize("rows", [1, 30, 20_000])
@pytest.mark.parametrize("size", [1e-8, 1, 1e6, 1e14])
def test_rounding_errors_are_no_difference_and_one_changed_cell_is(rows, size):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame({"name": random.choice(["a", "b"], rows), "x": random.lognormal(size=rows) * size})
    assert same(frame, frame.assign(x=frame.x * (1 + random.normal(0, 1e-14 if size > 1e6 else 1e-10, rows))))
    assert not same(frame, frame.assign(x=frame.x * 3))
    for row in random.integers(rows, size=5):
        for column, value in (("x", frame.x[row] * 1.001), ("x", np.nan), ("name", "c")):
            changed = frame.copy()
            changed.loc[row, column] = value
            assert not same(frame, changed)


def test_a_unit_in_a_large_count_and_an_exchange_of_cells_are_differences():
    assert not same(pd.DataFrame({"n": [123_456_789, 5]}), pd.DataFrame({"n": [123_456_788, 5]}))
    assert not same(pd.DataFrame({"x": [9.0, 1.5, 2.5]}), pd.DataFrame({"x": [9.0, 2.5, 1.5]}))
    assert same(pd.DataFrame({"x": [1e-17, 0]}), pd.DataFrame({"x": [0, -2e-17]}))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [(0.3125, 0.3125001, True), (0, 1e-15, True), (0.312, 0.313, False), (1e7, 1e7 + 0.01, False), (1e-9, 3e-9, False)],
)
def test_figures_differ_only_near_the_digits_shown(one, other, expected):
    assert is_same(one, other) == expected
