"""The lift of each variant over the control."""

import pandas as pd

from engine.analyses.experiments.effects import Effect, change, levels_in_words
from engine.analyses.experiments.enrolment import Each
from engine.analyses.experiments.lift_by_segment import contrast
from engine.analyses.experiments.reading import Experiment, capitalised, checked, experiment_of
from engine.analyses.experiments.split import Planned
from engine.analyses.statistics.telling import BORDERLINE, CAUTION, brief
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import ALPHA, HIGH, LOW
from engine.core.schema import Value
from engine.core.wording import listing, p_value
from engine.daw.arguments import Column, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, step
from engine.daw.work import Scene, Work

UNASKED = 0.01
"""A difference between segments that nobody asked about has to be this clear to be brought up."""


def _check(scene: Scene, outcome: Node | None, by: str | None, **_: object) -> Scene:
    return checked(scene, outcome, by, "bar")


@operation(
    parent="experiment",
    description="measure the lift[ in {outcome}] of each variant[ of {by}] over the control[, {control}]",
    explanation="Gives each variant's gain as a share of the control's level, with its interval, and checks the split. "
    "`outcome` is a number or a condition, `by` the column of arms and `control` one of its values; all are found if "
    "plain. A person with several rows counts once, by the total or the average of their rows (`each`). `planned` "
    "is the arms' intended shares, such as [90, 10].",
    example='lift(churned, by: region, control: "North")',
    check=_check,
)
def lift(
    work: Work,
    outcome: Expression | None = None,
    *,
    by: Column | None = None,
    control: Value | None = None,
    each: Each | None = None,
    planned: Planned = (),
) -> Work:
    work, test = experiment_of(work, outcome, by, control, each, planned)
    finding, headline = _one_variant(test, work.scope) if len(test.effects) == 1 else _several(test, work.scope)
    uneven = test.split.caution if test.is_test or planned else ""
    work = work.lead(capitalised(headline)).note(uneven, test.enrolment.caution, _verdict(test))
    if test.is_test and not uneven:
        work = work.remark(f"The split looks sound: {test.split.shares} ({p_value(test.split.p)}).")
    if segments := test.by_segment((), work.seed):
        if segments[0].p < UNASKED:
            whose = test.name(segments[0].variant)
            work = work.note(capitalised(f"{whose}'s effect is not the same for all: {contrast(test, segments[0])}."))
        again = {"by": Name(str(test.arms.name)), "control": test.control} | ({"each": each} if each else {})
        work = work.suggest("Show the effect by segment", step("liftBySegment", test.node, **again))

    first = next(iter(test.effects.values()))
    work = work.used(
        f"Each variant was compared with {test.name(test.control)} ({first.test}, {test.outcome.size}). The lift's "
        "interval is Donner and Zou's, and p values allow for the number of variants (Holm's correction)."
    )
    lifts = {arm: effect.lift.value if effect.lift else None for arm, effect in test.effects.items()}
    metrics = {"p": min(effect.p for effect in test.effects.values())}
    if len(lifts) == 1:
        metrics |= first.lift.metrics("lift") if first.lift else first.gap.metrics("difference")
        metrics |= {"difference": float(first.gap.value)}
    work = work.tell(value=lifts if len(lifts) > 1 else next(iter(lifts.values())), metrics=metrics)
    return brief(_shown(work, test, finding))


def _is_borderline(effect: Effect) -> bool:
    return BORDERLINE[0] <= effect.p < BORDERLINE[1]


def _finding(test: Experiment, arm: str) -> str:
    effect, measure = test.effects[arm], test.outcome.measure
    rises = effect.gap.value > 0
    if _is_borderline(effect):
        return f"{test.name(arm)} may {'raise' if rises else 'lower'} the {measure}"
    if effect.gap.clear:
        return f"{test.name(arm)} has a {'higher' if rises else 'lower'} {measure} than {test.name(test.control)}"
    return f"{test.name(arm)} makes no clear difference to the {measure}"


def _figures(test: Experiment, effect: Effect) -> str:
    size, interval = change(effect, test.outcome)
    what = "lift" if effect.lift else "gap"
    return f"{levels_in_words(effect, test.outcome)}, a {what} of {size} (95% interval {interval})"


def _one_variant(test: Experiment, scope: str) -> tuple[str, str]:
    ((arm, effect),) = test.effects.items()
    finding = _finding(test, arm) + scope
    return finding, f"{finding}: {_figures(test, effect)}."


def _several(test: Experiment, scope: str) -> tuple[str, str]:
    """Leads with the clearest, since whether higher is better is not known."""
    arm = min(test.effects, key=lambda each: (test.effects[each].p, -abs(test.effects[each].gap.value)))
    effect = test.effects[arm]
    if effect.gap.clear or _is_borderline(effect):
        finding = _finding(test, arm) + scope
        return finding, f"{finding}: {_figures(test, effect)}."
    finding = f"No variant clearly differs from {test.name(test.control)} in the {test.outcome.measure}{scope}"
    return finding, f"{finding}. The nearest is {test.name(arm)}: {_figures(test, effect)}."


def _verdict(test: Experiment) -> str:
    p, size = min(effect.p for effect in test.effects.values()), test.outcome.size
    if len(test.effects) > 1:
        said = (
            f"{test.name(arm)} {change(effect, test.outcome)[0]} "
            f"({'borderline' if _is_borderline(effect) else 'clear' if effect.gap.clear else 'not clear'})"
            for arm, effect in test.effects.items()
        )
        verdict = f"Allowing for {len(test.effects)} variants, on {size}: {listing(said)}."
    elif BORDERLINE[0] <= p < BORDERLINE[1]:
        verdict = f"The evidence is borderline ({p_value(p)}, {size}), so confirm it before you rely on it."
    elif p < ALPHA:
        verdict = f"That is unlikely to be chance ({p_value(p)}, {size})."
    else:
        verdict = f"Chance alone could give this ({p_value(p)}, {size}), but an effect within the interval may exist."
    if p >= BORDERLINE[0] or (test.is_test and test.split.is_off):
        return verdict
    if test.is_test:
        return f"{verdict} With the arms assigned at random, the variant is the cause."
    return f"{verdict} {CAUTION}"


def _shown(work: Work, test: Experiment, finding: str) -> Work:
    outcome, rows = test.outcome, []
    for arm, effect in test.effects.items():
        estimate = (effect.lift.value, effect.lift.low, effect.lift.high) if effect.lift else (None,) * 3
        rows.append((arm, *effect.levels.iloc[1], *estimate, effect.p))
    control = next(iter(test.effects.values())).levels.iloc[0]
    columns = ["arm", "size", outcome.measure, "from", "to", "lift", LOW, HIGH, "p"]
    frame = pd.DataFrame([(test.control, *control, None, None, None, None), *rows], columns=columns)
    frame = frame.astype({"size": int, "lift": float, LOW: float, HIGH: float})
    chart = Chart(
        "bar",
        capitalised(finding),
        frame,
        "arm",
        outcome.measure,
        low="from",
        high="to",
        subtitle=f"With 95% intervals; {outcome.size}",
        x_axis=Axis(str(test.arms.name)),
        y_axis=outcome.axis,
    )
    fractions = ("lift", LOW, HIGH, *([outcome.measure] if outcome.share else []))
    return work.show(chart).show(Listing("The arms", frame.drop(columns=["from", "to"]), fractions))
