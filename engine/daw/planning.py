"""Turns the sentence that was asked into a plan: enriched, checked, and put into plain words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from engine.core.characteristics import Characteristic, label_characteristics, of_any_result
from engine.core.errors import UserError
from engine.daw import dictionary
from engine.daw.checker import Checked, CheckedStep, check
from engine.daw.enrichment import closed, enrich, supplied
from engine.daw.inventions import check_alone
from engine.daw.models import model_steps
from engine.daw.registry import Goal
from engine.daw.syntax import Sentence, Step
from engine.daw.work import Calls, ChartPlan, Lengthy, Reshaped, Scene
from engine.services.description import Service


@dataclass(frozen=True)
class Plan:
    asked: Checked
    checked: Checked
    """The enriched sentence."""
    fitted: bool = False
    """Whether its model is stored already, so that only the steps after it are new work."""
    rows: int | None = None
    """How many it selects, if that has been counted."""

    @property
    def new_steps(self) -> tuple[CheckedStep, ...]:
        return self.asked.steps[len(model_steps(self.asked.sentence).steps) if self.fitted else 0 :]

    @property
    def outward(self) -> bool:
        return bool(self.calls) or any(each.symbol.inherited("outward") for each in self.checked.steps)

    @property
    def depends_on_rows(self) -> bool:
        """Whether what it costs does."""
        return bool(self.checked.scene.find(Calls) or self.checked.scene.find(Lengthy))

    @property
    def _most_rows(self) -> int:
        return self.checked.scene.schema.rows if self.rows is None else self.rows

    @property
    def calls(self) -> dict[Service, int]:
        """The most that it can make to each service."""
        counts: Counter[Service] = Counter()
        for service, most in (self.checked.scene.find(Calls) or Calls()).planned:
            counts[service] += most(self._most_rows)
        return dict(counts)

    @property
    def sentence(self) -> Sentence:
        return self.checked.sentence

    @property
    def goal(self) -> Goal | None:
        goals = [goal for each in self.asked.steps if (goal := each.symbol.inherited("goal"))]
        return max(goals, key=list(Goal).index, default=None)

    @property
    def columns(self) -> list[str]:
        """The columns of the thread's tables that it names: not those that its own steps have made."""
        scene = self.asked.start
        return [
            name
            for name in self.asked.sentence.columns
            if any(name in each for each in (scene.schema, *scene.files.values()))
        ]

    @property
    def target(self) -> str | None:
        return self.checked.scene.label

    @property
    def chart(self) -> ChartPlan | None:
        return self.checked.scene.find(ChartPlan)

    @property
    def needs_confirming(self) -> bool:
        slow = (lengthy := self.checked.scene.find(Lengthy)) is not None and self._most_rows > lengthy.rows
        return slow or bool(self.calls) or any(each.symbol.inherited("confirm") for each in self.new_steps)

    def may_read(self, columns: Iterable[str]) -> bool:
        """Whether the answer may depend on any of these columns: many steps use columns that they do not name."""
        narrow = ("scope", "groupBy", "figure", "overall", "rework", "figurePlot", "style", "missingReport")
        return bool(set(columns) & set(self.sentence.columns)) or not all(
            each.symbol.is_a(*narrow, "invention")
            or (each.step.columns and not each.symbol.is_a("correlation", "forecast"))
            for each in self.asked.steps
        )

    @property
    def in_words(self) -> str:
        """What was asked for, as a clause after "I will"."""
        clauses = _clauses(self.new_steps)
        if self.fitted:
            filters = _clauses(each for each in self.asked.steps if each.symbol.name == "filter")
            clauses = [*filters, f"use the model of {self.target}", *clauses]
        return ", ".join(clauses[:-1]) + ", then " + clauses[-1] if len(clauses) > 1 else "".join(clauses)

    @property
    def groundwork(self) -> list[str]:
        """The preparation that enrichment has added, a clause a step."""
        added = _clauses(each for each in self.checked.steps if each.symbol.is_a("preparation"))
        return [clause for clause in added if clause not in _clauses(self.asked.steps) and not self.fitted]

    def told(self, attribute: str) -> list[str]:
        """The explanations or the illustrations of the steps that were asked for."""
        steps = [each for each in self.new_steps if not each.symbol.is_a("scope", "subject")] or self.asked.steps
        return list(dict.fromkeys(filter(None, (each.symbol.inherited(attribute) for each in steps))))


def _clauses(steps: Iterable[CheckedStep]) -> list[str]:
    return list(dict.fromkeys(filter(None, (each.description for each in steps))))


def _checked_on_any_shape(sentence: Sentence, scene: Scene) -> Checked:
    """A sentence that needs a row for each month gets one where the months are the table's columns."""
    try:
        return check(supplied(sentence), scene)
    except UserError as error:
        start = int(sentence.steps[0].name == "from")
        steps = (*sentence.steps[:start], Step("unpivot"), *sentence.steps[start:])
        try:
            return check(supplied(Sentence(steps)), scene)
        except UserError:
            raise error from None


def make_plan(
    sentence: Sentence, scene: Scene, found: frozenset[Characteristic], extra: Iterable[dictionary.Entry] = ()
) -> Plan:
    """Raises `UserError`, with the reason, if the sentence cannot run on this table."""
    check_alone(sentence)
    asked = _checked_on_any_shape(sentence, scene)
    if Reshaped in asked.scene.made:
        found |= of_any_result(asked.scene.schema)
    found |= label_characteristics(asked.scene.schema, asked.scene.label)
    entries = [*(entry for entry in extra if entry.when <= found), *dictionary.generate(found)]
    checked = check(enrich(closed(asked.sentence, asked.scene.closing), entries), scene)
    if not any(each.symbol.inherited("goal") or each.symbol.is_a("export") for each in checked.steps):
        raise UserError(f"{sentence} asks for nothing. Follow it with a step such as count, prediction or clustering.")
    return Plan(asked, checked)
