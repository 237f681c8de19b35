"""An outside model's predictions for a table, and what moves them, from its inputs and outputs alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.methods import black_box
from engine.analyses.explanations.methods.black_box import AMOUNT, POOL
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.patterns.inputs import rows_file
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import yes_value
from engine.core.wording import counted, label, listing, number, percent
from engine.daw.registry import Goal, family, operation
from engine.daw.services import Remote, with_calls_told
from engine.daw.syntax import step
from engine.daw.work import Calls, ChartPlan, Scene, Selection, Work
from engine.query.rows import OneRow
from engine.services.description import Service

MOST_DRAWN, MOST_NAMED, CLEAR_TREND = 10, 3, 0.6
CAUTION = "This is how the model behaves, not what causes the outcome."


def _service(scene: Scene) -> Service:
    remote = scene.find(Remote)
    if remote is None or not remote.service.columns:
        raise UserError('That step needs an outside model of tables. Put remoteModel("its name") before it.')
    return remote.service


def _explaining(kind: str) -> Callable[[Scene], Scene]:
    def check(scene: Scene) -> Scene:
        service, whole = _service(scene), scene.schema.rows
        scene = Calls.adding(scene, service, lambda rows: black_box.calls_to_explain(service, rows, whole))
        return scene.put(ChartPlan(kind=kind, columns=service.columns))

    return check


def _check_predicting(scene: Scene) -> Scene:
    service = _service(scene)
    return Calls.adding(scene, service, lambda rows: black_box.calls_to_predict(service, rows))


family("remoteUse", illustration="See why the vendor's model turned down application 17, without its code.")


def _rows(work: Work) -> pd.DataFrame:
    if not len(work.table):
        raise UserError(f"There are no rows{work.scope} to send.")
    return work.table.frame


def _marks(work: Work, service: Service, outputs: pd.DataFrame) -> Work:
    truth = work.table.frame[service.outcome].dropna()
    unknown = "I can't know whether it learned from these rows, which would flatter it."
    if AMOUNT in outputs:
        if work.table.kinds[str(service.outcome)] is not Kind.NUMBER:
            return work
        errors, unit = outputs[AMOUNT][truth.index] - truth, work.table.units.get(str(service.outcome), "")
        metrics = {"mae": float(errors.abs().mean()), "rmse": float(np.sqrt((errors**2).mean()))}
        how = (
            f"off by {number(metrics['mae'], unit)} on average, against "
            f"{number((truth - truth.median()).abs().mean(), unit)}"
        )
    else:
        truth = truth.map(label).astype(str).str.casefold()
        if not set(truth) & set(outputs.columns.str.casefold()):
            return work.note(
                f"Its classes are not the values of {service.outcome}, so I can't say how often it is right."
            )
        metrics = {"accuracy": float((outputs.idxmax(axis=1)[truth.index].str.casefold() == truth).mean())}
        how = (
            f"right {percent(metrics['accuracy'])} of the time, against "
            f"{percent(truth.value_counts(normalize=True).max())}"
        )
    said = (
        f"On the {counted(len(truth), 'row')} with a known {service.outcome}, it is {how} for always guessing the same."
    )
    return work.note(said, unknown).tell(metrics=metrics)


@operation(
    parent="remoteUse",
    goal=Goal.PREDICT,
    description="get its prediction for each row",
    explanation="Sends the model's input columns, and no others, and hands the table back with what it predicts. If "
    "the table has the real outcome too, says how often the model is right.",
    example='remoteModel("churn-api") remotePredictions',
    check=_check_predicting,
)
def remote_predictions(work: Work) -> Work:
    service, frame = work.get(Remote).service, _rows(work)
    outputs = black_box.predicted(work.outside, service, frame)
    rows = f"{counted(len(frame), 'row')}{work.scope}"
    if AMOUNT in outputs:
        added, mean = {"prediction": outputs[AMOUNT]}, float(outputs[AMOUNT].mean())
        work = work.lead(f"For {rows}, {service.name} predicts {number(mean)}{' on average' * (len(frame) > 1)}.").tell(
            value=mean
        )
    else:
        added = {
            "prediction": outputs.idxmax(axis=1),
            **{f"probability_{name}": cells for name, cells in outputs.items()},
        }
        counts = added["prediction"].value_counts()
        parts = (f'"{name}" for {count:,} ({percent(count / len(frame))})' for name, count in counts.items())
        work = work.lead(f"Of {rows}, {service.name} predicts {listing(parts, most=4)}.").tell(value=counts.to_dict())
    if service.outcome in work.table.kinds and frame[service.outcome].notna().any():
        work = _marks(work, service, outputs)
    work = work.show(rows_file(f"Predictions of {service.name}", frame, **added))
    work = work.used(f"Predictions came from the outside model {service.name}.")
    return with_calls_told(
        work.suggest("What drives its predictions?", step("remoteModel", service.name), step("remoteImportance"))
    )


@dataclass(frozen=True, eq=False)
class _Explained:
    output: str
    prediction: float
    contributions: pd.DataFrame
    """By explained row and input column."""

    @property
    def measure(self) -> str:
        return "prediction" if self.output == AMOUNT else f'chance of "{self.output}"'

    def level(self, value: float) -> str:
        return number(value) if self.output == AMOUNT else percent(value)

    def change(self, size: float) -> str:
        return ("-" if size < 0 else "+") + (
            number(abs(size)) if self.output == AMOUNT else f"{abs(size) * 100:.1f} points"
        )


def _explained(work: Work, whole: pd.DataFrame) -> tuple[Work, _Explained]:
    """The work's rows, against those of `whole`."""
    service = work.get(Remote).service
    subjects, pool = (
        black_box.predicted(work.outside, service, each.sample(min(POOL, len(each)), random_state=work.seed))
        for each in (_rows(work), whole)
    )
    classes = subjects.columns.union(pool.columns)
    subjects, pool = (each.reindex(columns=classes, fill_value=0.0) for each in (subjects, pool))
    output = str((yes_value(classes) or pool.mean().idxmin()) if len(classes) == 2 else subjects.mean().idxmax())
    chosen, probe = black_box.probe_of(work.outside, service, whole, subjects[output], pool[output], output)
    contributions = pd.DataFrame(shapley(probe, work.seed)[..., 0], chosen, list(service.columns))
    work = work.used(
        f"Shapley values of the outside model {service.name} were estimated from its replies alone, for "
        f"{counted(len(chosen), 'row')} against a background drawn from {len(pool):,} (seed {work.seed})."
    )
    return with_calls_told(work), _Explained(output, float(subjects[output].mean()), contributions)


@operation(
    parent="remoteUse",
    goal=Goal.DRIVERS,
    description="find which columns move its predictions most",
    explanation="Sends copies of a sample of the rows with some values swapped between them, and shares out "
    "the changes in the model's replies among the columns (SHAP).",
    example='remoteModel("churn-api") remoteImportance',
    check=_explaining("bar"),
)
def remote_importance(work: Work) -> Work:
    name = work.get(Remote).service.name
    work, found = _explained(work, work.table.frame)
    sizes = found.contributions.abs().mean().sort_values(ascending=False, kind="stable")
    if sizes.sum() < 1e-12:
        return work.lead(f"{name} gives these rows all the same {found.measure}, so no column moves it.")
    shares = sizes / sizes.sum()
    top = [column for column in shares.index[:MOST_NAMED] if shares[column] >= shares.max() / 10]
    headline = f"{name}'s {found.measure}{work.scope} depends most on {listing(top)}"
    drawn = shares[:MOST_DRAWN].rename_axis("Column").reset_index(name="Share")
    chart = Chart(
        "bar",
        headline,
        drawn,
        "Column",
        "Share",
        x_axis=Axis(""),
        y_axis=Axis("Share of all that moves it", fractions=True),
    )
    idle = [column for column, share in shares.items() if share < 1e-9]
    unused = f"Nothing that I tried in {listing(idle, 'or')} moved it at all." if idle else ""
    work = work.lead(f"{headline}.").note(*(_direction(work, found, column) for column in top), unused, CAUTION)
    return work.show(chart).tell(importances=shares.to_dict())


def _direction(work: Work, found: _Explained, column: str) -> str:
    moves = found.contributions[column]
    cells = work.table.frame[column][moves.index]
    if work.table.kinds[column] in (Kind.NUMBER, Kind.DATE):
        trend = cells.rank().corr(moves.rank()) if cells.nunique() > 1 else 0
        if not abs(trend) >= CLEAR_TREND:
            return f"{column} moves it both ways."
        return (
            f"A {'higher' if work.table.kinds[column] is Kind.NUMBER else 'later'} {column} "
            f"{'raises' if trend > 0 else 'lowers'} it."
        )
    means = moves.groupby(cells, observed=True).mean()
    return (
        f"{column} = {label(means.idxmax())} raises it most, and {label(means.idxmin())} lowers it most."
        if len(means) > 1
        else ""
    )


@operation(
    parent="remoteUse",
    goal=Goal.EXPLAIN,
    description="show what pushes its prediction for these rows up and down",
    explanation="Sends copies of the row with some values taken from other rows, and shares out the difference from an "
    "average row among the columns (SHAP).",
    example='row(3) remoteModel("churn-api") remoteReasons',
    check=_explaining("waterfall"),
)
def remote_reasons(work: Work) -> Work:
    name, frame, selection = work.get(Remote).service.name, _rows(work), work.find(Selection)
    one = work.find(OneRow)
    if (whole := selection.whole if selection else one.among if one else None) is None:
        raise UserError('Say which row or group to explain, such as "why row 17?", or ask what drives it overall.')
    work, found = _explained(work, whole.frame)
    parts = found.contributions.mean().sort_values(key=abs, ascending=False, kind="stable")
    base = found.prediction - float(parts.sum())
    rows = f"row {frame.index[0] + 1:,}" if len(frame) == 1 else f"the {len(frame):,} rows{work.scope}"
    headline = (
        f"For {rows}, {name}'s {found.measure} is {found.level(found.prediction)}, against "
        f"{found.level(base)} for an average row"
    )
    moves = [
        (_holding(frame, str(column)), size)
        for column, size in parts[: MOST_DRAWN - 2].items()
        if abs(size) > abs(parts.iloc[0]) / 50
    ]
    for way, sign in (("up", 1), ("down", -1)):
        pushing = [f"{words} ({found.change(size)})" for words, size in moves if size * sign > 0][:MOST_NAMED]
        work = work.note(f"Pushing it {way}: {listing(pushing)}." if pushing else "")
    if len(parts) > len(moves):
        moves.append((counted(len(parts) - len(moves), "other column"), float(parts.iloc[len(moves) :].sum())))
    steps = [(words, size, found.change(size).removesuffix(" points")) for words, size in moves]
    ends = [
        (words, at, found.level(at)) for words, at in (("An average row", base), (rows.capitalize(), found.prediction))
    ]
    axis = Axis(found.measure.capitalize(), fractions=found.output != AMOUNT)
    work = work.show(telling.waterfall(headline, [ends[0], *steps, ends[1]], axis)).lead(f"{headline}.").note(CAUTION)
    return work.tell(metrics={"base": base, "prediction": found.prediction}, importances=parts.to_dict())


def _holding(frame: pd.DataFrame, column: str) -> str:
    if len(frame) > 1:
        return column
    return f"{column} empty" if pd.isna(cell := frame[column].tolist()[0]) else f"{column} = {label(cell)}"
