"""What both lift steps start from: the experiment as it was read from the table, and each variant's effect."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.analyses.experiments.arms import ARM_NAMES, WEAK_NAMES, arms_column, control_of, outcome_node
from engine.analyses.experiments.effects import Effect, effect_of
from engine.analyses.experiments.enrolment import Each, Enrolment, enrolled, measured
from engine.analyses.experiments.segments import Breakdown, breakdowns, determines, segment_columns
from engine.analyses.experiments.split import Split, split_of
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.telling import is_assigned
from engine.analyses.statistics.variables import group_name
from engine.core.errors import UserError
from engine.core.estimates import holm
from engine.core.names import words_of
from engine.core.schema import Value
from engine.core.wording import upper_first
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work


@dataclass(frozen=True, eq=False)
class Experiment:
    node: Node
    enrolment: Enrolment
    outcome: Outcome
    control: str
    effects: dict[str, Effect]
    """Each variant's, with p values that allow for the number of variants."""
    split: Split

    @property
    def arms(self) -> pd.Series:
        return self.enrolment.arms[self.outcome.values.index]

    @property
    def is_test(self) -> bool:
        """Whether the arms look assigned. Regions have a lift too, but no planned split, and show no cause."""
        return is_assigned(self.arms) or bool(set(words_of(str(self.arms.name))) & (ARM_NAMES | WEAK_NAMES))

    def name(self, arm: str) -> str:
        """An arm in a sentence, such as "Control", "variant B" or "the blue arm"."""
        named = group_name(self.arms.name, arm)
        return f"the {arm} arm" if named == arm and arm.islower() else named

    def by_segment(self, columns: tuple[str, ...], seed: int) -> list[Breakdown]:
        """By these columns, or else by every one that fits."""
        likely = [] if columns else segment_columns(self.enrolment, columns_in(self.node))
        likely = [name for name in likely if not determines(name, self.enrolment, self.outcome)]
        return breakdowns(self.enrolment, self.outcome, self.control, columns or likely, seed)


def capitalised(text: str) -> str:
    """Unless it starts with a name such as test_group."""
    return text if "_" in text.partition(" ")[0] else upper_first(text)


def checked(scene: Scene, outcome: Node | None, by: str | None, kind: str) -> Scene:
    by = arms_column(by, scene.schema)
    columns = columns_in(outcome_node(outcome, by, scene.schema, scene.label))
    chart = ChartPlan(kind=kind, columns=(*columns, by), aggregate="mean")
    return replace(scene, label=next(iter(columns), scene.label)).put(chart)


def experiment_of(
    work: Work, node: Node | None, by: str | None, control: Value | None, each: Each | None, planned: tuple[float, ...]
) -> tuple[Work, Experiment]:
    schema = work.table.schema
    by = arms_column(by, schema)
    node = outcome_node(node, by, schema, work.label)
    work, enrolment = enrolled(work, by)
    base = control_of(enrolment.arms, control)
    work, outcome = measured(work, enrolment, node, each)
    outcome.units.require_enough(outcome.values.index)
    variants = enrolment.arms.cat.categories.drop(base)
    found = {arm: effect_of(outcome, enrolment.arms, base, arm, work.seed) for arm in variants}
    effects = {arm: effect for arm, effect in found.items() if effect}
    if not effects:
        raise UserError(f"The control and a variant need at least two values each{work.scope}. Try more rows.")
    work = work.remark(*(f"Left out {group_name(by, arm)}: it is too small." for arm in found if arm not in effects))
    corrected = holm([effect.p for effect in effects.values()]).tolist()
    effects = {arm: effect.with_p(p) for (arm, effect), p in zip(effects.items(), corrected, strict=True)}
    experiment = Experiment(node, enrolment, outcome, base, effects, split_of(enrolment, planned))
    work = work.tell(fewest_people=outcome.units.fewest_people(experiment.arms))
    return work.decide(outcome=node, by=Name(by), control=base), experiment
