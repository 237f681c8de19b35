"""Every symbol of DAW, declared once: families (high-level symbols) and the operations that specialise them."""

import importlib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from engine.core.errors import unknown
from engine.daw.syntax import Step
from engine.daw.work import Scene, Work

Run = TypeVar("Run", bound=Callable[..., Work])
DECLARES = re.compile(rb"\n(@operation|@figure|family)\(|from engine.daw.registry import")


class Goal(StrEnum):
    """What a sentence is for. Where its steps have several goals, the last in this order counts."""

    TRANSFORM = "transform"
    DESCRIBE = "describe"
    QUERY = "query"
    PLOT = "plot"
    PROJECT = "project"
    CORRELATE = "correlate"
    RULES = "rules"
    OUTLIERS = "outliers"
    CLUSTER = "cluster"
    COMPARE = "compare"
    FORECAST = "forecast"
    SURVIVAL = "survival"
    PREDICT = "predict"
    DRIVERS = "drivers"
    EXPLAIN = "explain"
    WHATIF = "whatif"
    SYNTHESIZE = "synthesize"


@dataclass(frozen=True, kw_only=True)
class Symbol:
    """What is left unset is inherited from the parent."""

    name: str
    parent: str | None = None
    aliases: Sequence[str] = ()
    description: str | None = None
    """What the step will do, as a clause after "I will": "count the rows". `{name}` is an argument in words, `{label}`
    the target, and a part in [square brackets] is left out when an argument in it is not given."""
    titles: Mapping[str, str] | None = None
    """How the description spells an argument's values, where that differs from DAW."""
    explanation: str | None = None
    """How it works and what it is good for, in two or three plain sentences."""
    illustration: str | None = None
    """An everyday case, in plain words."""
    example: str = ""
    """A whole sentence that runs on the customers table of the reference page."""
    goal: Goal | None = None
    confirm: bool | None = None
    """Whether a person is asked first, because it is slow or changes data."""
    outward: bool | None = None
    """Whether it sends anything beyond the conversation, which is never agreed to by default."""
    needs: Sequence[type] | None = None
    yields: Sequence[type] | None = None
    check: Callable[..., Scene | None] | None = None
    """Called with the scene and every argument by name, before anything runs. Raises `UserError` if the step cannot
    run, and returns a new scene if it changes what later steps see. A step passes its ancestors' checks too."""
    choose: str | Callable[[Scene], str] | None = None
    """For a family: the child that it stands for when a sentence names only the family."""
    run: Callable[..., Work] | None = None

    def lineage(self) -> Iterator["Symbol"]:
        """This symbol, then its ancestors."""
        yield self
        if self.parent:
            yield from symbol(self.parent).lineage()

    def inherited(self, attribute: str) -> Any:
        return next((value for each in self.lineage() if (value := getattr(each, attribute)) is not None), None)

    def is_a(self, *names: str) -> bool:
        return any(each.name in names for each in self.lineage())

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        """The operation's parameters after the work, by their names in DAW."""
        declared = list(inspect.signature(self.run).parameters.values())[1:] if self.run else []
        return {camel_case(parameter.name): parameter for parameter in declared}


_SYMBOLS: dict[str, Symbol] = {}


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name.rstrip("_"))


def family(name: str, **declaration: Any) -> None:
    """Declares a symbol; see `Symbol` for the fields."""
    if name in _SYMBOLS:
        raise ValueError(f"{name} is declared twice")
    _SYMBOLS[name] = Symbol(name=name, **declaration)


def operation(**declaration: Any) -> Callable[[Run], Run]:
    """Declares `def some_name(work, ...) -> Work` as the operation `someName`; its parameters are the arguments."""

    def declare(run: Run) -> Run:
        family(declaration.pop("name", camel_case(run.__name__)), run=run, **declaration)
        return run

    return declare


@cache
def symbols() -> Mapping[str, Symbol]:
    """Every declared symbol. Modules that declare none are left alone, as some are slow to import."""
    engine = Path(__file__).parents[1]
    for path in sorted([*engine.glob("query/**/*.py"), *engine.glob("analyses/**/*.py")]):
        if DECLARES.search(path.read_bytes()):
            parts = path.relative_to(engine.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return _SYMBOLS


def symbol(name: str) -> Symbol:
    found = symbols().get(name) or next((each for each in symbols().values() if name in each.aliases), None)
    if found is None:
        raise unknown("a step", name, symbols())
    return found


def with_decisions(step: Step, decisions: Mapping[str, object]) -> Step:
    """The step with these named arguments, except those that it already gives by position."""
    given = list(symbol(step.name).parameters)[: len(step.arguments)]
    return step.having(**{name: value for name, value in decisions.items() if name not in given})
