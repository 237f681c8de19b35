"""The questions of the guided path, the ways between them, and the sentence at their end."""

from collections.abc import Callable
from dataclasses import dataclass, field

from actions.guidance.columns import inputs, outcomes
from actions.memory import Guide
from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.daw.syntax import Name, Sentence, Step, step
from nlu.intents.slots import DROP, KEEP

PLAN, NOTHING = "plan", "nothing"
NO = "no"
FEW_ROWS = 10
FEW_COLUMNS = 3


@dataclass(frozen=True)
class Shortcut:
    """An answer that the table gives, so that the question is not put."""

    answer: str
    when: str
    holds: Callable[[Schema, Guide], bool]


@dataclass(frozen=True)
class Fork:
    ways: dict[str, str]
    """Each answer, and the question that follows it."""
    usual: str | None = None
    shortcuts: list[Shortcut] = field(default_factory=list)


def _too_small(schema: Schema, _: Guide) -> bool:
    return schema.rows < FEW_ROWS or len(inputs(schema)) < 2


def _count(schema: Schema, *kinds: Kind) -> int:
    return sum(schema[name].kind in kinds for name in inputs(schema))


_SMALL = Shortcut(NO, "too small", _too_small)
_NO_OUTCOME = Shortcut(NO, "no outcome named", lambda schema, guide: guide.label not in outcomes(schema))
_NO_CATEGORIES = Shortcut("numbers", "only numbers", lambda table, _: not _count(table, Kind.CATEGORY, Kind.YES_NO))
_NO_NUMBERS = Shortcut("categories", "under 2 number columns", lambda schema, _: _count(schema, Kind.NUMBER) < 2)
_NARROW = Shortcut("all", f"up to {FEW_COLUMNS} columns", lambda schema, _: len(inputs(schema)) <= FEW_COLUMNS)

PATH = {
    "outcome": Fork({"predict": "focus", NO: "relations"}, shortcuts=[_NO_OUTCOME, _SMALL]),
    "relations": Fork({"relations": "among", NO: "groups"}, shortcuts=[_SMALL]),
    "groups": Fork({"groups": "scope", NO: "other"}, shortcuts=[_SMALL]),
    "other": Fork({"other": "target", NO: NOTHING}, shortcuts=[_SMALL]),
    "target": Fork({"column": "focus"}),
    "focus": Fork({"predict": "scope", "factors": "scope"}, usual="predict"),
    "among": Fork({"numbers": "scope", "categories": "scope"}, "numbers", [_NO_NUMBERS, _NO_CATEGORIES]),
    "scope": Fork({"all": PLAN, "some": "how"}, "all", [_NARROW]),
    "how": Fork({"automatic": PLAN, "manual": "columns"}, usual="automatic"),
    "columns": Fork({DROP: PLAN, KEEP: PLAN}),
}
GOALS = {name: next(iter(fork.ways)) for name, fork in PATH.items() if NO in fork.ways}
"""The questions that offer a goal, in order, each with the answer that takes it."""


def settled(fork: str, schema: Schema, guide: Guide) -> str | None:
    return next((each.answer for each in PATH[fork].shortcuts if each.holds(schema, guide)), None)


def walked(guide: Guide, schema: Schema) -> tuple[str, dict[str, str]]:
    """The first question that is still open, or the end; and the answers on the way there."""
    fork, answers = next(iter(PATH)), {}
    while fork in PATH and (answer := settled(fork, schema, guide) or guide.answers.get(fork)):
        answers[fork], fork = answer, PATH[fork].ways[answer]
    return fork, answers


def goal_of(answers: dict[str, str]) -> str | None:
    """The question whose goal was taken."""
    return next((fork for fork in GOALS if answers.get(fork, NO) != NO), None)


def target_of(guide: Guide) -> str | None:
    return {"outcome": guide.label, "other": guide.target}.get(goal_of(guide.answers) or "")


def sentence_of(guide: Guide, schema: Schema) -> Sentence | None:
    """What the answers so far ask for, once they name a goal."""
    answers, target = walked(guide, schema)[1], target_of(guide)
    goal = goal_of(answers)
    selecting = "columns" in answers or answers.get("how") == "automatic"
    selection = [_selection(guide, answers, supervised=target is not None)] if selecting else []
    if goal == "groups":
        return Sentence((*selection, step("kmeans", k=guide.groups) if guide.groups else step("clustering")))
    if goal == "relations":
        family = "associationRules" if answers.get("among") == "categories" else "correlation"
        if "columns" in answers:
            return Sentence((_related(guide, answers, schema),))
        return Sentence((*selection, step(family)))
    if target is None or target not in schema:
        return None
    model = step("classification" if has_classes(schema, target) else "regression")
    factors = [step("featureImportance")] if answers.get("focus") == "factors" else []
    return Sentence((step("label", Name(target)), *selection, model, *factors))


def _selection(guide: Guide, answers: dict[str, str], *, supervised: bool) -> Step:
    names = [Name(name) for name in guide.columns]
    if "columns" in answers:
        return step("ignore", *names) if answers["columns"] == DROP else step("userFeatureSelection", columns=names)
    if guide.number:
        return step("selectKBest" if supervised else "laplace", k=guide.number)
    return step("supervisedSelection" if supervised else "unsupervisedSelection")


def _related(guide: Guide, answers: dict[str, str], schema: Schema) -> Step:
    """These steps take their columns as arguments."""
    by_rules, names = answers.get("among") == "categories", list(guide.columns)
    if answers["columns"] == DROP:
        kinds = (Kind.NUMBER, Kind.YES_NO, *([Kind.CATEGORY] if by_rules else []))
        names = [name for name in inputs(schema) if schema[name].kind in kinds and name not in guide.columns]
    if len(names) < 2:
        raise UserError("A relationship takes at least two columns. Name the columns again, so that two are left.")
    return step("apriori" if by_rules else "pearson", *map(Name, names))
