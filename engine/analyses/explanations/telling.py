"""The words and axes that explanations share."""

from collections.abc import Collection, Sequence

import pandas as pd

from engine.analyses.explanations import directions, phrases
from engine.analyses.models.codebook import Feature
from engine.analyses.models.prediction.training import Trained, again
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.subject import Subject, brief
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import label, listing, number, percent, upper_first
from engine.daw.registry import symbol
from engine.daw.syntax import Step
from engine.daw.work import Work
from engine.query.wording.phrases import shortened

ASSOCIATIONS = "These are associations that the model found, not causes."
RAISES, LOWERS = "#e69f00", "#0072b2"


def together(columns: Sequence[str], first: str = "") -> str:
    """The name of a set of near-duplicates, which may open with other words for its first column."""
    first = first or columns[0]
    return f"{first} (with {listing(columns[1:], most=1)})" if columns[1:] else first


def collinear_note(players: Sequence[Sequence[str]]) -> str:
    collinear = [listing(columns, most=4) for columns in players if len(columns) > 1]
    return f"Counted together, as they say nearly the same: {'; '.join(collinear)}." if collinear else ""


def unmeasured_note(problem: Problem, measured: Collection[str]) -> str:
    rest = [name for name in problem.columns if name not in measured]
    return f"Not measured, as other columns move the predictions more: {listing(rest, most=5)}." if rest else ""


def measure(problem: Problem, output: int) -> str:
    """What is explained, to follow "the"."""
    return f"chance of {class_name(problem, output)}" if problem.classes else f"predicted {problem.label}"


def level(problem: Problem, value: float) -> str:
    return percent(value) if problem.classes else amount(problem, value)


def distance(problem: Problem, size: float) -> str:
    """The size of a change in the prediction."""
    return f"{abs(size) * 100:.1f} points" if problem.classes else amount(problem, float(f"{abs(size):.4g}"))


def change(problem: Problem, size: float) -> str:
    words = distance(problem, size)
    return words if words in ("0.0 points", amount(problem, 0)) else ("-" if size < 0 else "+") + words


def axis(problem: Problem, words: str) -> Axis:
    unit = "" if problem.classes else problem.table.units.get(problem.label, "")
    return Axis(upper_first(words), unit, fractions=bool(problem.classes))


def supposed_axis(problem: Problem, output: int) -> Axis:
    """For predictions of rows that were given other values, which must not be read as observed rates."""
    return axis(problem, f"the model's {measure(problem, output)}")


def waterfall(title: str, steps: Sequence[tuple[str, float, str]], scale: Axis) -> Chart:
    """Each step has its name, its size and that in words. The first and the last are levels."""
    return Chart(
        "waterfall",
        title,
        pd.DataFrame(steps, columns=["Step", "Amount", "Words"]),
        x="Step",
        y="Amount",
        text="Words",
        subtitle="What each value adds or takes away" + (", in percentage points" if scale.fractions else ""),
        x_axis=Axis(""),
        y_axis=scale,
        colours=(RAISES, LOWERS),
    )


def holding(subject: Subject, column: str) -> str:
    """What the rows have in a column: "age 30" for one, and "age averaging 34.2" or "plan 60% Basic" for several."""
    table = subject.model.problem.table
    if column in subject.model.problem.texts:
        return phrases.mentions(subject, column)
    cells, unit = subject.frame[column].dropna(), table.units.get(column, "")
    if cells.empty:
        return f"{column} empty"
    is_number = table.kinds[column] is Kind.NUMBER
    if cells.nunique() == 1:
        value = cells.iloc[0]
        if is_number:
            value = directions.value(subject.model.problem, Feature(column, "number"), float(value))
        return f"{column} {label(value)}"
    if is_number:
        return f"{column} averaging {number(cells.mean(), unit)}"
    if table.kinds[column] is Kind.DATE:
        return f"{column} around {label(pd.Timestamp(cells.median()).normalize())}"
    counts = cells.value_counts()
    return f"{column} {percent(round(counts.iloc[0] / len(subject), 2))} {label(counts.index[0])}"


def told(work: Work, headline: str, *notes: str) -> Work:
    """The work led by an explanation. An earlier one stays, and the caution about causes is given once."""
    work = brief(work)
    earlier = (work.answer.headline, *work.answer.notes)
    return with_short_names(work.tell(headline=headline, notes=()).note(*notes, *earlier).remark(ASSOCIATIONS))


def with_short_names(work: Work) -> Work:
    """The work with long column names, such as a survey's questions, shortened and quoted in its findings."""
    headline, *notes = (shortened(each, work.table.names()) for each in (work.answer.headline, *work.answer.notes))
    return work.tell(headline=headline, notes=tuple(notes))


def without_signal(work: Work, what: str) -> Work | None:
    """The answer for a model that found nothing, whose patterns are only noise; None for any other."""
    trained = work.get(Trained)
    return None if trained.quality.signal else work.note(f"So I can't show {what}: it would be only noise.")


def offer(work: Work, question: str, *steps: Step) -> Work:
    """Suggests these steps for the same model and the same rows."""
    return again(work, question, *(each for each in work.so_far if symbol(each.name).is_a("subject", "cutoff")), *steps)


def require_inputs(problem: Problem, columns: Sequence[str]) -> None:
    if unused := [column for column in columns if column not in problem.columns]:
        raise UserError(
            f"The model for {problem.label} does not use {listing(unused)}. "
            f"Ask about one of its inputs, such as {listing(problem.columns[:3], 'or')}."
        )
