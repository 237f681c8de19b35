import importlib

import pytest

from actions.warm import TRANSLATOR
from engine.runtime.jobs import warmup


@pytest.mark.parametrize("module", [warmup.READING, TRANSLATOR])
def test_warming_is_counted_once_and_logs_no_fault(module, monkeypatch, caplog):
    monkeypatch.setattr(warmup, "_seconds", {})
    warmup.warm(module)
    first = warmup.seconds_warming()
    warmup.warm(module)
    assert warmup.seconds_warming() == first > 0
    assert not caplog.records


def test_a_module_that_cannot_be_warmed_stops_nothing_else(monkeypatch, caplog):
    monkeypatch.setattr(warmup, "_seconds", {})
    monkeypatch.setattr(importlib.import_module(warmup.CHARTS), "warm", lambda: 1 / 0)
    warmup.warm(warmup.CHARTS, warmup.READING)
    assert [record.getMessage() for record in caplog.records] == [f"Could not warm {warmup.CHARTS}"]
