"""Pictures in rows, each under its caption."""

from engine.charts import text
from engine.charts.page import ROOM, Page
from engine.charts.theme import BODY, MARGIN, SMALL
from engine.core.chart import Chart
from engine.core.pixels import decoded

GAP, TALLEST = 8, 330


def draw(page: Page, chart: Chart) -> None:
    across = chart.bins or 2
    width, size = (ROOM - GAP * (across - 1)) / across, BODY if across < 3 else SMALL
    shown = [
        (text.wrap(str(caption), width, size, lines=2), decoded(each))
        for caption, each in zip(chart.data[chart.x], chart.data[chart.value], strict=True)
    ]
    for start in range(0, len(shown), across):
        row = shown[start : start + across]
        above = max(text.height(caption, size) for caption, _ in row) + 2
        scales = [min(width / pixels.shape[1], min(TALLEST, 1.35 * width) / pixels.shape[0]) for _, pixels in row]
        for place, ((caption, pixels), scale) in enumerate(zip(row, scales, strict=True)):
            left = MARGIN + place * (width + GAP)
            page.write(left, page.top + above - 2, caption, size, va="bottom")
            axes = page.axes(left, page.top + above, scale * pixels.shape[1], scale * pixels.shape[0])
            axes.imshow(pixels.astype("uint8"), extent=(0, 1, 0, 1), aspect="auto")
            axes.set_axis_off()
        page.top += above + max(scale * len(pixels) for (_, pixels), scale in zip(row, scales, strict=True)) + GAP
