import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.using.cutoff import Wish
from engine.core.errors import UserError
from tests.prediction.tables import by_odds, noise
from tests.samples import answer, customers_frame, said
from tests.using.fitted import CHURN, after, model_of

SPEND = "label(spend) ridgeRegression(alpha: 1)"


def results(steps=CHURN):
    """The customers, each with its real outcome and what the fold that tested it said."""
    model = model_of(steps)
    tested = pd.DataFrame({"said": model.decided, "chance": model.predicted[:, -1]}, model.rows)
    return customers_frame().assign(real=model.problem.y).join(tested, how="inner")


@pytest.mark.parametrize(
    ("measure", "reference"),
    [
        ("accuracy", metrics.accuracy_score),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        ("precision", metrics.precision_score),
        ("recall", metrics.recall_score),
        ("f1", metrics.f1_score),
        ("mae", metrics.mean_absolute_error),
        ("rmse", metrics.root_mean_squared_error),
        ("r2", metrics.r2_score),
    ],
)
def test_a_subgroups_quality_matches_scikit_learn(measure, reference):
    model = SPEND if measure in ("mae", "rmse", "r2") else CHURN
    rows, found = results(model), after(f'among(age < 50) quality("{measure}")', model).answer
    rows = rows[rows.age < 50]
    assert found.value == pytest.approx(reference(rows.real, rows.said))
    assert f"the {len(rows)} rows where age is under 50" in found.headline


def test_each_group_has_its_recall_false_alarms_and_selection_rate_with_wilsons_intervals():
    told = after("qualityBy(plan)").answer
    found = told.listings[0].frame.set_index("Group")
    for plan, rows in results().groupby("plan"):
        among = {"Caught (recall)": rows[rows.real == 1], "False alarms": rows[rows.real == 0], "Flagged": rows}
        for measure, some in among.items():
            expected = [some.said.mean(), *proportion_confint(some.said.sum(), len(some), method="wilson")]
            columns = [measure, f"{measure}, 95% low", f"{measure}, 95% high"]
            assert found.loc[plan, columns].tolist() == pytest.approx(expected, abs=1e-4)
    assert told.value == found["Caught (recall)"].to_dict()


def test_the_group_whose_cases_are_missed_is_not_called_the_best_served():
    frame = noise(3000, 1).assign(site=["North", "South"] * 1500)
    frame["y"] = by_odds(np.where(frame.site == "North", 2 * frame.x0, -3))
    found = answer("label(y) gradientBoosting(trees: 25, rate: 0.1, leaves: 4) qualityBy(site)", frame)
    groups = found.listings[0].frame.set_index("Group")
    assert groups.Right["South"] > groups.Right["North"]
    assert found.charts[0].title.endswith("least often for South")


def test_of_several_classes_one_can_be_named():
    found = after('qualityBy(churned, of: "Plus")', "label(plan) logisticRegression(c: 1)").answer
    assert 'cases of "Plus"' in found.headline


@pytest.mark.parametrize("key", ["income", "signed_up", "age > 40", "prediction", "probability"])
def test_any_key_puts_every_row_in_one_of_a_few_groups(key):
    found = after(f"qualityBy({key})").answer.listings[0].frame
    assert found.Rows.sum() == 400
    assert 2 <= len(found) <= 10


def test_mistakes_are_the_wrong_rows_with_the_surest_first():
    rows, found = results(), after('among(plan = "Basic") mistakes').answer
    wrong = rows[(rows.plan == "Basic") & (rows.real != rows.said)]
    assert found.value == len(wrong)
    surest = (wrong.real - wrong.chance).abs().sort_values(ascending=False)
    assert found.listings[0].frame.row.tolist() == (surest.index + 1).tolist()


def test_the_largest_misses_and_the_lowest_estimates():
    rows = results(SPEND)
    worst = (rows.said - rows.real).abs().nlargest(4).index + 1
    assert after("mistakes(4)", SPEND).answer.listings[0].frame.row.tolist() == worst.tolist()
    assert after("rankRows(3, lowest: true)", SPEND).answer.value == rows.nsmallest(3, "said").customer_id.tolist()


def test_a_ranking_offers_to_leave_out_those_it_has_already_happened_to():
    rows, found = results(), after("rankRows(10)").answer
    assert found.value == rows.nlargest(10, "chance").customer_id.tolist()
    steps = found.suggestions[-1].daw.partition("autoClassification")[2]
    assert after(steps).answer.value == rows[rows.real == 0].nlargest(10, "chance").customer_id.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_a_wish_gives_the_cut_off_that_trying_them_all_gives(seed):
    random = np.random.default_rng(seed)
    chances = random.random(80).round(1)
    cases = random.random(80) < chances
    every = [chances >= level for level in [2, *np.unique(chances)[::-1]]]

    def flags(**wish):
        return chances >= Wish(**wish).cutoff(cases, chances)

    def cost(flagged):
        return 3 * (cases & ~flagged).sum() + 2 * (flagged & ~cases).sum()

    assert cost(flags(costs=(3, 2))) == min(map(cost, every))
    assert flags(recall=0.8).sum() == min(each.sum() for each in every if each[cases].mean() >= 0.8)
    assert flags(precision=0.7)[cases].sum() == max(
        each[cases].sum() for each in every[1:] if cases[each].mean() >= 0.7
    )


def test_rows_are_judged_at_a_cut_off_that_was_chosen_without_them():
    rows, caught = results(), 0
    for fold in model_of().folds:
        others, tested = rows.drop(fold.test), rows.loc[fold.test]
        caught += (
            tested.chance[tested.real == 1] >= Wish(recall=1).cutoff(others.real.values == 1, others.chance.values)
        ).sum()
    found = after("cutoff(recall: 1)").answer
    assert found.metrics["recall"] == pytest.approx(caught / rows.real.sum())
    assert (rows.chance[rows.real == 1] >= found.value).all()


@pytest.mark.parametrize("of", ["yes", "no"])
def test_later_steps_flag_by_the_cut_off_and_the_stored_model_keeps_its_own(of):
    chance = after(f'cutoff(recall: 0.95, of: "{of}")').answer.value
    work = after(f'forFile("more.csv") cutoff(recall: 0.95, of: "{of}") predictions')
    scored = work.answer.listings[-1].frame
    assert (scored.prediction == of).tolist() == (scored[f"probability_{of}"] >= chance).tolist()
    assert work.get(Trained).model.bag.cutoff is None


def test_a_wish_out_of_reach_is_said_to_be():
    assert "can't reliably make 100%" in after("cutoff(precision: 1)").answer.headline


def test_a_model_with_no_signal_says_so_whatever_it_is_used_for():
    assert "no signal" in said(after("rankRows", "label(region) logisticRegression(c: 1)").answer)


@pytest.mark.parametrize(
    ("model", "steps", "words"),
    [
        (SPEND, "cutoff", "yes or no"),
        (SPEND, 'quality("f1")', "predicts amounts"),
        (CHURN, "cutoff(recall: 0.5, missCost: 3)", "not both"),
        (CHURN, 'among(churned = "no") cutoff', "Too few"),
        (CHURN, "forValues(age = 30) quality", "no real churned"),
        (CHURN, "qualityBy(customer_id)", "400 groups"),
    ],
)
def test_what_cannot_be_judged_is_refused_in_words(model, steps, words):
    with pytest.raises(UserError, match=words):
        after(steps, model)
