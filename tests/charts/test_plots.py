import io

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from engine.charts.render import render
from engine.core.errors import UserError
from engine.core.wording import number
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene
from tests.samples import answer, customers, customers_frame, said

FRAME = customers_frame()


def plan(daw):
    return make_plan(parse(daw), Scene(customers().schema), frozenset())


def chart(daw, table=None):
    return answer(daw, table).charts[0]


@pytest.mark.parametrize(
    ("daw", "kind", "columns", "aggregate"),
    [
        ("groupBy(region) mean(age)", "bar", "region age", "mean"),
        ("groupBy(region) barPlot", "bar", "region", "count"),
        ("groupBy(support_calls) sum(spend)", "bar", "support_calls spend", "sum"),
        ("groupBy(age) mean(spend)", "line", "age spend", "mean"),
        ("groupBy(plan, year(signed_up)) count", "line", "plan signed_up", "count"),
        ("groupBy(month(signed_up)) count top(3)", "bar", "signed_up", "count"),
        ("groupBy(year(signed_up)) count barPlot(facet: plan)", "bar", "signed_up plan", "count"),
        ("filter(age > 40) groupBy(plan) sum(spend) piePlot", "pie", "plan spend", "sum"),
        ("groupBy(plan, region) heatmap", "heatmap", "plan region", "count"),
        ("groupBy(plan) piePlot barPlot", "pie", "plan", "count"),
        ("histogram(age, colour: plan)", "histogram", "age plan", "count"),
        ("boxPlot(spend, by: plan, facet: churned)", "box", "spend plan churned", None),
        ("scatterplot(age, income, colour: spend)", "scatter", "age income spend", None),
        ("pairPlot(age, income, colour: plan)", "pairs", "age income plan", None),
    ],
)
def test_the_plan_names_the_chart_that_is_drawn(daw, kind, columns, aggregate):
    planned = plan(daw).chart
    assert (planned.kind, planned.columns, planned.aggregate) == (kind, tuple(columns.split()), aggregate)
    assert chart(daw).kind == kind


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("scatterplot", "needs two columns"),
        ("scatterplot(age)", "needs two columns"),
        ("scatterplot(plan, region)", "heatmap"),
        ("scatterplot(customer_id, age)", "identifier"),
        ("histogram(plan)", "numbers or dates"),
        ("histogram(churned)", "yes or no"),
        ("pairPlot(age, age)", "two different columns"),
        ("groupBy(plan) mean(age) piePlot", "does not add up"),
        ("groupBy(plan) heatmap", "two groupings"),
        ("count linePlot", "run along"),
        ("groupBy(plan) mode(region) barPlot", "only draw numbers"),
        ("groupBy(plan, region, churned) barPlot(facet: age)", "up to 3"),
    ],
)
def test_what_cannot_be_drawn_is_refused_before_it_runs(daw, reason):
    with pytest.raises(UserError, match=reason):
        plan(daw)


def test_bars_are_the_figures_from_the_largest_down():
    drawn, means = chart("groupBy(region) mean(income)"), FRAME.groupby("region").income.mean()
    assert drawn.data.set_index(drawn.x)[drawn.y].to_dict() == pytest.approx(means.to_dict())
    assert list(drawn.data[drawn.x].cat.categories) == list(means.sort_values(ascending=False).index)
    assert drawn.title.startswith(f"{means.idxmax()} has the highest average income ({number(means.max())})")


def test_keys_go_on_the_axis_then_to_colour_then_to_facets():
    drawn = chart("groupBy(region, plan, churned) count")
    assert (drawn.x, drawn.colour, drawn.facet) == ("region", "plan", "churned")
    drawn = chart("groupBy(region, plan) count barPlot(facet: region)")
    assert (drawn.x, drawn.colour, drawn.facet) == ("plan", None, "region")


def test_a_facet_splits_only_the_groups_that_a_ranking_kept():
    drawn = chart("groupBy(region) sum(spend) top(2) barPlot(facet: plan)")
    leaders = FRAME.groupby("region").spend.sum().nlargest(2).index
    expected = FRAME[FRAME.region.isin(leaders)].groupby(["region", "plan"]).spend.sum()
    assert drawn.data.set_index(["region", "plan"])[drawn.y].to_dict() == pytest.approx(expected.to_dict())
    assert list(drawn.data.region.cat.categories) == list(leaders)


def test_the_one_lowest_group_is_shown_among_its_runners_up():
    drawn = chart("groupBy(region) sum(spend) bottom(1)")
    assert list(drawn.data.region.cat.categories) == list(FRAME.groupby("region").spend.sum().sort_values().index)


def test_figures_share_a_chart_only_on_a_common_scale():
    together, apart = answer("groupBy(plan) mean(age) median(age) sum(income)").charts
    assert set(together.data[together.colour]) == {"average age", "median age"}
    assert apart.y == "total income"
    assert chart("min(age) max(age) barPlot").data.value.tolist() == [FRAME.age.min(), FRAME.age.max()]


def test_averages_are_not_stacked():
    found = answer("groupBy(region, plan) mean(age) barPlot(stacked: true)")
    assert not found.charts[0].stacked and "didn't stack" in said(found)


def test_stacks_are_titled_by_their_totals():
    drawn, counts = chart("groupBy(region, plan) count barPlot(stacked: true)"), FRAME.region.value_counts()
    assert drawn.stacked and drawn.title.startswith(f"{counts.idxmax()} has the most customers ({counts.max()})")


def test_a_pie_of_negative_totals_becomes_bars():
    found = answer("groupBy(plan) sum(spend - 50) piePlot")
    assert found.charts[0].kind == "bar" and "I drew bars" in said(found)


def test_a_heatmap_of_counts_shows_zero_for_a_combination_with_no_rows():
    drawn = chart('filter(not (plan = "Plus" and region = "East")) groupBy(plan, region) heatmap')
    assert drawn.data.set_index(["plan", "region"])[drawn.value]["Plus", "East"] == 0


@pytest.mark.parametrize(
    "daw", ["groupBy(plan) mode(region)", "groupBy(plan) min(signed_up)", "groupBy(customer_id) std(age)"]
)
def test_a_figure_that_cannot_be_drawn_is_still_answered(daw):
    found = answer(daw)
    assert found.headline and not found.charts


def test_a_histogram_states_its_quartiles_its_scope_and_the_rows_left_out():
    rows = FRAME[FRAME.age > 40]
    found = answer("filter(age > 40) histogram(income)")
    for part in (*map(number, np.nanpercentile(rows.income, [25, 50, 75])), "where age is over 40"):
        assert part in found.headline and part in found.charts[0].title
    assert f"Used {rows.income.count()} of {len(rows)} rows" in said(found)


def test_a_histogram_squeezed_by_a_few_large_values_offers_a_log_scale():
    table = pd.DataFrame({"size": np.random.default_rng(0).lognormal(0, 3, 200)})
    (offer,) = answer("histogram(size)", table).suggestions
    assert chart(offer.daw, table).x_axis.log
    assert not answer("histogram(age)").suggestions


def test_a_box_plot_names_only_groups_that_it_shows():
    shops = [f"shop {number}" for number in range(30)] * 9 + ["rare"]
    drawn = chart(
        "boxPlot(pay, by: shop)", pd.DataFrame({"shop": pd.Categorical(shops), "pay": [*range(1, 10)] * 30 + [999.5]})
    )
    assert "rare" not in drawn.title and "24 commonest of the 31" in drawn.subtitle


def test_a_scatter_states_direction_strength_and_rows():
    rows = FRAME.dropna()
    r = scipy.stats.pearsonr(rows.age, rows.income).statistic
    expected = f"income tends to rise as age rises: a strong link (r = {r:.2f}, from {len(rows)} rows)."
    assert answer("scatterplot(age, income)").headline == expected
    assert "tends to fall" in chart("scatterplot(age, 0 - income)").title


def test_a_scatter_claims_no_trend_from_noise_or_from_one_far_out_row():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(80, 2)), columns=["a", "b"])
    assert "no clear" in chart("scatterplot(a, b)", noise).title
    noise.loc[0] = 90
    assert "far-out rows" in chart("scatterplot(a, b)", noise).title


def test_a_trend_that_reverses_within_groups_is_told():
    random, step = np.random.default_rng(0), np.repeat([0, 1, 2], 50)
    inner = random.normal(size=150)
    table = pd.DataFrame({"a": 5 * step + inner, "b": 5 * step - inner + random.normal(0, 0.3, 150)})
    table["kind"] = np.array(["red", "green", "blue"])[step]
    assert "Careful: within each kind group, b tends to fall as a rises." in answer("scatterplot(a, b)", table).notes
    assert chart("scatterplot(a, b, colour: kind)", table).title.startswith("Within each kind group, b tends to fall")


def test_a_colour_with_many_numbers_becomes_bands():
    drawn = chart("scatterplot(age, spend, colour: age)")
    assert drawn.colour == "age band" and drawn.data.age.tolist() == FRAME.age.tolist()


def test_a_figure_keeps_the_headline():
    assert answer("mean(age) histogram(age)").headline == answer("mean(age)").headline


def test_a_map_is_coloured_by_cluster_and_shaped_by_the_label():
    drawn = chart("label(churned) kmeans(k: 3)")
    assert (drawn.colour, drawn.shape) == ("cluster", "churned")
    drawn = chart("label(churned) pca2")
    assert (drawn.colour, drawn.shape) == ("churned", None)


DEGENERATE = {
    "no rows": "filter(age > 200) ",
    "one row": 'filter(customer_id = "C000001") ',
    "all missing": "filter(missing(income)) ",
    "constant": "filter(age = 40) ",
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", DEGENERATE)
@pytest.mark.parametrize(
    "daw",
    [
        "histogram(income, colour: age)",
        "boxPlot(age, by: signed_up, colour: income)",
        "scatterplot(age, income, trend: true)",
        "pairPlot(age, income, colour: plan)",
        "groupBy(day(signed_up)) mean(income) linePlot(facet: age)",
        "groupBy(plan) sum(income) piePlot",
        "groupBy(plan, age) std(income) heatmap",
    ],
)
def test_few_or_no_rows_give_a_chart_or_a_plain_reason(daw, rows):
    try:
        found = answer(DEGENERATE[rows] + daw)
    except UserError as error:
        assert "Try" in str(error)
        return
    assert "nan" not in said(found).lower() and "n/a" not in said(found)
    assert found.charts or "no numbers to draw" in said(found)
    for each in found.charts:
        render(each, io.BytesIO())
