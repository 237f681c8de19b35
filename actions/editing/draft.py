"""A sentence while it is being changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from actions.editing.form import Field
from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.daw.checker import check
from engine.daw.registry import symbol
from engine.daw.syntax import Call, Items, Node, Sentence, Step
from engine.daw.work import Scene

OPENING = ("from", "lookup", "append", "unpivot", "split", "derive", "label", "filter")
"""The steps that say which rows and columns there are. A new filter goes after them."""


@dataclass(frozen=True)
class Part:
    field: Field
    change: Callable[[tuple[str, ...]], None]
    """Makes the change in the draft. It is called only if the field has changed."""


class Draft:
    """Each step keeps its place, whatever is added or taken out, and one that nothing changes stays as it is."""

    def __init__(self, sentence: Sentence, scene: Scene) -> None:
        self.original, self.scene = sentence.steps, scene
        self.steps: dict[int, Step] = dict(enumerate(sentence.steps))
        self.shown: set[int] = set()
        """The places of the steps that the form shows."""
        self.unfinished: dict[str, str] = {}
        """For a change that takes two fields: what to say, by the key of the one that is still empty."""
        self._before: dict[int, list[Step]] = {}
        self._renames: list[tuple[int, Mapping[Node, Node], bool]] = []

    def places(self, *families: str) -> list[int]:
        return [place for place, each in enumerate(self.original) if symbol(each.name).is_a(*families)]

    @property
    def start(self) -> int:
        """The place of the first step that works on the rows."""
        return next((at for at, each in enumerate(self.original) if each.name not in OPENING), len(self.original))

    def schema_at(self, place: int) -> Schema:
        """The columns that the step at this place has to work on."""
        try:
            return check(Sentence(self.original[:place]), self.scene).scene.schema
        except UserError:
            return self.scene.schema

    def insert(self, place: int, step: Step) -> None:
        self._before.setdefault(place, []).append(step)

    def rename_from(self, place: int, names: Mapping[Node, Node], *, in_filters: bool = True) -> None:
        """Has the steps from here on follow a figure or a group that has changed its name."""
        self._renames.append((place, names, in_filters))

    @property
    def sentence(self) -> Sentence:
        steps: list[Step] = []
        since = 0
        for place in range(len(self.original) + 1):
            steps += self._before.get(place, [])
            if step := self.steps.get(place):
                since = place + 1 if step.name == "backToRows" else since
                names: dict[Node, Node] = {}
                for start, renamed, in_filters in self._renames:
                    if since <= start <= place and (in_filters or step.name != "filter"):
                        names |= renamed
                arguments = tuple(_renamed(each, names) for each in step.arguments)
                options = tuple((key, _renamed(each, names)) for key, each in step.options)
                steps.append(replace(step, arguments=arguments, options=options))
        return Sentence(tuple(steps))


def _renamed(part: Node, names: Mapping[Node, Node]) -> Node:
    if part in names:
        return names[part]
    if isinstance(part, Call):
        return Call(part.function, tuple(_renamed(each, names) for each in part.operands))
    return Items(tuple(_renamed(each, names) for each in part.items)) if isinstance(part, Items) else part
