"""Steps after figures: windows by the calendar, conditions on an entity, and a result as the next step's table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene
from engine.files.kinds import table_of
from engine.runtime.jobs.publish import publish
from tests.samples import answer, attempt, customers, customers_frame, said

SALES = pd.DataFrame(
    [
        ("2025-01-01", "north", "tea", 10.0),
        ("2025-01-31", "north", "jam", 30.0),
        ("2025-02-10", "south", "tea", 20.0),
        ("2025-04-15", "north", "tea", 50.0),
        ("2025-05-31", "south", "jam", 20.0),
        ("2025-05-31", "north", "jam", 5.0),
    ],
    columns=["day", "region", "item", "amount"],
).astype({"day": "datetime64[us]"})
EVENTS = pd.DataFrame(
    [
        (user, pd.Timestamp("2026-01-01") + pd.Timedelta(hours=hours), event)
        for user, events in {
            "ann": [(0, "signup"), (6, "pay"), (54, "pay")],
            "bob": [(1, "signup"), (2, "login")],
            "cy": [(3, "pay"), (9, "signup")],
        }.items()
        for hours, event in events
    ],
    columns=["user", "at", "event"],
).iloc[::-1]


def rows(daw, frame=SALES):
    return [[None if pd.isna(cell) else cell for cell in row] for row in answer(daw, frame).table.to_numpy().tolist()]


def test_the_month_before_is_the_calendars_even_when_it_has_no_rows():
    monthly = "groupBy(month(day)) sum(amount)"
    assert answer(f"{monthly} growth", SALES).value == {"2025-02": -0.5, "2025-03": -1, "2025-05": -0.5}
    assert answer(f"{monthly} growth(absolute: true)", SALES).value["2025-04"] == 50
    assert list(answer(f"{monthly} runningTotal", SALES).value.values()) == [40, 60, 60, 110, 135]
    assert answer(f"{monthly} movingAverage(2)", SALES).value == {
        "2025-02": 30,
        "2025-03": 10,
        "2025-04": 25,
        "2025-05": 37.5,
    }


def test_an_average_has_no_value_in_an_empty_month_and_so_no_growth_after_it():
    assert answer("groupBy(month(day)) mean(amount) growth", SALES).value == {"2025-02": 0, "2025-05": -0.75}


def test_a_period_that_a_filter_took_away_is_not_an_empty_one():
    daw = 'filter(day != "2025-02") groupBy(month(day)) sum(amount) growth(absolute: true)'
    assert answer(daw, SALES).value == {"2025-04": 50, "2025-05": -25}


@pytest.mark.parametrize("dates", ["MS", "ME", "QS", "W-MON", "B"])
def test_plain_dates_follow_their_own_spacing(dates):
    days = pd.date_range("2024-01-01", periods=12, freq=dates)
    frame = pd.DataFrame({"day": days, "sold": np.arange(12) + 1.5}).drop(index=7)
    grown = answer("groupBy(day) mean(sold) growth(absolute: true)", frame).value
    assert grown == {str(day.date()): 1 for day in days.delete([0, 7, 8])}


def test_growth_on_the_year_before_is_apart_for_each_group():
    frame = customers_frame()
    totals = frame.groupby(["plan", frame.signed_up.dt.to_period("Q")]).spend.sum()
    found = answer('groupBy(plan, quarter(signed_up)) sum(spend) growth(since: "year") filter(signed_up = "2024Q2")')
    expected = {plan: totals[plan, "2024Q2"] / totals[plan, "2023Q2"] - 1 for plan in frame.plan.unique()}
    assert {plan: each["2024Q2"] for plan, each in found.value.items()} == pytest.approx(expected)


def test_a_loss_that_shrinks_is_a_rise():
    frame = pd.DataFrame({"year": [2024, 2025], "profit": [-200.0, -50.0]})
    assert answer("groupBy(year) sum(profit) change(2025, 2024)", frame).value == 0.75


def test_a_group_with_no_rows_in_one_period_still_has_a_difference():
    daw = 'groupBy(region, month(day)) sum(amount) difference("2025-02", "2025-01")'
    assert answer(daw, SALES).value == {"north": -40, "south": 20}


def test_the_best_in_each_group_keeps_ties():
    found = answer("groupBy(region, item) sum(amount) top(1, within: region)", SALES)
    assert found.value == {"north": "tea", "south": ["jam", "tea"]}
    assert "tie for south" in said(found)


def test_a_ranking_can_go_by_any_figure_and_follow_another():
    assert answer("groupBy(item) sum(amount) max(day) top(1, by: day)", SALES).value == "jam"
    assert answer("groupBy(month(day)) sum(amount) top(3) bottom(1)", SALES).value == "2025-05"
    assert rows("groupBy(region, item) sum(amount) rank(within: region)")[:2] == [
        ["north", "jam", 35, 2],
        ["north", "tea", 60, 1],
    ]


def test_shares_within_a_group_add_up_to_one():
    found = answer("groupBy(region, item) shareOfTotal(amount, within: region)", SALES).value
    assert found == {
        "north": {"jam": pytest.approx(35 / 95), "tea": pytest.approx(60 / 95)},
        "south": {"jam": 0.5, "tea": 0.5},
    }


def test_a_year_can_be_named_by_its_date_column():
    assert answer("groupBy(year(day), item) sum(amount) top(1, within: day)", SALES).value == {"2025": "tea"}
    shares = answer("groupBy(year(day), item) shareOfTotal(within: day)", SALES).value
    assert shares == {"2025": {"jam": 0.5, "tea": 0.5}}


def test_a_filter_after_a_figure_is_applied_to_it():
    assert answer("groupBy(region) mean(amount) filter(amount > 21)", SALES).value == {"north": 23.75}
    assert answer("groupBy(region) sum(amount) filter(sum(amount) < 50)", SALES).value == {"south": 40}
    assert answer("groupBy(item) mean(amount) filter(amount > mean(amount))", SALES).value == {
        "tea": pytest.approx(80 / 3)
    }
    nobody = answer("groupBy(region) count filter(count > 9)", SALES)
    assert nobody.value == {} and "there is none" in nobody.headline and not nobody.charts


def test_figures_in_a_row_are_of_the_same_rows_until_overall():
    assert answer("groupBy(region) sum(amount) mean(amount)", SALES).value["south"] == {
        "total amount": 40,
        "average amount": 20,
    }
    found = answer("groupBy(month(day)) sum(amount) overall mean(amount)", SALES)
    assert found.value == 33.75 and found.headline == "The average amount per month is 33.75 (from 4 months)."


def test_a_brief_name_that_could_mean_two_figures_is_refused():
    with pytest.raises(UserError, match="could mean `minimum amount` or `maximum amount`"):
        answer("groupBy(region) min(amount) max(amount) filter(amount > 9)", SALES)
    assert answer('groupBy(region) min(amount) max(amount) derive("gap", max(amount) - min(amount))', SALES).value == {
        "north": 45,
        "south": 0,
    }


def test_an_aggregate_after_figures_is_the_figure_only_where_it_stands_alone():
    assert answer('groupBy(region) count filter(count() > 2 and region != "south")', SALES).value == {"north": 4}
    assert answer('groupBy(region) count derive("part", count / count())', SALES).value == {"north": 2, "south": 1}
    assert answer("groupBy(region) sum(amount) overall whether(sum(amount) > 130)", SALES).value is True
    with pytest.raises(UserError, match="each group's or that of all"):
        answer("groupBy(region) sum(amount) filter(sum(amount) > mean(amount))", SALES)


def test_several_series_are_told_by_how_each_has_moved():
    found = answer(
        "groupBy(item, quarter(day)) sum(amount)",
        SALES.replace({"day": {pd.Timestamp("2025-05-31"): pd.Timestamp("2025-06-30")}}),
    )
    assert (
        found.headline
        == "From Q1 2025 to Q2 2025, the total amount rose most for tea (+66.7%) and fell most for jam (-16.7%)."
    )
    assert found.charts[0].title == found.headline[:-1]


def test_a_figure_can_have_a_condition_of_its_own():
    found = answer('groupBy(region) sum(amount, where: day < "2025-02", as: "early") count', SALES)
    assert found.value == {"north": {"early": 40, "number of rows": 4}, "south": {"early": 0, "number of rows": 2}}


@pytest.mark.parametrize(
    ("condition", "users"),
    [
        ('any(event = "signup") and not any(event = "pay")', ["bob"]),
        ('any(event = "signup") and any(event = "pay")', ["ann", "cy"]),
        ('before(event = "signup", event = "pay", at)', ["ann"]),
        ('all(event != "login")', ["ann", "cy"]),
        ('countWhere(event = "pay") > 1', ["ann"]),
        ('first(event, at) = "pay"', ["cy"]),
    ],
)
def test_conditions_on_an_entity(condition, users):
    assert answer(f"filter({condition}, within: user) values(user)", EVENTS).value == users


def test_rows_follow_their_date_whatever_the_files_order():
    daw = 'derive("wait", duration(previous(at), at, "hours"), within: user) filter(user = "ann") sum(wait)'
    assert answer(daw, EVENTS).value == 54
    assert answer("groupBy(user) last(event, at)", EVENTS).value == {"ann": "pay", "bob": "login", "cy": "signup"}
    with pytest.raises(UserError, match="by at or also"):
        answer('derive("wait", at - previous(at))', EVENTS.assign(also=EVENTS["at"]))


def test_a_yes_or_no_comes_with_its_figures():
    found = answer('whether(sum(if(region = "north", amount)) > 100)', SALES)
    assert found.value is False and found.headline.startswith("No") and " 95." in said(found)
    assert answer('whether(item = "jam")', SALES).value is True


def test_a_sentence_that_ends_on_a_reshaping_lists_its_table():
    assert rows("unique(region, item) sortBy(item, then: region, thenDescending: true)") == [
        ["south", "jam"],
        ["north", "jam"],
        ["south", "tea"],
        ["north", "tea"],
    ]
    assert rows("groupBy(quarter(day)) sum(amount) select(day)") == [[pd.Period("2025Q1")], [pd.Period("2025Q2")]]


def test_a_result_feeds_a_test_a_chart_a_model_and_an_export(tmp_path):
    from scipy import stats

    frame = customers_frame()
    means = frame.groupby(["churned", "age"]).spend.sum()
    by_age = "groupBy(churned, age) sum(spend)"
    expected = stats.ttest_ind(means["yes"], means["no"], equal_var=False).pvalue
    assert answer(f"{by_age} compare(spend, by: churned)").metrics["p"] == pytest.approx(expected)
    assert len(answer(f"{by_age} histogram(spend)").charts[0].data) == len(means)
    assert answer(f"{by_age} label(spend) prediction").fit.rows == len(means)
    assert (
        len(
            pd.read_excel(
                publish(answer(f'{by_age} pivot(churned) export("xlsx")'), tmp_path).files[0].path, engine="calamine"
            )
        )
        == frame.age.nunique()
    )


def test_a_forecast_of_a_result_leaves_out_its_incomplete_period():
    days = pd.date_range("2023-01-01", "2025-06-04")
    found = answer("groupBy(week(day)) sum(sold) forecast(sold, periods: 2)", pd.DataFrame({"day": days, "sold": 10.5}))
    assert list(found.value.values()) == pytest.approx([73.5, 73.5])


def test_one_overall_figure_leaves_the_rows_for_a_chart():
    found = answer("mean(age) histogram(age)")
    assert found.value == pytest.approx(customers_frame().age.mean()) and len(found.charts[0].data) == 400


def test_a_button_after_a_reshaping_repeats_it():
    found = answer('derive("double", 2 * spend) filter(age > 60) groupBy(plan) mean(double)')
    assert attempt(found.suggestions[0].daw).work.answer.metrics["p"] < 0.001


def test_unrecorded_days_do_not_make_their_month_the_lowest():
    days = pd.date_range("2025-01-01", "2025-12-31")
    frame = pd.DataFrame({"day": days, "orders": 1000.0})[
        ~days.to_series().between("2025-10-08", "2025-10-24").to_numpy()
    ]
    found = answer("groupBy(month(day)) sum(orders) bottom(1)", frame)
    assert found.value == "2025-02"
    assert "Nothing was recorded on 17 days" in said(found)
    assert 0 not in answer("groupBy(day(day)) count", frame).value.values()


def test_every_value_of_a_cell_of_several_counts():
    tags = pd.Series(["api; app", "app", None, "api; app; web", "web app"], dtype="str")
    table = Table(pd.DataFrame({"tags": tags, "n": [1.0, 2, 3, 4, 5]}), {"tags": Kind.SEVERAL, "n": Kind.NUMBER})
    assert answer("groupBy(tags) count", table).value == {"api": 2, "app": 3, "web": 1, "web app": 1}
    assert answer("groupBy(tags) shareOfTotal", table).value["app"] == 0.75
    assert answer('filter(tags = "App") sum(n)', table).value == 7
    assert answer("distinct(tags) mode(tags)", table).table.iloc[0].tolist() == [4, "app"]


def test_answers_on_a_scale_can_be_compared_and_keep_their_order():
    scale = pd.Categorical(
        ["Agree", "Disagree", "Strongly agree", "Neutral"], ["Disagree", "Neutral", "Agree", "Strongly agree"], True
    )
    table = Table(pd.DataFrame({"easy": scale}), {"easy": Kind.CATEGORY})
    assert answer('share(easy >= "Agree")', table).value == 0.5
    assert list(answer("groupBy(easy) count", table).value) == list(scale.categories)


def test_a_close_call_counts_people_not_rows():
    random = np.random.default_rng(1)
    own = random.normal(size=40).round(2)
    frame = pd.DataFrame(
        {"patient_id": np.repeat([f"P{n}" for n in range(40)], 50), "arm": np.repeat(["a", "b"], 1000)}
    )
    frame["score"] = np.repeat(own - np.repeat([own[:20].mean(), own[20:].mean() - 0.3], 20), 50) + random.normal(
        0, 0.1, 2000
    )
    assert "Too close to call" in said(answer("groupBy(arm) mean(score)", frame))
    assert "Too close to call" not in said(answer("groupBy(arm) mean(score)", frame[["arm", "score"]]))
    assert answer('filter(patient_id in ["P1", "P2"]) mean(score)', frame).fewest_people == 2


def test_names_and_values_are_never_patterns_or_code():
    names = ["^x.*$", "*", "c1", "key 0"]
    frame = pd.DataFrame({names[0]: ["a.*", "a.*", "{}'; --"], **{name: [1.5, 2, 4] for name in names[1:]}})
    assert answer("groupBy(`^x.*$`) sum(`*` + c1 + `key 0`)", frame).value == {"a.*": 10.5, "{}'; --": 12}
    assert answer('countWhere(`^x.*$` contains ".*")', frame).value == 2


def test_a_reply_holds_only_the_start_of_a_long_result(tmp_path):
    frame = pd.DataFrame({"order_id": [f"A{n:05}" for n in range(12_000)], "amount": np.arange(12_000) + 0.5})
    report = publish(answer("groupBy(order_id) sum(amount)", table_of(frame)), tmp_path)
    assert report.value is None and len(report.table.rows) == 1000 and report.table.rows[0] == ("A11999", 11_999.5)
    assert len(report.model_dump_json()) < 50_000
    assert len(pd.read_csv(next(file.path for file in report.files if file.path.suffix == ".csv"))) == 12_000


def test_every_sentence_in_the_manual_runs():
    page = (Path(__file__).parents[2] / "docs/queries.md").read_text()
    sentences = re.findall(r"^\| [^|]+ \| `(.*)` \|$", page, re.MULTILINE)
    lines = customers_frame().rename(columns={"signed_up": "date", "plan": "product", "spend": "revenue"})
    lines = lines.assign(
        date=lines.date + pd.DateOffset(years=2),
        order=[f"O{place // 2}" for place in lines.index],
        customer=[f"C{place // 6}" for place in lines.index],
    )[["order", "date", "customer", "region", "product", "revenue"]]
    others = pd.DataFrame({"region": lines.region.unique(), "manager": list("abab"), "target": 900.5})
    files = dict.fromkeys(["Managers", "Targets"], table_of(others))
    assert len(sentences) > 15
    assert all(answer(each, lines, files).headline for each in sentences)


def test_a_plan_says_which_way_a_sort_goes():
    def words(daw):
        return make_plan(parse(daw), Scene(customers().schema), frozenset()).in_words

    assert "highest first" not in words("sortBy(age) showRows")
    assert "highest first" in words("sortBy(age, descending: true) showRows")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("round(1.005, 2)", 1.01),
        ("round(0 - 2.5)", -3),
        ("round(1250, -2)", 1300),
        ("floor(2.7) + ceiling(2.1) + sqrt(16) + power(2, 3)", 17),
        ('length(trim("  ab "))', 2),
        ('number("about 1,250.5 kg")', 1250.5),
        ('duration("2024-01-31", "2024-03-31", "months")', 2),
        ('duration("2000-02-29", "2024-02-29", "years")', 24),
        ('duration("2024-01-01 10:00", "2024-01-01 10:30", "minutes")', 30),
        ('addTime("2024-01-31", 1, "months") - "2024-02-01"', 28),
        ('date(2024, "March", 2) - date(2024, 2)', 30),
        ("date(2023, 2, 29) - date(2023)", None),
    ],
)
def test_functions_of_numbers_and_dates(expression, value):
    assert answer(f"max({expression})", SALES).value == value


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('part("a@b.org", "@", -1)', "b.org"),
        ('concat(upper(left("north", 1)), "-", right("tea", 2))', "N-ea"),
        ('replace("a.b.c", ".", "$0")', "a$0b$0c"),
        ('if(startsWith("North", "n") and endsWith("North", "TH"), text(12.0))', "12"),
    ],
)
def test_functions_of_text(expression, value):
    assert answer(f"mode({expression})", SALES).value == value
