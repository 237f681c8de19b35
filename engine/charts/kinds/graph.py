"""Steps from the top down, with what each takes on its left and what it gives on its right.

The data has a row for each box: its words in `x`, its step's number in `y`, "input", "step" or "output" in `value`, and
in `colour` whether it is "changed", "affected" or the "same".
"""

from engine.charts import text
from engine.charts.page import Page
from engine.charts.theme import FAINT, MARGIN, MUTED, SMALL, Look
from engine.core.chart import Chart

COLUMNS = {"input": (MARGIN, 132), "step": (MARGIN + 152, 200), "output": (MARGIN + 372, 132)}
STATES = {"changed": Look("#f4a582"), "affected": Look("#b3d9f2"), "same": Look("#f0f0f0")}
PADDING, GAP = 5, 16


def draw(page: Page, chart: Chart) -> None:
    states = set(chart.data[chart.colour])
    page.legend(None, [(name, look, "fill") for name, look in STATES.items() if name in states and states != {"same"}])
    (left, width), above = COLUMNS["step"], None
    for _, boxes in chart.data.groupby(chart.y):
        tops = dict.fromkeys(COLUMNS, page.top + 4)
        level = page.top + 4 + PADDING + SMALL * 0.6
        if above is not None:
            page.arrow((left + width / 2, above), (left + width / 2, page.top + 4), MUTED)
        for words, role, state in zip(boxes[chart.x], boxes[chart.value], boxes[chart.colour], strict=True):
            start, room = COLUMNS[role]
            wrapped = text.wrap(words, room - 2 * PADDING, SMALL, lines=5)
            top, height = tops[role], text.height(wrapped, SMALL) + 2 * PADDING - 2
            page.box(start, top, room, height, rounded=role != "step", facecolor=STATES[state].colour, edgecolor=FAINT)
            page.write(start + PADDING, top + PADDING, wrapped, SMALL)
            own = top + PADDING + SMALL * 0.6
            if role == "step":
                above = top + height
            else:
                page.arrow(
                    *(
                        ((start + room, own), (left, level))
                        if role == "input"
                        else ((left + width, level), (start, own))
                    ),
                    MUTED,
                )
            tops[role] = top + height + 4
        page.top = max(tops.values()) + GAP - 8
