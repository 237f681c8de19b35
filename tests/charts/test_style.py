import pytest

from engine.core.chart import Axis
from engine.core.errors import UserError
from tests.charts.test_plots import chart, plan
from tests.charts.test_render import first_plot, texts
from tests.samples import answer


def test_a_style_reaches_the_drawing():
    drawn = chart('scatterplot(age, income) style(title: "Pay", xLabel: "Age", xUnit: "years", yUnit: "€", xMax: 50)')
    assert {"Pay", "Age (years)", "€40k"} <= set(texts(drawn))
    assert first_plot(drawn).get_xlim()[1] == 50


def test_later_styles_add_to_earlier_ones():
    first = 'style(title: "A", xMin: 20, xLog: true, greyscale: true)'
    drawn = chart(f'histogram(age) {first} style(xMax: 60, xLog: false, colours: ["dark red", "#00F"], format: "pdf")')
    assert (drawn.title, drawn.x_axis, drawn.format) == ("A", Axis(low=20, high=60), "pdf")
    assert (drawn.colours, drawn.greyscale) == (("#8b0000", "#0000ff"), False)


def test_the_title_goes_to_the_main_chart_and_the_look_to_all():
    main, other = answer('groupBy(plan) count mean(income) style(title: "A", greyscale: true)').charts
    assert main.title == "A" != other.title
    assert main.greyscale and other.greyscale


def test_it_styles_a_chart_that_another_operation_made():
    assert chart('describe(age) style(format: "svg")').format == "svg"


def test_a_scale_asked_of_the_groups_goes_to_the_numbers():
    assert chart("groupBy(plan) count style(xLog: true)").y_axis.log


@pytest.mark.parametrize("limit", ["80", "0.8"])
def test_a_share_takes_its_limit_as_a_percentage_or_a_fraction(limit):
    assert chart(f"groupBy(plan) share(churned) style(yMax: {limit})").y_axis.high == 0.8


def test_a_year_as_a_limit_takes_in_that_whole_year():
    labels = first_plot(chart("groupBy(quarter(signed_up)) barPlot style(xMin: 2023, xMax: 2023)")).get_xticklabels()
    assert [each.get_text() for each in labels] == ["2023Q1", "2023Q2", "2023Q3", "2023Q4"]


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ('count style(title: "A")', "no chart"),
        ('histogram(age) style(colours: "gren")', 'Did you mean "green"'),
        ('histogram(age) style(colours: "white")', "would not show"),
        ("histogram(age) style(xMin: 50) style(xMax: 40)", "from 50 to 40"),
        ("histogram(age) style(xMin: 0) style(xLog: true)", "above zero"),
        ('histogram(age) style(xMin: "soon")', "can't be a limit"),
        ('histogram(age) style(format: "gif")', "png"),
    ],
)
def test_refused_before_anything_runs(daw, reason):
    with pytest.raises(UserError, match=reason):
        plan(daw)


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ('groupBy(plan) mode(region) style(title: "A")', "no chart"),
        ("histogram(age) style(xMin: 200)", "from 18 to 79"),
        ('histogram(age) style(xMin: "2024-01")', "shows numbers"),
        ("histogram(age) style(yMin: 5)", "start at zero"),
        ("histogram(0 - age) style(xLog: true)", "values above zero"),
        ("histogram(signed_up) style(xLog: true)", "Dates can't"),
        ("groupBy(plan) piePlot style(yLog: true)", "A pie has no"),
    ],
)
def test_refused_by_what_the_chart_holds(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw)
