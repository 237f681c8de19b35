"""The association rule operations."""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.patterns.products import Rules
from engine.analyses.patterns.rules.items import MOST_ITEMS, Items, basket_columns, of_baskets, of_rows
from engine.analyses.patterns.rules.mining import NONE, mine
from engine.analyses.preparation.recipe import input_columns
from engine.analyses.preparation.scores import echoes
from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster, units_for
from engine.analyses.statistics.variables import require_rows, scale_of
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import Scene, Work

Share = Annotated[float, Field(gt=0, le=1)]
FEWEST_ROWS = 4
MOST_TOLD, MOST_LISTED, MOST_DOUBTFUL = 3, 200, 10


def _sources(stage: Scene | Work, columns: tuple[str, ...]) -> tuple[list[str], str | None]:
    """The columns that items come from, and the one that rules must conclude with, if any."""
    schema = stage.schema if isinstance(stage, Scene) else stage.table.schema
    if len(columns) > 1:
        return list(dict.fromkeys(columns)), stage.label if stage.label in columns else None
    focus = columns[0] if columns else stage.label
    inputs = [name for name in input_columns(stage) if schema[name].kind is not Kind.DATE]
    inputs.sort(key=lambda name: schema[name].kind is Kind.NUMBER)
    return list(dict.fromkeys([*filter(None, [focus]), *inputs])), focus


def _check(scene: Scene, columns: tuple[str, ...], basket: str | None, **_: object) -> None:
    if basket_columns(scene.schema, columns, basket):
        return
    if basket:
        raise UserError(f"Name the one column that holds the items in each {basket}.")
    names = _sources(scene, columns)[0]
    for name in names:
        scale_of(Name(name), scene.schema)
    if len(names) < 2:
        raise UserError(
            "Rules need at least two columns of categories or numbers. Identifiers and free text don't count."
        )


@operation(
    parent="associationRules",
    description="look for values that turn up together[ in {columns}], as if-then rules",
    example="apriori(plan, support_calls, churned)",
    check=_check,
)
def apriori(
    work: Work,
    *columns: Column,
    support: Share | None = None,
    confidence: Share | None = None,
    basket: Column | None = None,
    cluster: Cluster = None,
) -> Work:
    table, focus, nouns = work.table, None, "rows"
    require_rows(len(table), FEWEST_ROWS, "look for rules")
    if baskets := basket_columns(table.schema, columns, basket):
        support, confidence, nouns = support or 0.01, confidence or 0.2, "baskets"
        work, units = units_for(work, [], cluster)
        items = of_baskets(table, *baskets, support)
        work = work.decide(basket=Name(baskets[0])).remark(
            "Took each {} as a basket, and {} as its items.".format(*baskets)
        )
    else:
        names, focus = _sources(work, columns)
        # A rare outcome has no rule that is both common and usually right.
        support, confidence = support or (0.02 if focus else 0.05), confidence or (0.2 if focus else 0.5)
        if len(columns) < 2:
            work, names = _without_collinear(work, names)
        keys = {*(cluster or ()), *(each.key for each in table.grain.entities)} - set(columns)
        names = [name for name in names if name not in keys]
        work, units = units_for(work, names, cluster)
        items = of_rows(units.table, names, support)
        nouns = units.row.plural if units.row else nouns
    total = len(items.held)
    outcomes = items.sources == focus if focus else np.ones(len(items.words), bool)
    least = max(2, math.ceil(support * total - 1e-9))
    rules = mine(items.held, items.sources, outcomes, least, confidence, units.clusters(items.rows))
    work = work.decide(support=support, confidence=confidence).remark(
        f"Looked for rules with one or two conditions that cover at least {percent(support)} of {nouns} and hold at "
        f"least {percent(confidence)} of the time.",
        f"To keep the search short I left out {items.left_out}." if items.left_out else "",
    )
    return brief(_tell(work, rules, items, nouns))


def _without_collinear(work: Work, names: list[str]) -> tuple[Work, list[str]]:
    """Two columns that hold nearly the same numbers would fill the list with rules that say so."""
    collinear = echoes(work.table, names[:MOST_ITEMS], work.seed)
    work = work.remark(f"Left out for nearly repeating another column: {listing(collinear)}." if collinear else "")
    return work, [name for name in names if name not in collinear]


def _tell(work: Work, rules: pd.DataFrame, items: Items, nouns: str) -> Work:
    total, count = len(items.held), int(rules["clear"].sum())
    rules = rules.head(min(count, MOST_LISTED) or MOST_DOUBTFUL)
    conditions = [
        [place for place in pair if place != NONE] for pair in zip(rules["first"], rules["second"], strict=True)
    ]
    frame = pd.DataFrame(
        {
            "if": [" and ".join(items.words[place] for place in places) for places in conditions],
            "then": [items.words[place] for place in rules["then"]],
            "support": rules["rows"] / total,
            "confidence": rules["confidence"],
            "lift": rules["lift"],
            nouns: rules["rows"],
            "beyond chance": rules["clear"].map({True: "yes", False: "no"}),
        }
    )
    told: dict[frozenset[object], str] = {}
    for rule, places in zip(rules.itertuples(), conditions, strict=True):
        # The same columns at their other values would only repeat the point.
        told.setdefault(
            frozenset(items.sources[[*places, rule.then]]),
            f"{items.condition(places, nouns)}, {items.shares[rule.then]} is {percent(rule.confidence)} "
            f"({rule.rows:,} of {rule.out_of:,}), against {percent(rule.usual)} overall.",
        )
    among = f"in the {total:,} {nouns}{work.scope}"
    if count:
        first, *rest = list(told.values())[:MOST_TOLD]
        work = work.lead(first).note(*rest)
        listed = f"; the file has the strongest {MOST_LISTED}" if count > MOST_LISTED else ""
        work = work.note(
            f"I found {counted(count, 'rule')} beyond chance {among}{listed}. A rule is a pattern, not a cause."
        )
    else:
        work = work.lead(f"I found no rule {among} that chance could not explain.")
        work = work.note(
            *(f"The nearest, which may be chance: {each[0].lower()}{each[1:]}" for each in list(told.values())[:1])
        )
    return work.tell(metrics={"rules": float(count)}).put(Rules(frame))


@operation(
    parent="plot",
    description="list the rules in a table",
    explanation="Lists each rule with its support (the share of all rows that it covers), its confidence (how often it "
    "holds when its conditions do) and its lift (how many times the usual rate that is).",
    illustration="Bread and butter, then milk: support 8%, confidence 70%, lift 2.3.",
    example="apriori tableAssociationRules",
    needs=[Rules],
)
def table_association_rules(work: Work) -> Work:
    rules = work.get(Rules).table
    return (
        work
        if rules.empty
        else work.show(Listing("Rules", rules, ("support", "confidence"), file="csv", in_chat=False))
    )
