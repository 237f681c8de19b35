"""The fixed part of the planner's prompt. It is the same for every question, so that a provider can cache it."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from engine.daw.arguments import described
from engine.daw.functions import FUNCTIONS, Shape
from engine.daw.registry import Symbol, symbols
from engine.daw.syntax import node

FOLDER = Path(__file__).parent
NEVER_WRITTEN = ("preparation", "pictureStep", "network", "lassoPlot", "tableAssociationRules", "postRows")
"""Enrichment adds these, or they are no step for a table."""
WRITTEN_ANYWAY = ("ignore", "kFold", "splitByTime")
NAME_SUFFICES = ("prediction", "performance", "featureSelection", "clustering", "projection", "contributions")
EXPLAINED = ("rework", "reshape", "scope", "business", "experiment", "survey", "pastSeries", "forecast", "shareOfTotal")
"""The families whose explanations say what a step does to a table. Others' tell a person how a method works."""
NO_EXAMPLE = (
    *("figure", "combine", "ranking", "talk", "plot", "modelUse", "reading", "finish", "tableChange", "preparation"),
    *("relation", "outliersDetection", "featureImportance", "featureImportancePlot", "behaviour", "synthesis"),
)
"""Their arguments speak for themselves, or the worked examples show them."""
UNSHOWN = ("where", "as", "found", "replies")
"""The first two are told once for all figures. The others hold what a run found out, for its replay."""
KINDS = {Shape.SCALAR: "Of each row", Shape.AGGREGATE: "Aggregates", Shape.WINDOW: "Windows"}


@cache
def instructions() -> str:
    examples = [line for line in (FOLDER / "examples.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
    return "\n".join(
        [
            (FOLDER / "instructions.txt").read_text("utf-8"),
            "# Functions",
            *_functions(),
            "\n# Steps\n`?` marks an optional argument, and `...` any number of them.",
            *_steps(),
            "\n# Examples\nA line that starts with + follows the one before.",
            *(line.replace(" ;; ", "\n  ") for line in examples),
        ]
    )


def is_written(symbol: Symbol) -> bool:
    """Whether a planner has any need of it."""
    return symbol.name in WRITTEN_ANYWAY or not symbol.is_a(*NEVER_WRITTEN)


def _functions() -> Iterator[str]:
    for shape, kind in KINDS.items():
        meanings = (each.meaning for each in FUNCTIONS.values() if each.meaning and each.shape is shape)
        yield f"{kind}: " + "; ".join(each.replace("`", "").rstrip(".") for each in meanings) + "."


def _in_order() -> list[Symbol]:
    """Not in the order of declaration, which goes by what a process imported first and would defeat a cache."""
    return sorted(symbols().values(), key=lambda each: each.name)


def _steps(parent: str | None = None, said: set[str] | None = None) -> Iterator[str]:
    """A line for each step, family by family. `said` holds the sentences so far, which related steps often repeat."""
    said = set() if said is None else said
    for symbol in [each for each in _in_order() if each.parent == parent]:
        if symbol.name in NAME_SUFFICES:
            members = [_signature(each) for each in _in_order() if each.run and each.is_a(symbol.name)]
            yield f"{symbol.name}{' alone picks the usual one' if symbol.choose else ''}; by name: {' '.join(members)}"
            continue
        if is_written(symbol) and (line := _line(symbol, said)):
            yield line
        yield from _steps(symbol.name, said)


def _line(symbol: Symbol, said: set[str]) -> str:
    sentences = re.split(r"(?<=\.) (?=[A-Z`])", symbol.explanation or "")
    if not symbol.is_a(*EXPLAINED):
        sentences = [each for each in sentences if "`" in each]
    explained = [each for each in sentences if each and each not in said]
    said.update(explained)
    if not symbol.run:
        kind = "alone picks the usual one of the next steps" if symbol.choose else "steps"
        return " ".join([f"{symbol.name} {kind}:", *explained]) if explained or symbol.choose else ""
    does = re.sub(r"\[.*?\]|[{}]|, and test it.*", "", symbol.inherited("description") or "")
    shown = symbol.parameters and not symbol.is_a(*NO_EXAMPLE)
    example = symbol.example.removeprefix("label(churned) prediction ")
    parts = [f"{_signature(symbol)}:", does and f"{does}.", *explained, f"E.g. {example}" if shown else ""]
    return " ".join(filter(None, parts))


def _signature(symbol: Symbol) -> str:
    shown = [_parameter(name, each) for name, each in symbol.parameters.items() if name not in UNSHOWN]
    return f"{symbol.name}({', '.join(shown)})" if shown else symbol.name


def _parameter(name: str, parameter: inspect.Parameter) -> str:
    choices = "|".join(re.findall(r'"[^"]*"', described(parameter.annotation)))
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"{choices or name}..."
    if parameter.default is parameter.empty:
        return f"{name}: {choices}" if choices else name
    if choices or parameter.default in (None, ()):
        return f"{name}?: {choices}" if choices else f"{name}?"
    return f"{name}?: {node(parameter.default)}"
