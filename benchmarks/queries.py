"""Grouped, windowed and joined questions on 5 million stored rows, beside bare Polars: `python -m benchmarks.queries`.

Ours is timed from the message to the reply, with its chart and files. Polars is given the same rows in memory and
the query written by hand, and draws nothing. Each is the median of five warm runs.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from bot.dialogue.desk import Desk
from engine.charts import render
from engine.core.settings import Settings
from tests.threads import Recorder, Thread, file

CUSTOMERS = 200_000
revenue, month = pl.col("revenue"), pl.col("date").dt.truncate("1mo")
Query = Callable[[pl.LazyFrame, pl.LazyFrame], pl.LazyFrame]
QUESTIONS: dict[str, Query] = {
    "groupBy(region) sum(revenue)": lambda sales, _: sales.group_by("region").agg(revenue.sum()),
    "groupBy(channel) median(revenue)": lambda sales, _: sales.group_by("channel").agg(revenue.median()),
    'filter(date = "2025" and channel = "web") groupBy(region) mean(revenue)': lambda sales, _: (
        sales.filter(pl.col("date").dt.year() == 2025, channel="web").group_by("region").agg(revenue.mean())
    ),
    "groupBy(region, product) sum(revenue) top(1, within: region)": lambda sales, _: (
        sales.group_by("region", "product").agg(revenue.sum()).filter(revenue == revenue.max().over("region"))
    ),
    "groupBy(customer_id) count filter(count > 30) count": lambda sales, _: (
        sales.group_by("customer_id").len().filter(pl.col("len") > 30).select(pl.len())
    ),
    "groupBy(month(date)) sum(revenue) growth": lambda sales, _: (
        sales.group_by(month).agg(revenue.sum()).sort("date").with_columns(revenue.pct_change())
    ),
    "groupBy(region, month(date)) sum(revenue) runningTotal": lambda sales, _: (
        sales.group_by("region", month).agg(revenue.sum()).sort("date").with_columns(revenue.cum_sum().over("region"))
    ),
    "filter(revenue > mean(revenue), within: product) count": lambda sales, _: sales.filter(
        revenue > revenue.mean().over("product")
    ).select(pl.len()),
    'derive("wait", date - previous(date), within: customer_id) mean(wait)': lambda sales, _: sales.select(
        pl.col("date").diff().over("customer_id", order_by="date").mean()
    ),
    'lookup("customers.parquet") groupBy(segment) sum(revenue)': lambda sales, customers: (
        sales.join(customers, on="customer_id", how="left").group_by("segment").agg(revenue.sum())
    ),
    'missingFrom("customers.parquet") count': lambda sales, customers: sales.join(
        customers, on="customer_id", how="anti"
    ).select(pl.len()),
}


def tables(rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)
    ids = pd.Series([f"C{number:06}" for number in range(CUSTOMERS)])

    def some(names: list[str]) -> pd.Categorical:
        return pd.Categorical.from_codes(random.integers(0, len(names), rows), names)

    sales = pd.DataFrame(
        {
            "customer_id": ids.take(random.integers(0, CUSTOMERS, rows)).array,
            "date": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 1096, rows), "D"),
            "region": some(["north", "south", "east", "west", "central"]),
            "channel": some(["web", "shop", "phone"]),
            "product": some([f"item {letter}{number}" for letter in "abcdefgh" for number in range(25)]),
            "quantity": random.integers(1, 9, rows),
            "revenue": random.gamma(2, 50, rows).round(2),
        }
    )
    customers = pd.DataFrame({"customer_id": ids, "segment": random.choice(["small", "medium", "large"], CUSTOMERS)})
    return sales, customers.iloc[1000:]


def median_seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    def once() -> float:
        started = clock()
        work()
        return clock() - started

    return statistics.median([once() for _ in range(6)][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--cpu", action="store_true", help="time the processor, not the clock")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    sales, customers = tables(options.rows)
    bare = [pl.from_pandas(each).lazy() for each in (sales, customers)]
    drawing, draw = [0.0], render.render

    def timed_drawing(*arguments: object) -> object:
        started = clock()
        drawn = draw(*arguments)
        drawing.append(clock() - started)
        return drawn

    render.render = timed_drawing
    channel = Recorder()
    with tempfile.TemporaryDirectory() as home, Desk(Settings(home=Path(home)), channel, in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.say("", file("customers.parquet", customers.to_parquet()))
        thread.say("", file("sales.parquet", sales.to_parquet()))
        print("| Sentence | Ours | Of which the chart | Polars | Ours / (Polars + chart) |\n|---|---|---|---|---|")
        for daw, query in QUESTIONS.items():
            drawing[:] = [0.0]
            ours = median_seconds(lambda daw=daw: thread.send(daw=daw), clock)
            assert channel.posts[-1].outcome.status == "answered", channel.posts[-1].text
            theirs = median_seconds(lambda query=query: query(*bare).collect(engine="in-memory"), clock)
            chart = statistics.median(drawing[-5:])
            print(f"| `{daw}` | {ours:.2f} | {chart:.2f} | {theirs:.2f} | {ours / (theirs + chart):.1f} |", flush=True)


if __name__ == "__main__":
    main()
