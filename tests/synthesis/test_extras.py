import numpy as np
import pytest

from tests.samples import answer, customers_frame

METHODS = [pytest.param("gan", marks=pytest.mark.deep)]
METHODS += [pytest.param(name, marks=pytest.mark.sdv) for name in ("copula", "ctgan", "tvae")]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_rows_and_a_report_behind_the_same_guards(method):
    real = customers_frame(300)
    found = answer(f'synthesize(rows: 250, method: "{method}")', real)
    new = found.listings[0].frame
    assert (len(new), list(new)) == (250, list(real))
    assert set(new.customer_id).isdisjoint(real.customer_id)
    assert set(new.plan) <= set(real.plan)
    assert new.age.between(18, 79).all()
    assert new.age.std() > 5
    assert {"detection_auc", "nearer_to_seen"} <= found.metrics.keys()
    if method != "ctgan":
        assert np.corrcoef(new.plan == "Basic", new.spend)[0, 1] < -0.2
