"""Random well-typed sentences on random tables with gaps, against the same query in SQLite."""

import random
import sqlite3
import statistics
from contextlib import closing
from dataclasses import dataclass, field

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.parser import parse
from tests.samples import attempt


def random_frame(chance):
    def cells(draw):
        return [None if chance.random() < 0.15 else draw() for _ in range(rows)]

    rows = chance.randint(25, 70)
    return pd.DataFrame(
        {
            "line": [float(each) for each in chance.sample(range(rows), rows)],
            "team": cells(lambda: chance.choice("abcd")),
            "site": cells(lambda: chance.choice("pq")),
            "size": cells(lambda: chance.choice("smx")),
            "x": cells(lambda: chance.randint(-20, 60) / 2),
            "y": cells(lambda: float(chance.randint(0, 6))),
        }
    )


class Median(list):
    step = list.append

    def finalize(self):
        known = [each for each in self if each is not None]
        return statistics.median(known) if known else None


@dataclass
class Query:
    """A sentence and its SQL, built up together."""

    chance: random.Random
    words: list[str] = field(default_factory=lambda: ["team", "site", "size"])
    numbers: list[str] = field(default_factory=lambda: ["x", "y"])
    unique: list[str] = field(default_factory=lambda: ["line"])
    """The columns that tell the rows apart, so that any order is a total one."""
    steps: list[str] = field(default_factory=list)
    sql: str = "select * from t"
    made: int = 0
    grouped: bool = False

    def then(self, step, sql):
        self.steps.append(step)
        self.sql = sql.replace("ROWS", f"({self.sql})")

    def name(self):
        self.made += 1
        return f"v{self.made}"

    def number(self, depth=1):
        pick = self.chance.choice
        if not depth or self.chance.random() < 0.5:
            return (pick(self.numbers),) * 2
        (a, a_sql), (b, b_sql) = self.number(depth - 1), self.number(depth - 1)
        when, when_sql = self.condition(0)
        return pick(
            [
                *((f"({a} {sign} {b})", f"({a_sql} {sign} {b_sql})") for sign in "+-*"),
                (f"({a} / 4)", f"({a_sql} / 4.0)"),
                (f"abs({a})", f"abs({a_sql})"),
                (f"ifMissing({a}, {b})", f"coalesce({a_sql}, {b_sql})"),
                (f"if({when}, {a}, {b})", f"case when {when_sql} then {a_sql} when not ({when_sql}) then {b_sql} end"),
            ]
        )

    def condition(self, depth=1):
        pick = self.chance.choice
        if depth and self.chance.random() < 0.4:
            (a, a_sql), (b, b_sql), link = self.condition(0), self.condition(0), pick(["and", "or", "and not"])
            return f"({a} {link} {b})", f"({a_sql} {link} {b_sql})"
        column, sign, limit = pick(self.numbers), pick(["<", ">=", "!="]), pick([1.01, 3.01, 10.01])
        options = [(f"{column} {sign} {limit}",) * 2, (f"not missing({column})", f"{column} is not null")]
        return pick(options + [('team != "a"', "team != 'a'")] * ("team" in self.words))

    def within(self):
        """Some keys, with SQL for a window over them, in which a row with no key is in no group."""
        keys = self.chance.sample(self.words, self.chance.randint(0, min(2, len(self.words))))
        known = " and ".join([f"{key} is not null" for key in keys] or ["1"])
        return f", within: [{', '.join(keys)}]" * bool(keys), f"partition by {', '.join(keys)}" * bool(keys), known

    def filter(self):
        condition, sql = self.condition()
        self.then(f"filter({condition})", f"select * from ROWS where {sql}")

    def filter_groups(self):
        (within, partition, known), (condition, sql) = self.within(), self.condition()
        flagged = f"select *, coalesce(max({sql}) over ({partition}), 0) as hit from ROWS where {known}"
        self.then(f"filter(any({condition}){within})", f"select {self.columns()} from ({flagged}) where hit")

    def derive(self):
        (expression, sql), name = self.number(2), self.name()
        self.then(f'derive("{name}", {expression})', f"select *, {sql} as {name} from ROWS")
        self.numbers.append(name)

    def window(self):
        (within, partition, known), x, name = self.within(), self.chance.choice(self.numbers), self.name()
        group, ordered = f"over ({partition})", f"over ({partition} order by line)"
        options = [
            (f"{x} - mean({x})", f"{x} - avg({x}) {group}"),
            (f"max({x}) + count()", f"max({x}) {group} + count(*) {group}"),
        ]
        if not self.grouped:
            span = f"over ({partition} order by line rows 2 preceding)"
            options += [
                (f"previous({x})", f"lag({x}) {ordered}"),
                (f"next({x}, 2)", f"lead({x}, 2) {ordered}"),
                (f"runningTotal({x})", f"total({x}) {ordered}"),
                (f"movingAverage({x}, 3)", f"case when count(*) {span} = 3 then avg({x}) {span} end"),
                ("rank(y)", f"case when y is not null then rank() over ({partition} order by y desc nulls last) end"),
            ]
        expression, sql = self.chance.choice(options)
        step = f'derive("{name}", {expression}{within}{"" if self.grouped else ", by: line"})'
        self.then(step, f"select *, case when {known} then {sql} end as {name} from ROWS")
        self.numbers.append(name)

    def take(self):
        if len(self.unique) != 1:
            return self.filter()
        (within, partition, known), n, last = self.within(), self.chance.randint(1, 9), self.unique[0]
        numbered = f"select *, row_number() over ({partition} order by {last} desc) as place from ROWS where {known}"
        step = f"sortBy({last}, descending: true) take({n}{within})"
        return self.then(step, f"select {self.columns()} from ({numbered}) where place <= {n}")

    def figure(self):
        (x, x_sql), (y, y_sql), (condition, met) = self.number(), self.number(0), self.condition()
        both = f"filter (where {x_sql} is not null and {y_sql} is not null)"
        plain = self.chance.choice(["x", "y"]) if not self.grouped else None
        options = [
            ("count(", "count(*)"),
            (f"count(where: {condition}, ", f"count(*) filter (where {met})"),
            (f"countWhere({condition}, ", f"total({met})"),
            (f"share({condition}, ", f"avg({met})"),
            (f"mean({x}, where: {condition}, ", f"avg({x_sql}) filter (where {met})"),
            (f'summarize("s", sum({x}) + count(), ', f"sum({x_sql}) + count(*)"),
            (f"spread({x}, ", f"max({x_sql}) - min({x_sql})"),
            *(
                (f"{name}({x}, ", f"{name.replace('mean', 'avg')}({x_sql})")
                for name in ("sum", "mean", "min", "median")
            ),
        ]
        if plain and y in ("x", "y"):
            options += [
                (f"distinct({plain}, ", f"count(distinct {plain})"),
                (f"rate({x}, {y}, ", f"sum({x_sql}) {both} / sum({y_sql}) {both}"),
            ]
        return self.chance.choice(options)

    def aggregate(self):
        keys = self.chance.sample(self.words, self.chance.randint(0, min(2, len(self.words))))
        figures = {self.name(): self.figure() for _ in range(self.chance.randint(1, 3))}
        opening = f"groupBy({', '.join(keys)})" if keys else "overall"
        step = " ".join([opening, *(f'{start}as: "{name}")' for name, (start, _) in figures.items())])
        selected = ", ".join([*keys, *(f"1.0 * ({sql}) as {name}" for name, (_, sql) in figures.items())])
        known = " and ".join(f"{key} is not null" for key in keys)
        self.then(step, f"select {selected} from ROWS" + f" where {known} group by {', '.join(keys)}" * bool(keys))
        self.words, self.numbers, self.unique, self.grouped = keys, list(figures), keys, True

    def columns(self):
        return ", ".join(dict.fromkeys([*self.unique, *self.words, *self.numbers]))


def random_query(chance):
    query = Query(chance)
    for _ in range(chance.randint(1, 5)):
        if query.grouped and not query.words:
            break
        steps = [query.filter, query.filter_groups, query.derive, query.window, query.take, query.aggregate]
        chance.choices(steps, [2, 1, 1, 2, 1, 3])[0]()
    if not query.grouped:
        query.steps.append("showRows")
    return query


def in_order(frame):
    rows = [[None if pd.isna(cell) else cell for cell in row] for row in frame.astype(object).to_numpy().tolist()]
    return sorted(rows, key=lambda row: [str(cell) if isinstance(cell, str) else f"{cell or 0:.4f}" for cell in row])


@pytest.mark.parametrize("seeds", [range(start, start + 25) for start in range(0, 200, 25)], ids=str)
def test_a_sentence_agrees_with_sqlite_and_prints_back(seeds):
    for seed in seeds:
        chance = random.Random(seed)
        frame, query = random_frame(chance), random_query(chance)
        daw = " ".join(query.steps)
        assert parse(str(parse(daw))) == parse(daw)
        with closing(sqlite3.connect(":memory:")) as database:
            database.create_aggregate("median", 1, Median)
            frame.to_sql("t", database, index=False)
            expected = pd.read_sql(f"select {query.columns()} from ({query.sql})", database)
        kinds = {name: Kind.CATEGORY if name in ("team", "site", "size") else Kind.NUMBER for name in frame}
        table = Table(frame.astype({name: "category" for name in frame if kinds[name] is Kind.CATEGORY}), kinds)
        try:
            found = attempt(daw, table).work.answer.table[list(expected.columns)]
        except UserError as error:
            assert expected.empty and "There are no rows" in str(error), (seed, daw, error)
            continue
        assert in_order(found) == [pytest.approx(row, abs=1e-9) for row in in_order(expected)], (seed, daw)
