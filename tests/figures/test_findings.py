"""What the answers say: denominators, rows left out, ties, warnings and refusals."""

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.table import Table
from engine.files.kinds import table_of
from engine.query.result import Figures
from engine.runtime.jobs.publish import publish
from tests.samples import answer, attempt, customers_frame, said

STAFF = pd.DataFrame(
    {
        "staff_id": range(101, 109),
        "team": ["red", "red", "red", "blue", "blue", "green", "green", None],
        "pay": [10, 20, None, 40, 60, 50, 50, 70],
        "left": ["yes", "no", "no", "yes", "yes", "no", None, "no"],
    }
)


def dated(*days):
    return pd.DataFrame({"when": pd.to_datetime(list(days)), "amount": 5.5})


def test_a_share_gives_its_denominator_and_the_rows_left_out():
    found = answer('filter(staff_id > 101) share(left = "yes")', STAFF)
    assert found.headline == "left is yes for 33.3% of the rows where staff_id is over 101 (2 of 6)."
    assert found.remarks == ("Left out 1 row with no value for left.",)


def test_groups_name_the_highest_and_lowest_with_ties_and_a_warning():
    found = answer("groupBy(team) mean(pay)", STAFF)
    assert found.headline == (
        "blue and green have the highest average pay (tied at 50) and red the lowest (15), against 42.86 overall."
    )
    assert "blue has only 2 rows" in said(found)
    assert found.remarks == ("Left out 1 row with no team to group by.", "Left out 1 row with no value for pay.")
    assert found.listings[0].frame.to_numpy().tolist() == [["blue", 50, 2], ["green", 50, 2], ["red", 15, 2]]


def test_large_groups_get_no_warning():
    assert "Take care" not in said(answer("groupBy(plan) mean(age)"))


def test_a_tie_for_first_place_names_both():
    found = answer("groupBy(team) mean(pay) top(1)", STAFF)
    assert found.value == ["blue", "green"]
    assert "tied at 50" in found.headline


def test_a_tie_at_the_cut_is_named():
    assert "Left off, but tied with blue: green." in answer("groupBy(team) count top(2)", STAFF).notes


def test_a_ranking_hands_the_chart_its_groups_in_rank_order():
    figures = attempt("groupBy(bins(age, [30, 60])) mean(income) top(2)").work.get(Figures)
    assert not isinstance(figures.frame["age band"].dtype, pd.CategoricalDtype)
    assert figures.group_names() == ["60 and over", "30 to 59"]


def test_a_close_lead_is_called_possible_chance_and_a_clear_one_is_not():
    assert "small enough to be chance" in said(answer("groupBy(region) share(churned) top(1)"))
    assert "chance" not in said(answer("groupBy(plan) share(churned) top(1)"))


def test_later_figures_replace_what_earlier_ones_said():
    found = answer("groupBy(team) count mean(pay) top(1)", STAFF)
    assert len(found.listings) == 1
    assert "fewest" not in said(found)


def test_no_rows_is_a_count_of_zero_but_no_average():
    assert answer("filter(pay > 99) count", STAFF).value == 0
    for figure in ("mean(pay)", "sum(pay)", "share(left)", "mode(team)", "values(team)", "std(pay)"):
        found = answer(f"filter(pay > 99) {figure}", STAFF)
        assert found.value is None
        assert "no such rows" in found.headline


def test_a_group_with_no_values_has_no_total():
    frame = pd.DataFrame({"team": ["a", "b", "b"], "pay": [None, 2, 3]})
    assert answer("groupBy(team) sum(pay)", frame).value == {"b": 5}


def test_units_are_kept_and_shares_differ_in_points():
    table = table_of(STAFF)
    assert "$42.86" in answer("mean(pay)", Table(table.frame, table.kinds, {"pay": "$"})).headline
    assert "100 percentage points" in answer('groupBy(team) share(left) difference("blue", "green")', STAFF).headline


def test_empty_periods_count_as_zero_but_have_no_average():
    frame = dated("2024-01-05", "2024-01-20", "2024-04-02", None)
    counts = {"2024-01": 2, "2024-02": 0, "2024-03": 0, "2024-04": 1}
    assert list(answer("groupBy(month(when)) count", frame).value.items()) == list(counts.items())
    assert answer("groupBy(month(when)) mean(amount)", frame).value == {"2024-01": 5.5, "2024-04": 5.5}


def test_empty_periods_are_filled_for_each_group_of_another_key():
    frame = dated("2020-03-01", "2022-03-01").assign(team=["a", "b"])
    found = answer("groupBy(team, year(when)) count", frame).value
    assert found == {"a": {"2020": 1, "2021": 0, "2022": 0}, "b": {"2020": 0, "2021": 0, "2022": 1}}


def test_a_period_that_the_filter_rules_out_is_not_an_empty_one():
    frame = dated("2020-03-01", "2021-03-01", "2022-03-01", "2022-04-01", "2022-05-01")
    done = attempt("filter(year(when) in [2020, 2022]) groupBy(year(when)) count change", frame)
    assert done.work.answer.value == 2
    assert 'change(a: "2022", b: "2020")' in str(done.sentence)
    assert answer(str(done.sentence), frame).value == 2


def test_a_cut_short_period_is_flagged_but_monthly_dates_are_whole_months():
    frame = dated(*pd.date_range("2022-01-01", "2024-04-01", freq="MS"))
    assert answer("groupBy(year(when)) sum(amount)", frame).notes[0].endswith("its rows end on 2024-04-01.")
    assert "incomplete" not in said(answer("groupBy(month(when)) sum(amount)", frame))


def test_dates_have_extremes_and_a_spread_in_days():
    found = answer("min(when) max(when) spread(when)", dated("2024-02-01", "2024-03-01", None))
    assert list(found.value.values()) == ["2024-02-01", "2024-03-01", 29]


def test_a_ratio_to_zero_has_no_value():
    found = answer('groupBy(team) share(left) ratio("blue", "green")', STAFF)
    assert found.value is None
    assert "which is zero" in found.headline


def test_sorted_rows_keep_their_numbers_and_skip_gaps():
    found = answer("sortBy(pay) showRows(staff_id, limit: 8)", STAFF)
    assert found.value == [101, 102, 104, 106, 107, 105, 108]
    assert found.listings[0].frame["row"].tolist() == [1, 2, 4, 6, 7, 5, 8]
    assert answer("sortBy(pay, descending: true) showRows(staff_id, limit: 1)", STAFF).value == 108
    assert "tied with row 6: row 7" in said(answer("sortBy(pay) showRows(limit: 4)", STAFF))
    assert answer("row(4) showRows(pay)", STAFF).value == 40


def test_part_of_a_list_is_never_given_as_the_value():
    assert answer("filter(age > 30) showRows(customer_id, limit: 5)").value is None


def test_a_list_that_is_cut_off_in_chat_comes_with_the_whole_file(tmp_path):
    report = publish(answer("filter(age > 30) showRows(customer_id)"), tmp_path)
    expected = customers_frame().query("age > 30").customer_id.tolist()
    assert len(report.grids[0].rows) < len(expected)
    assert pd.read_csv(report.files[0].path).customer_id.tolist() == report.value == expected


@pytest.mark.parametrize(
    "daw",
    ["filter(age > 30) percentile(income, 90)", "groupBy(plan) mean(age)", "max(age)"],
)
def test_the_follow_up_runs(daw):
    assert answer(answer(daw).suggestions[0].daw).headline


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("sum(staff_id)", "identifies rows"),
        ("filter(pay > 20) shareOfTotal(pay)", "needs groupBy"),
        ("mean(team)", "column of numbers"),
        ("percentile(pay, 101)", "less than or equal to 100"),
        ("mean(pay) top(1)", "need groupBy"),
        ("groupBy(team) count top(2) mean(pay)", "summed up"),
        ("mean(pay) groupBy(team)", "summed up"),
        ("groupBy(team) count sortBy(pay)", "summed up"),
        ("groupBy(team, team) count", "twice"),
        ("groupBy(team) count difference", "team has 3"),
        ('groupBy(team) count difference("red", "blu")', 'Did you mean "blue"'),
        ("mean(pay) difference", "needs two figures"),
        ("mean(pay) filter(pay > 10)", "before the figure"),
        ("filter(pay > 99) groupBy(team) count", "no rows where pay is over 99"),
        ("row(9) showRows", "no row 9"),
        ("row(1) mean(pay)", "use filter"),
    ],
)
def test_refusals_give_the_reason(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, STAFF)


def yearly(last_month=7, years=range(2000, 2018)):
    """A row a month, with sales that grow by the year, and a last year that stops early."""
    months = [(year, month) for year in years for month in range(1, 13) if (year, month) <= (years[-1], last_month)]
    frame = pd.DataFrame(months, columns=["year", "month"])
    return frame.assign(sales=frame.year - 1900.5, day=pd.to_datetime(frame.assign(day=1)))


@pytest.mark.parametrize("key", ["year", "year(day)"])
def test_an_incomplete_year_is_not_called_the_lowest(key):
    found = answer(f"groupBy({key}) sum(sales)", yearly())
    assert "2000 the lowest (1,194), leaving aside 2017, which looks incomplete" in said(found)
    assert found.notes[0].startswith("The last year looks incomplete")
    assert found.charts[0].title.startswith("The total sales is up 11.8%")
    assert found.value["2017"] == 7 * 116.5
    assert answer(f"groupBy({key}) sum(sales) bottom(1)", yearly()).value == "2000"


def test_a_year_is_judged_against_those_that_the_filter_left_out():
    found = answer("filter(year >= 2016) groupBy(year) count", yearly())
    assert "fewest" not in found.headline
    assert "2017 has 7 rows, where a full year has 12" in said(found)


def test_full_years_uneven_years_and_averages_are_not_called_incomplete():
    uneven = pd.DataFrame({"year": [2001] * 10 + [2002] * 30 + [2003] * 60 + [2004] * 5})
    assert "incomplete" not in said(answer("groupBy(year) count", uneven))
    assert "incomplete" not in said(answer("groupBy(year) sum(sales)", yearly(12)))
    assert "incomplete" not in said(answer("groupBy(year) mean(sales)", yearly()))
    assert "incomplete" not in said(answer("filter(month < 7) groupBy(year) sum(sales)", yearly()))


def test_a_long_table_by_period_shows_the_latest_and_sends_all(tmp_path):
    report = publish(answer("groupBy(year) sum(sales)", yearly()), tmp_path)
    assert [row[0] for row in report.grids[0].rows] == [str(year) for year in range(2008, 2018)]
    assert len(pd.read_csv(report.files[-1].path)) == 18
    crossed = answer("groupBy(month > 3, year) count", yearly(years=range(2000, 2010)))
    assert publish(crossed, tmp_path).grids[0].header[-1] == "year 2009"


def test_one_group_gets_no_chart():
    assert not answer("filter(year = 2015) groupBy(year) sum(sales)", yearly()).charts


@pytest.mark.parametrize(
    ("step", "title"),
    [
        ("top(2)", "The top 2: blue has the highest total pay (100)"),
        ("bottom(2)", "The bottom 2: red has the lowest total pay (30)"),
    ],
)
def test_a_ranking_is_titled_by_the_end_asked_for(step, title):
    frame = pd.DataFrame({"team": ["red", "blue", "green"] * 2, "pay": [10, 40, 25, 20, 60, 25]})
    assert answer(f"groupBy(team) sum(pay) {step}", frame).charts[0].title == title


@pytest.mark.parametrize("columns", ["", "c0, "])
def test_the_columns_sorted_and_filtered_by_are_shown(columns, tmp_path):
    wide = pd.DataFrame({f"c{at}": [at + 0.5, 20.5, 30.5] for at in range(12)})
    found = answer(f"filter(c10 > 11) sortBy(c11) showRows({columns}limit: 2)", wide)
    assert {"row", "c0", "c10", "c11"} <= set(publish(found, tmp_path).grids[0].header)


def test_a_filter_that_keeps_none_or_all_gives_the_range():
    for condition in ("pay > 80", "pay < 80"):
        assert "pay runs from 10 to 70" in said(answer(f"filter({condition}) count", STAFF))
    assert "runs from" not in said(answer("filter(pay > 30) count", STAFF))
    assert "day runs from 2000-01-01 to 2017-07-01" in said(answer('filter(day > "2020") count', yearly()))
    with pytest.raises(UserError, match="year runs from 2000 to 2017"):
        answer("filter(year = 1999) groupBy(month) count", yearly())
