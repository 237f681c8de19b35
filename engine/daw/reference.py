"""Prints the reference page, `docs/daw.md`, from the registry."""

import inspect
import re
from collections.abc import Iterator

from engine.core.characteristics import Characteristic
from engine.core.wording import listing
from engine.daw import dictionary
from engine.daw.arguments import described
from engine.daw.functions import FUNCTIONS, Shape
from engine.daw.registry import Symbol, symbols
from engine.daw.syntax import node

KINDS = {Shape.SCALAR: "Each row", Shape.AGGREGATE: "Aggregate", Shape.WINDOW: "Window"}

INTRODUCTION = """\
# DAW

<!-- Written by `make docs` from the declarations in engine/. Do not edit. -->

Each question becomes a sentence of DAW (Data Analysis Workflow), a small closed language. You can write one yourself,
in chat or with `dawbot run FILE SENTENCE`.

    filter(age > 40 and region = "North") groupBy(plan) mean(spend) barPlot

A sentence is a row of steps. Arguments go in brackets, in order or as `name: value`. Columns are bare, or in
`` `back quotes` `` when they hold spaces or signs; words and dates are in double quotes; lists are in square brackets.
Each query step takes a table and gives one, so any can follow any other: [Queries](queries.md) shows how.
The whole sentence is checked against the table before any of it runs. A step that has to ask writes the reply into
its arguments, so a finished run's sentence replays without asking.

The examples use an invented table of customers with the columns customer_id, signed_up, region, plan, age, income,
spend, support_calls, months and churned, in a thread that also holds regions.csv and more.csv.
"""

EXPRESSIONS = """\
## Expressions

Operators, loosest first: `or`; `and`; `not`; `=` `!=` `<` `<=` `>` `>=` `in [..]` `contains` `between .. and ..`;
`+` `-`; `*` `/`. A comparison with a missing value is neither true nor false. A written date is a span: `"2024"`,
`"2024Q1"`, `"2024-03"` or `"2024-03-31"`. One date minus another is a number of days. A yes/no column also serves as
a condition, and as 0 or 1. A category on a scale can be compared: `answer >= "Agree"`.

| Kind | Function | Gives |
|---|---|---|"""

ENRICHMENT = """\
## Enrichment

A sentence gains the steps that good practice calls for, and never loses a step or an argument. The dataset's
characteristics ({characteristics}) select entries of the pipeline dictionary: an entry applies when the dataset has
all of its characteristics, and the most specific wins. Needleman-Wunsch alignment (match 3, mismatch -1, gap -2,
divided by the pipeline's length) picks among those, and the steps that the sentence lacks are merged in.

The dictionary's {count} entries are generated from these rules. A step marked with a characteristic is there only when
the dataset has it.

| For | Pipeline |
|---|---|
{rules}

To add entries, set `DAWBOT_PIPELINES` to a YAML file. Yours win over equally good built-in ones.

```yaml
- when: [missingValues, strongCorrFeatures]
  serves: [clustering]
  pipeline: removeMissingValues correlatedFeaturesRemove normalization clustering pca2 scatterplot
```
"""


def _children(parent: str | None) -> list[Symbol]:
    return [each for each in symbols().values() if each.parent == parent]


def _section(symbol: Symbol, depth: int) -> Iterator[str]:
    yield f"{'#' * min(depth, 4)} {symbol.name}"
    does = re.sub(r"\[.*?\]", "", symbol.inherited("description") or "") if symbol.run else ""
    facts = [
        does[:1].upper() + re.sub(r"{(\w+)}", r"*\1*", does[1:]) + "." if does else "",
        symbol.explanation,
        f"Also spelt {listing(f'`{alias}`' for alias in symbol.aliases)}." if symbol.aliases else "",
        "Confirmed before it runs." if symbol.confirm else "",
        f"Alone, it means `{symbol.choose}`." if isinstance(symbol.choose, str) else "",
        "Alone, it means the step below that fits the table." if callable(symbol.choose) else "",
    ]
    yield " ".join(filter(None, facts))
    yield "\n".join(_parameter(name, each) for name, each in symbol.parameters.items())
    yield f"```\n{symbol.example}\n```" if symbol.example else ""
    # Operations first, so that none appears to belong to a sub-family above it.
    for child in sorted(_children(symbol.name), key=lambda each: (each.run is None, each.name.lower())):
        yield from _section(child, depth + 1)


def _parameter(name: str, parameter: inspect.Parameter) -> str:
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"- `{name}`: any number, each {described(parameter.annotation)}"
    default = parameter.default
    optional = (
        "" if default is parameter.empty else " (optional)" if default in (None, ()) else f" (default {node(default)})"
    )
    return f"- `{name}`: {described(parameter.annotation)}{optional}"


def _rule_step(part: str | tuple[Characteristic, str]) -> str:
    return part if isinstance(part, str) else f"{part[1]}<sup>{part[0]}</sup>"


def page() -> str:
    functions = [
        f"| {KINDS[function.shape]} | {function.meaning.replace(': ', ' | ', 1)} |"
        for function in FUNCTIONS.values()
        if function.meaning
    ]
    rules = [f"| {serves} | {' '.join(map(_rule_step, rule))} |" for serves, rule in dictionary.RULES]
    roots = sorted(_children(None), key=lambda each: each.name.lower())
    parts = [
        INTRODUCTION,
        "Steps: " + ", ".join(f"[{each.name}](#{each.name.lower()})" for each in roots) + ".",
        "\n".join([EXPRESSIONS, *functions]),
        ENRICHMENT.format(
            characteristics=", ".join(Characteristic), count=len(list(dictionary.generate())), rules="\n".join(rules)
        ),
        *(part for root in roots for part in _section(root, 2)),
    ]
    return "\n\n".join(part.strip() for part in parts if part)


if __name__ == "__main__":
    print(page())
