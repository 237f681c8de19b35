"""How often each analysis of dated data finds something where nothing happened: `python -m benchmarks.false_alarms`."""

import argparse

import numpy as np
import pandas as pd

from engine.core.estimates import ALPHA
from tests.samples import answer
from tests.series.simulated import KINDS, nothing_happens, series

SENTENCES = {
    "before and after": "compare(sold, by: launched)",
    "trend": "compare(sold, by: date)",
    "correlation": "pearson(sold, other)",
    "intervention": 'intervention(sold, at: "{launch:%Y-%m-%d}")',
    "change points": "changePoints(sold)",
    "seasons": "seasonality(sold)",
    "unusual days": "unusualDays(sold)",
}
REAL = {("trend", "trending"), ("trend", "curving"), ("seasons", "seasonal")}
"""Where there is something to find."""
SIZES = {"48 months": (48, "MS"), "730 days": (730, "D")}


def alarmed(analysis: str, kind: str, size: str, random: np.random.Generator) -> bool:
    frame = series(kind, *SIZES[size], random)
    frame["other"] = nothing_happens(kind, pd.DatetimeIndex(frame["date"]), random)
    launch = frame["date"][int(len(frame) * random.uniform(0.3, 0.8))]
    frame["launched"] = np.where(frame["date"] >= launch, "yes", "no")
    found = answer(SENTENCES[analysis].format(launch=launch), frame)
    return found.metrics["p"] < ALPHA if "p" in found.metrics else bool(found.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="for each cell")
    parser.add_argument("--analyses", nargs="+", choices=SENTENCES, default=list(SENTENCES))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options, random = parser.parse_args(), np.random.default_rng(0)
    print("| Analysis | Series | " + " | ".join(KINDS) + " |\n" + "|---" * (len(KINDS) + 2) + "|")
    for analysis in options.analyses:
        for size in options.sizes:
            cells = [
                "real"
                if (analysis, kind) in REAL
                else f"{np.mean([alarmed(analysis, kind, size, random) for _ in range(options.tables)]):.0%}"
                for kind in KINDS
            ]
            print(f"| {analysis} | {size} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
