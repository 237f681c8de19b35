import numpy as np
import pytest

from engine.core.errors import UserError
from tests.explanations.fitted import asked
from tests.samples import said
from tests.whatif.known import ask, chance, people, work_with


def bars(found):
    return list(found.charts[0].data.Column)


@pytest.mark.parametrize("method", ["permutation", "shap", "dropColumn", "medley"])
def test_each_method_ranks_the_planted_drivers_with_twins_together(method):
    found = asked("odds", f'featureImportance("{method}") featureImportancePlot')
    assert bars(found) == ["calls", "height (with inches)"]
    assert list(found.charts[0].data.Direction) == ["Rises with it", "Falls with it"]


@pytest.mark.parametrize("method", ["dropColumn", "medley"])
def test_refitting_an_amount_loses_the_variance_that_each_column_explained(method):
    found = asked("line", f'featureImportance("{method}")').importances
    # A line sees slopes of 11/3 and 2, and nothing in the bowl.
    assert found["up"] == pytest.approx(13.4 / 17.4, abs=0.12)
    assert found["bowl"] + found["idle"] < 0.05


def test_a_subgroup_has_drivers_of_its_own():
    tin, rest = (asked("sales", f'among(tier {test} "tin") featureImportance') for test in ("=", "!="))
    assert tin.headline.startswith("up ")
    assert "where tier is tin" in tin.headline
    assert tin.importances["up"] > 0.7 > 0.2 > rest.importances["up"]
    assert tin.importances["tier"] == pytest.approx(0)


def test_rows_without_an_outcome_are_explained_by_shap():
    found = asked("left", 'forFile("new.csv") featureImportance')
    assert found.headline.startswith("calls and height (with inches) matter most")
    assert "I used SHAP" in said(found)


def test_columns_asked_about_are_answered_first():
    found = asked("left", "featureImportance(columns: [inches, spare]) featureImportancePlot")
    assert found.headline.startswith("inches (with height) ranks number 2")
    assert "spare does not clearly matter" in found.headline
    assert found.charts[0].data.Words.iloc[-1] == "no clear effect"


def test_a_beeswarm_shades_each_dot_by_its_rows_value():
    found = asked("left", "beeswarm")
    dots = dict(list(found.charts[0].data.groupby("Column")))
    assert dots["calls"].Value.corr(dots["calls"].Contribution) > 0.9
    assert dots["height (with inches)"].Value.corr(dots["height (with inches)"].Contribution) < -0.8
    assert dots["idle"].Value.hasnans
    assert found.notes[0].endswith("higher values push it up.")


def test_a_heatmaps_strips_add_up_to_rising_predictions():
    totals = asked("left", "shapHeatmap").charts[0].data.groupby("Rank").Contribution.sum()
    assert totals.corr(totals.index.to_series(), "spearman") > 0.99


@pytest.mark.parametrize("method", ["pdp", "ice", "ale"])
def test_an_effect_has_the_planted_slope(method):
    found = asked("sales", f'effect(down, "{method}")')
    curve = found.charts[0].data
    assert found.headline.startswith("The predicted sales falls with down.")
    assert np.polyfit(curve.Value, curve.Prediction, 1)[0] == pytest.approx(-2, abs=0.3)
    assert bool(found.charts[0].strands) == (method == "ice")


def test_an_effect_that_turns_or_is_absent_is_called_so():
    assert "falls and then rises with bowl" in asked("sales", "effect(bowl)").headline
    idle = asked("sales", "effect(idle)")
    axis = idle.charts[0].y_axis
    assert "hardly changes" in idle.headline
    assert axis.high - axis.low > 5 * np.ptp(idle.charts[0].data.Prediction)


def test_an_effect_warns_of_twins_and_of_rows_that_go_opposite_ways():
    assert "also has inches" in said(asked("left", "effect(height)"))
    assert "go the other way" in said(asked("sales", "effect(tier)"))
    assert "go the other way" not in said(asked("sales", "effect(down)"))


def test_the_planted_pair_is_found_and_none_is_invented():
    found = asked("sales", "interactions")
    assert found.headline.startswith("up and tier act together")
    assert "with tier at tin" in found.notes[0].split("but by")[0]
    assert "Weaker" not in said(found)
    assert "no two columns act together" in asked("left", "interactions").headline


@pytest.mark.parametrize("subject", ["", "forTop", 'forFile("new.csv")'])
def test_a_sound_explanation_holds_up(subject):
    found = asked("odds", f"{subject} trustCheck")
    assert found.headline.startswith("Yes")
    assert found.metrics["prediction_change"] > 3 * found.metrics["prediction_change_others"]


def test_an_explanation_that_points_at_the_wrong_columns_is_doubted(monkeypatch):
    wrong = np.array([0, 0, 1.0, 1.0]).reshape(1, 4, 1).repeat(2, axis=2)
    monkeypatch.setattr("engine.analyses.explanations.trust.shapley", lambda *_: wrong)
    assert asked("odds", "forTop trustCheck").headline.endswith("the methods differ and other columns matter as much.")


@pytest.mark.parametrize("step", ["beeswarm", "shapHeatmap", "effect(x0)", "interactions", "trustCheck"])
def test_noise_is_not_explained(step):
    found = asked("noise", step)
    assert "only noise" in said(found)
    assert not found.charts


@pytest.mark.parametrize("steps", ["effect(left)", "forRow(1) beeswarm", "forRow(1) interactions"])
def test_what_cannot_be_shown_is_refused(steps):
    with pytest.raises(UserError, match=r"Name a column|larger group"):
        asked("odds", steps)


def test_a_weak_model_is_not_trusted_for_its_steady_explanation():
    def odds(rows):
        return chance((rows.age - 50) / 50)

    frame = people(4000)
    frame["y"] = np.where(np.random.default_rng(1).random(len(frame)) < odds(frame)[:, 1], "yes", "no")
    found = ask(work_with(frame, odds), "trustCheck")
    assert found.headline == "Take care: the model of y is weak, though its explanation holds up."
    assert "2 other ways of explaining" in said(found)
    assert "SHAP" not in said(found)
