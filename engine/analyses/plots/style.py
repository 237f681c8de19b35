"""Changes how the charts that came before look."""

from dataclasses import dataclass, field, replace
from typing import Any

from engine.analyses.plots.limits import Limit, changed, check_range, rescaled
from engine.core.chart import ImageFormat
from engine.core.errors import UserError, unknown
from engine.daw.registry import operation
from engine.daw.work import ChartPlan, Scene, Work
from engine.query.result import FigurePlan

NO_CHART = "There is no chart to change here. Ask for a chart first, such as a bar chart of a count by group."
PALEST = 0.93
MOST_BARS_COLOURED = 8


@dataclass(frozen=True)
class _Styled:
    """The arguments of the style steps so far, later over earlier."""

    given: dict[str, Any] = field(default_factory=dict)


def _colour(name: str) -> str:
    """A colour's name or code, as a code."""
    from matplotlib.colors import CSS4_COLORS, XKCD_COLORS, is_color_like, to_hex, to_rgb

    words = name.strip().lower()
    code = CSS4_COLORS.get(words.replace(" ", "")) or XKCD_COLORS.get(f"xkcd:{words}")
    if code is None and not (words.startswith("#") and is_color_like(words)):
        raise unknown("a colour", name, ["blue", "red", "green", "orange", "purple", "grey", "black", *CSS4_COLORS])
    if min(to_rgb(code or words)) > PALEST:
        raise UserError(f'"{name}" would not show on a white page. Choose a darker colour.')
    return to_hex(code or words)


def _check(scene: Scene, **arguments: Any) -> Scene:
    """Enrichment has yet to add some charts, and not every step plans its own, so the run has the last word."""
    figures = scene.find(FigurePlan)
    if figures and not figures.keys and not scene.find(ChartPlan):
        raise UserError(NO_CHART)
    given = (scene.find(_Styled) or _Styled()).given | {key: v for key, v in arguments.items() if v is not None}
    for name in given.get("colours", ()):
        _colour(name)
    for axis in "xy":
        low, high, log = (given.get(f"{axis}_{part}") for part in ("min", "max", "log"))
        # Equal limits may be one whole year, which only the chart can tell.
        check_range(low, None if high == low else high, log, dated=isinstance(low, str) or isinstance(high, str))
    return scene.put(_Styled(given))


@operation(
    parent="finish",
    description="change how the chart looks",
    explanation="Sets the main chart's title and its axes' labels, units, limits and log scales, and every chart's "
    "colours and file format. Bars whose axis leaves out zero become dots, since their lengths would mislead.",
    illustration="Give the chart your own title, and get it in greyscale as a PDF to print.",
    example='histogram(income) style(title: "What our customers earn", xUnit: "$", colours: ["teal"], format: "svg")',
    check=_check,
)
def style(
    work: Work,
    *,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    x_unit: str | None = None,
    y_unit: str | None = None,
    colours: tuple[str, ...] | None = None,
    greyscale: bool | None = None,
    x_min: Limit | None = None,
    x_max: Limit | None = None,
    y_min: Limit | None = None,
    y_max: Limit | None = None,
    x_log: bool | None = None,
    y_log: bool | None = None,
    format: ImageFormat | None = None,
) -> Work:
    if not work.answer.charts:
        raise UserError(NO_CHART)
    codes = None if colours is None else tuple(map(_colour, colours))
    grey = False if colours and greyscale is None else greyscale
    main, *others = (changed(each, colours=codes, greyscale=grey, format=format) for each in work.answer.charts)
    x_axis, y_axis = changed(main.x_axis, label=x_label, unit=x_unit), changed(main.y_axis, label=y_label, unit=y_unit)
    main = changed(main, title=title, x_axis=x_axis, y_axis=y_axis)
    main = rescaled(main, "x", low=x_min, high=x_max, log=x_log)
    main = rescaled(main, "y", low=y_min, high=y_max, log=y_log)
    plain = main.kind in ("bar", "box") and main.x and not main.colour
    if plain and 1 < main.data[main.x].nunique() <= min(len(main.colours), MOST_BARS_COLOURED):
        main = replace(main, colour=main.x)
    return work.tell(charts=(main, *others))
