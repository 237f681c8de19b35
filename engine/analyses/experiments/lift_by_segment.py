"""The lift within each segment, and whether the segments really differ."""

import pandas as pd

from engine.analyses.experiments.effects import change
from engine.analyses.experiments.enrolment import Each
from engine.analyses.experiments.reading import Experiment, capitalised, checked, experiment_of
from engine.analyses.experiments.segments import FEWEST_IN_AN_ARM, Breakdown
from engine.analyses.statistics.telling import BORDERLINE, brief
from engine.analyses.statistics.variables import Scale, group_name, scale_of
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, HIGH, LOW
from engine.core.schema import Value
from engine.core.wording import counted, listing, p_value
from engine.daw.arguments import Column, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import Scene, Work

MOST_DRAWN, MOST_GROUPS = 20, 30


def _check(scene: Scene, outcome: Node | None, segments: tuple[str, ...], by: str | None, **_: object) -> Scene:
    scene = checked(scene, outcome, by, "forest")
    for name in segments:
        if name == by or (outcome and name in columns_in(outcome)):
            raise UserError(f"{name} is part of the test itself. Split by something that was settled before it began.")
        scale = scale_of(Name(name), scene.schema)
        if scale is not Scale.AMOUNT and (scene.schema[name].distinct or 0) > MOST_GROUPS:
            raise UserError(f"{name} has over {MOST_GROUPS} values, too many to judge singly. Use a broader column.")
    return scene


@operation(
    parent="experiment",
    description="measure the lift[ in {outcome}] within each segment[ of {segments}], and test whether they differ",
    explanation="Gives the lift within each group of the `segments` columns, or of every fitting column if none is "
    "named. Some segment always stands out by chance, so it allows for how many were looked at. The other arguments "
    "are those of `lift`.",
    illustration="A new page may help on phones and do nothing on desktops.",
    example='liftBySegment(spend, [plan], by: region, control: "North")',
    check=_check,
)
def lift_by_segment(
    work: Work,
    outcome: Expression | None = None,
    segments: tuple[Column, ...] = (),
    *,
    by: Column | None = None,
    control: Value | None = None,
    each: Each | None = None,
) -> Work:
    work, test = experiment_of(work, outcome, by, control, each, ())
    found = test.by_segment(tuple(dict.fromkeys(segments)), work.seed)
    if not found:
        raise UserError(
            f"I found no two segments{work.scope} with at least {FEWEST_IN_AN_ARM} in each arm. Name a column with a "
            "few large groups, such as the device or the country."
        )
    best, columns = found[0], list(dict.fromkeys(each.column for each in found))
    looked_at = sum(len(each.effects) for each in found)
    subject = f"{test.name(best.variant)}'s effect on the {test.outcome.measure}{work.scope}"
    if best.p < BORDERLINE[1]:
        finding = f"{subject} {'differs' if best.p < BORDERLINE[0] else 'may differ'} by {best.column}"
        verdict = "That is unlikely to be chance" if best.p < BORDERLINE[0] else "The evidence is borderline"
        work = work.lead(capitalised(f"{finding}: {contrast(test, best)}."))
    else:
        subject = subject if len(test.effects) == 1 else f"the effect on the {test.outcome.measure}{work.scope}"
        finding = f"{subject} does not clearly differ by {listing(columns, 'or', most=4)}"
        verdict = "Chance alone could give such a gap"
        widest = f"It comes nearest by {best.column}, where {test.name(best.variant)} gives {contrast(test, best)}."
        work = work.lead(capitalised(f"{finding}.")).note(widest)
    size, interval = change(test.effects[best.variant], test.outcome)
    work = work.note(
        test.split.caution if test.is_test and test.split.is_off else "",
        f"{verdict} ({p_value(best.p)}, allowing for the {counted(looked_at, 'segment')} that I looked at).",
        test.enrolment.caution,
        f"Over all {test.outcome.size}, {test.name(best.variant)}'s effect is {size} (95% interval {interval}).",
    )
    also = dict.fromkeys(each.column for each in found if each.p < ALPHA and each.column != best.column)
    work = work.note(f"It differs by {listing(also)} too." if also else "")
    work = work.remark(f"Any segment with fewer than {FEWEST_IN_AN_ARM} in an arm is left out.")
    work = work.used(
        "Segments were compared by Cochran's Q, on both the gap and the log of the ratio, with Holm's correction."
    )
    lifts = {group: effect.lift.value if effect.lift else None for group, effect in best.effects.items()}
    fewest = min(each.fewest_people for each in found)
    work = work.tell(value=lifts, metrics={"p": best.p}, fewest_people=fewest)
    return brief(_shown(work, test, found, capitalised(finding)))


def contrast(test: Experiment, breakdown: Breakdown) -> str:
    """Such as "+62.9% for mobile, against -17.6% for desktop"."""
    effects = breakdown.effects
    relative = all(effect.lift for effect in effects.values())
    sizes = {group: each.lift.value if relative and each.lift else each.gap.value for group, each in effects.items()}
    high, low = (
        f"{change(effects[group], test.outcome, relative=relative)[0]} for {group_name(breakdown.column, group)}"
        for group in (max(sizes, key=sizes.__getitem__), min(sizes, key=sizes.__getitem__))
    )
    return f"{high}, against {low}"


def _shown(work: Work, test: Experiment, found: list[Breakdown], finding: str) -> Work:
    relative = all(effect.lift for each in found for effect in each.effects.values())
    what, rows = "lift" if relative else "gap", []
    for each in found:
        variant = f" ({each.variant})" if len(test.effects) > 1 else ""
        for group, effect in each.effects.items():
            estimate = effect.lift if relative and effect.lift else effect.gap
            size, interval = change(effect, test.outcome, relative=relative)
            figures = (*effect.levels["value"], estimate.value, estimate.low, estimate.high, effect.p)
            name = f"{each.column}: {group}{variant}"
            rows.append((name, int(effect.levels["rows"].sum()), *figures, f"{size} ({interval})"))
    frame = pd.DataFrame(rows, columns=["segment", "size", "control", "variant", what, LOW, HIGH, "corrected p", " "])
    as_shares = relative or test.outcome.share
    cut = f"; the first {MOST_DRAWN} of {len(frame)} segments" if len(frame) > MOST_DRAWN else ""
    chart = Chart(
        "forest",
        finding,
        frame.head(MOST_DRAWN),
        "segment",
        what,
        low=LOW,
        high=HIGH,
        text=" ",
        subtitle=f"With 95% intervals; {test.outcome.size}{cut}",
        x_axis=Axis(""),
        y_axis=Axis(f"{what} in the {test.outcome.measure}", "" if as_shares else test.outcome.unit, as_shares),
        reference=(0, "No effect"),
    )
    fractions = (what, LOW, HIGH) * as_shares + ("control", "variant") * test.outcome.share
    return work.show(chart).show(Listing(f"The {what} by segment", frame.drop(columns=" "), fractions))
