"""What passes from step to step: a `Scene` while a sentence is checked, and a `Work` while it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from pydantic import BaseModel

from engine.core.answer import Answer, Attachment, Listing
from engine.core.chart import Chart
from engine.core.errors import UserError
from engine.core.report import Suggestion
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import listing
from engine.daw.syntax import Node, Sentence, Step, step
from engine.services.description import Service
from engine.services.outside import Outside

if TYPE_CHECKING:
    from engine.daw.registry import Symbol

Product = TypeVar("Product")
State = TypeVar("State")


class Pending(Protocol[State]):
    """A query that is under way. The next step decides whether it is added to, told, or becomes the table."""

    def before(self, state: State, step: "Symbol | None") -> State:
        """The scene or the work, made ready for this step; with None, for the sentence's end."""


@dataclass(frozen=True, kw_only=True)
class _Shelf:
    """Holds the latest product of each type."""

    products: Mapping[type, Any] = field(default_factory=dict)

    def put(self, product: object) -> Self:
        return replace(self, products={**self.products, type(product): product})

    def get(self, kind: type[Product]) -> Product:
        return self.products[kind]

    def has(self, kind: type) -> bool:
        return kind in self.products

    def without(self, *kinds: type) -> Self:
        return replace(self, products={kind: each for kind, each in self.products.items() if kind not in kinds})

    def find(self, kind: type[Product]) -> Product | None:
        return self.products.get(kind)


class ChartPlan(BaseModel, frozen=True):
    """The main chart, as far as it is known before anything runs."""

    kind: str
    columns: tuple[str, ...]
    aggregate: str | None = None


@dataclass(frozen=True)
class Scene(_Shelf):
    """What is known before a step runs. A check may `put` anything here for the checks of later steps."""

    schema: Schema
    label: str | None = None
    files: Mapping[str, Schema] = field(default_factory=dict)
    """The conversation's files, by name."""
    made: frozenset[type] = frozenset()
    """What the steps so far yield."""
    services: Callable[[], Mapping[str, Service]] = field(default=dict, compare=False)
    """The operator's, by name."""
    replaying: bool = False
    """Whether the sentence is that of an earlier run, and so calls no service."""
    pending: "Pending[Scene] | None" = None
    aliases: Mapping[Node, tuple[Node, ...]] = field(default_factory=dict)
    """The other ways to name a result's columns, each with all that it could mean: `spend` for "total spend"."""
    closing: str | None = None
    """The step that would show what the last one has made, should the sentence end here."""

    def ready_for(self, step: "Symbol | None") -> "Scene":
        return self.pending.before(self, step) if self.pending else self

    def having(self, schema: Schema) -> "Scene":
        """The scene on another table, which may not have the outcome."""
        return replace(self, schema=schema, label=self.label if self.label and self.label in schema else None)

    def required_label(self) -> str:
        if self.label is None:
            likely = self.schema.names(Kind.YES_NO) + self.schema.names(Kind.NUMBER, Kind.CATEGORY)
            such_as = f", such as {listing(likely[:3], 'or')}" if likely else ""
            raise UserError(f"I need to know which column is the outcome. Name it in the question{such_as}.")
        return self.label


@dataclass(frozen=True)
class Calls:
    """In a scene: the calls to services that the steps so far will make."""

    planned: tuple[tuple[Service, Callable[[int], int]], ...] = ()
    """Each with their greatest number, given how many rows the sentence selects."""

    @staticmethod
    def adding(scene: Scene, service: Service, most: Callable[[int], int]) -> Scene:
        earlier = scene.find(Calls) or Calls()
        return scene if scene.replaying else scene.put(Calls((*earlier.planned, (service, most))))


@dataclass(frozen=True)
class Lengthy:
    """In a scene: the sentence is slow, and so is confirmed first, once it selects more rows than this."""

    rows: int


class Files(Protocol):
    """The files of the conversation in which a sentence runs."""

    def table(self, name: str) -> Table: ...

    def model(self, steps: Sentence, problem: object) -> Any | None:
        """The model that these steps gave before on this table, if any. May raise `OutdatedModel`."""

    def keep(self, content: bytes) -> str:
        """Stores what an outside service replied, and returns the key that the finished sentence is to hold."""

    def recall(self, key: str) -> bytes: ...


class OutdatedModel(Exception):
    """A stored model can no longer be loaded."""


@dataclass(frozen=True)
class Selection:
    """The rows that the filters so far have kept."""

    condition: Node
    rows: int
    out_of: int
    whole: Table = field(compare=False, repr=False)
    """The table before any filter."""
    filters: tuple[tuple[Node, tuple[Node, ...]], ...] = ()
    """Each filter's condition, and the keys within whose groups it was judged."""
    said: str = ""
    """As a clause to append, such as " in 2026 where age is over 40"."""


@dataclass(frozen=True)
class Reshaped:
    """The table is no longer the stored one or some of its rows. These steps make it again."""

    steps: tuple[Step, ...]


@dataclass(frozen=True)
class NewVersion:
    """The table after a change that is to last beyond this sentence."""

    table: Table


@dataclass(frozen=True)
class NewFile:
    """A table that is to join the conversation's files, under this name if it is free."""

    name: str
    table: Table


@dataclass(frozen=True)
class Work(_Shelf):
    """Never changed in place: each method returns a new one."""

    table: Table
    files: Files
    label: str | None = None
    seed: int = 0
    answer: Answer = field(default_factory=Answer)
    so_far: tuple[Step, ...] = ()
    """The steps that have run, with their decisions, and the one that is running."""
    to_come: tuple[Step, ...] = ()
    pending: "Pending[Work] | None" = None
    decisions: Mapping[str, object] = field(default_factory=dict)
    outside: Outside = field(default_factory=Outside)

    @property
    def scope(self) -> str:
        """A clause to append, such as " where age is over 40"; empty without a filter."""
        selection = self.find(Selection)
        return selection.said if selection else ""

    def ready_for(self, step: "Symbol | None") -> "Work":
        return self.pending.before(self, step) if self.pending else self

    def having(self, table: Table) -> "Work":
        """The same work on this table, for the rest of the sentence only."""
        return replace(self, table=table, label=self.label if self.label in table.kinds else None)

    def tell(self, **fields: Any) -> "Work":
        """Sets fields of the answer: `headline`, `value`, `metrics`, `importances`."""
        return replace(self, answer=replace(self.answer, **fields))

    def lead(self, headline: str) -> "Work":
        """Sets the headline, and keeps an earlier one as the first note."""
        earlier = (self.answer.headline,) if self.answer.headline else ()
        return self.tell(headline=headline, notes=earlier + self.answer.notes)

    def note(self, *notes: str) -> "Work":
        return self.tell(notes=self.answer.notes + tuple(filter(None, notes)))

    def remark(self, *remarks: str) -> "Work":
        return self.tell(remarks=tuple(dict.fromkeys(self.answer.remarks + tuple(filter(None, remarks)))))

    def used(self, *methods: str) -> "Work":
        return self.tell(methods=tuple(dict.fromkeys(self.answer.methods + methods)))

    def show(self, result: Chart | Listing | Attachment) -> "Work":
        if isinstance(result, Attachment):
            return self.tell(attachments=(*self.answer.attachments, result))
        if isinstance(result, Chart):
            return self.tell(charts=(*self.answer.charts, result))
        return self.tell(listings=(*self.answer.listings, result))

    def suggest(self, question: str, *steps: Step) -> "Work":
        """Offers a button that runs these steps on the same rows."""
        if reshaped := self.find(Reshaped):
            steps = (*reshaped.steps, *steps)
        elif selection := self.find(Selection):
            steps = (step("filter", selection.condition), *steps)
        daw = str(Sentence(steps))
        return self.tell(suggestions=(*self.answer.suggestions, Suggestion(question=question, daw=daw)))

    def decide(self, **arguments: object) -> "Work":
        """Writes what this step chose into its named arguments, so that the finished sentence holds every decision."""
        return replace(self, decisions={**self.decisions, **arguments})
