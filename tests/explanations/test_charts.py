from dataclasses import replace

import pytest

from tests.charts.cases import LONG
from tests.charts.test_layout import faults
from tests.explanations.fitted import asked


@pytest.mark.parametrize("steps", ["forRow(8) explainRow", "forTop explainRow", "beeswarm", 'effect(calls, "ice")'])
def test_no_text_overlaps_even_with_long_names_or_without_colour(steps):
    chart = asked("odds", steps).charts[0]
    assert faults(chart) == []
    wordy = chart.data.assign(**{chart.x: chart.data[chart.x].astype(str) + LONG})
    assert faults(replace(chart, data=chart.data if chart.kind == "line" else wordy, greyscale=True)) == []
