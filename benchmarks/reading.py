"""Reading and profiling a clean CSV beside plain `pandas.read_csv`, and how soon files past a limit are refused.

Run with `python -m benchmarks.reading`. Exits with 1 if a target is missed.
"""

import gzip
import multiprocessing
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import xlsxwriter
from pyarrow import parquet

from engine.core.errors import UnreadableFile
from engine.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from engine.files.reader import read_file

ROWS = 1_000_000
REPEATS = 3
MOST_TIME = 2
"""Times that of pandas."""
MOST_MEMORY = 3
"""Times the loaded table."""
MOST_REFUSAL_SECONDS = 2

Read = Callable[[Path], pd.DataFrame]


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1800).strftime("%Y-%m-%d")
    orders = {
        "order_id": [f"A{number:07}" for number in range(ROWS)],
        "day": random.choice(days, ROWS),
        "customer_id": random.integers(1, 200_000, ROWS),
        "region": random.choice(["North", "South", "East", "West"], ROWS),
        "product": random.choice([f"Product {number}, boxed" for number in range(500)], ROWS),
        "units": random.integers(1, 30, ROWS),
        "price": random.lognormal(4, 1, ROWS).round(2),
        "discount": np.where(random.random(ROWS) < 0.1, np.nan, random.random(ROWS).round(2)),
        "weight": random.random(ROWS),
        "returned": random.choice(["yes", "no"], ROWS),
    }
    yield "orders: ids, dates, words, numbers", pd.DataFrame(orders)
    yield "ten measurements", pd.DataFrame(random.normal(size=(ROWS, 10)).round(5)).add_prefix("sensor_")


def with_pandas(path: Path) -> pd.DataFrame:
    return pd.read_csv(path)


def with_dawbot(path: Path) -> pd.DataFrame:
    table = read_file(path, path.name).table
    assert table.schema.rows == len(table)
    return table.frame


def timed(read: Read, path: Path) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    started, cpu_started = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - started, time.process_time() - cpu_started


def weighed(read: Read, path: Path) -> tuple[float, float]:
    """Megabytes: how far the process grew, and the table's size. Apart from timing, which watching would slow."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.001):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    frame = read(path)
    done.set()
    watcher.join()
    return (max(sizes) - sizes[0]) / 1e6, frame.memory_usage(deep=True).sum() / 1e6


def in_a_fresh_process(measure: Callable[[Read, Path], tuple[float, float]], read: Read, path: Path) -> list[float]:
    """A small file goes first, so that imports are not counted."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(measure, (read, path.with_stem("small")))
        return list(pool.apply(measure, (read, path)))


def compare(title: str, frame: pd.DataFrame, folder: Path) -> bool:
    path = folder / "table.csv"
    frame.to_csv(path, index=False)
    frame.head(100).to_csv(path.with_stem("small"), index=False)
    print(f"\n{title} ({len(frame):,} rows, {path.stat().st_size / 1e6:.0f} MB), times are the median of {REPEATS}")
    readers = {"pandas.read_csv": with_pandas, "read and profile": with_dawbot}
    times = np.median([[in_a_fresh_process(timed, read, path) for read in readers.values()] for _ in range(REPEATS)], 0)
    sizes = [in_a_fresh_process(weighed, read, path) for read in readers.values()]
    for name, (seconds, cpu), (peak, table) in zip(readers, times, sizes, strict=True):
        print(f"  {name:18} {seconds:5.2f} s ({cpu:.2f} s of CPU)   peak {peak:4.0f} MB   table {table:4.0f} MB")
    slower, larger = times[1, 0] / times[0, 0], sizes[1][0] / sizes[1][1]
    print(f"  time {slower:.2f}x pandas (under {MOST_TIME}), peak {larger:.2f}x the table (under {MOST_MEMORY})")
    return bool(slower < MOST_TIME and larger < MOST_MEMORY)


def files_past_a_limit(path: Path) -> Iterator[str]:
    """Writes each file to `path`, and says what it is."""
    row = b'A0000001,2024-01-31,"Product 1, boxed",North,12,19.99,0.25,yes\n'
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    yield "over the size limit"
    path.write_bytes(row * (MAX_ROWS + 2))
    yield "CSV with too many rows"
    path.write_bytes(gzip.compress(row * (MAX_ROWS + 2), 1))
    yield "gzipped CSV with too many rows"
    path.write_bytes(b'{"day": "2024-01-31", "region": "North", "units": 12}\n' * (MAX_ROWS + 1))
    yield "JSON Lines with too many rows"
    path.write_bytes((b"1," * MAX_COLUMNS + b"1\n") * 20_000)
    yield "CSV with too many columns"
    parquet.write_table(pa.table({"n": np.arange(MAX_ROWS + 1)}), path)
    yield "Parquet with too many rows"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as csv,
    ):
        for _ in range(MAX_UNPACKED_BYTES // 10**6 + 1):
            csv.write(b"0" * 10**6)
    yield "zip that unpacks to too much"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for place in range(50):
            sheet.write_row(place, 0, range(MAX_COLUMNS + 1))
    yield "xlsx with too many columns"


def refusals(folder: Path) -> bool:
    print(f"\nrefusals (under {MOST_REFUSAL_SECONDS} s)")
    path, slowest = folder / "upload", 0.0
    for what in files_past_a_limit(path):
        started = time.perf_counter()
        try:
            read_file(path, "the file")
        except UnreadableFile as refusal:
            seconds = time.perf_counter() - started
            slowest = max(slowest, seconds)
            print(f"  {what:32} {seconds:5.2f} s   {str(refusal).split('. ')[0]}")
        else:
            print(f"  {what:32} was not refused")
            return False
    return slowest < MOST_REFUSAL_SECONDS


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        held = [compare(title, frame, Path(folder)) for title, frame in tables()]
        held.append(refusals(Path(folder)))
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
