"""What an outcome goes with: the columns that the tested model relies on, and which way each pushes it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from engine.charts.spec import Axis, Chart
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work
from engine.operations.prediction import directions, verdict
from engine.operations.prediction.performance import planning
from engine.operations.prediction.training import Trained, again, offer_giveaways
from engine.operations.preparation.columns import names
from engine.wording import counted, listing

if TYPE_CHECKING:
    from engine.models.importance import Driver

MOST_IN_HEADLINE = 3
MOST_DESCRIBED = 5
MOST_BARS = 8
HEADLINE_SHARE_OF_TOP = 0.1


@dataclass(frozen=True)
class Drivers:
    named: tuple["Driver", ...]
    """Those worth naming, most important first; none when the model found no signal."""
    finding: str


def _name(driver: "Driver") -> str:
    first, *rest = driver.columns
    return f"{first} (with {listing(rest, most=1)})" if rest else first


@operation(
    description="find which columns matter most for {label}, and which way each pushes it",
    explanation="Shuffles one column at a time in rows that the model has not seen, and measures how much worse its "
    "predictions get. That shows what goes with the outcome, which need not be what causes it.",
    illustration="If mixing up everyone's contract type ruins the predictions of who leaves, contract type matters.",
    example="label(churned) prediction featureImportance",
    goal=Goal.DRIVERS,
    needs=[Trained],
    yields=[Drivers],
)
def feature_importance(work: Work) -> Work:
    from engine.models.importance import drivers_of

    trained = work.get(Trained)
    problem, this = trained.model.problem, step("featureImportance")
    work = offer_giveaways(work.tell(suggestions=(), importances=dict.fromkeys(problem.columns, 0.0)), this)
    drivers = drivers_of(trained.model) if trained.quality.signal else []
    clear = [driver for driver in drivers if driver.clear]
    named = clear or [driver for driver in drivers[:MOST_IN_HEADLINE] if driver.share]
    if not named:
        return work.note(f"So I can't name anything that drives {problem.label}.").put(Drivers((), ""))
    top = [driver for driver in named[:MOST_IN_HEADLINE] if driver.share >= HEADLINE_SHARE_OF_TOP * named[0].share]
    verb = ("matters" if len(top) == 1 else "matter") if clear else "may matter"
    finding = f"{listing(map(_name, top))} {verb} most for {problem.label}{work.scope}"
    notes = [f"{_name(each)}: {directions.explanation(problem, each.effect)}." for each in named[:MOST_DESCRIBED]]
    if not clear:
        notes.append("No single column stands out beyond luck, so take this order as a hint only.")
    if twins := [listing(driver.columns, most=4) for driver in named[:MOST_BARS] if len(driver.columns) > 1]:
        notes.append(f"Counted together, as they say nearly the same: {'; '.join(twins)}.")
    notes.append(
        "These are associations, not causes. The figures are the model's, with the other columns left as they are."
    )
    shares = {column: driver.share for driver in drivers for column in driver.columns}
    work = work.tell(
        headline=f"{finding}. {verdict.performance(trained.model, trained.quality)}",
        notes=(*notes, *work.answer.notes),
        importances=shares | {name: 0.0 for name in problem.columns if name not in shares},
    )
    if len(drivers) > 1:
        without = step("ignore", *names(named[0].columns))
        work = again(work, f"What drives {problem.label} without {named[0].columns[0]}?", this, before=(without,))
    closer = step("confusionMatrix" if problem.classes else "regressionPerformance")
    return again(work, "Where does the model go wrong?", closer).put(Drivers(tuple(named), finding))


@operation(
    description="chart them",
    explanation="A bar for each column that matters, longest first and coloured by the way it pushes the outcome.",
    illustration="One look shows that contract type matters twice as much as age.",
    example="label(churned) prediction featureImportance featureImportancePlot",
    goal=Goal.DRIVERS,
    needs=[Drivers],
    check=lambda scene, pie: planning(scene, "pie" if pie else "bar"),
)
def feature_importance_plot(work: Work, pie: bool = False) -> Work:
    drivers, model = work.get(Drivers), work.get(Trained).model
    shown = drivers.named[:MOST_BARS]
    if not shown:
        return work
    colours = [directions.colour(driver.effect) for driver in shown]
    data = pd.DataFrame(
        {
            "Column": [_name(driver) for driver in shown],
            "Importance": [driver.share for driver in shown],
            "Direction": [meaning for meaning, _ in colours],
            "Words": [directions.direction(model.problem, driver.effect) for driver in shown],
        }
    )
    if pie and (rest := 1 - data["Importance"].sum()) > 0.001:
        data = pd.concat(
            [data, pd.DataFrame({"Column": ["All other columns"], "Importance": [rest]})], ignore_index=True
        )
    return work.show(
        Chart(
            "pie" if pie else "bar",
            drivers.finding,
            data,
            x="Column",
            y="Importance",
            colour=None if pie else "Direction",
            text=None if pie else "Words",
            subtitle=f"Associations, not causes; from a model tested on {counted(len(model.rows), 'unseen row')}",
            x_axis=Axis(""),
            y_axis=Axis("Share of what the model relies on", fractions=True),
            colours=() if pie else tuple(dict(colours).values()),
        )
    )
