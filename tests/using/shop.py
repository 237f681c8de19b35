"""An invented table with a column of every sort that two files can disagree about."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from tests.using.fitted import through_csv

RETURNS = "label(returned) prediction"


@cache
def shop_frame():
    random, rows = np.random.default_rng(0), 240
    price = random.integers(5, 3000, rows)
    frame = pd.DataFrame(
        {
            "order_id": [f"O{number}" for number in range(rows)],
            "branch": random.choice(["007", "012", "120", "X1"], rows),
            "size": random.choice(["1", "2.5", "many", "few"], rows),
            "cover": random.choice(["None", "Part", "Full"], rows),
            "gene": random.choice(["Aa", "aa", "AA"], rows),
            "member": random.choice(["Yes", "No"], rows),
            "gift": random.integers(0, 2, rows),
            "sex": random.choice(["M", "F"], rows),
            "price": [f"${each:,}" for each in price],
            "weight": np.where(random.random(rows) < 0.03, np.nan, random.gamma(2, 3, rows).round(2)),
            "ordered": (pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 20_000, rows), "h")).astype(
                str
            ),
        }
    )
    risk = price / 600 + 2 * (frame.cover == "None") + (frame.branch == "007") + frame.gift + random.normal(size=rows)
    return frame.assign(returned=np.where(risk > 6, "back", "kept"))


@cache
def shop():
    with tempfile.TemporaryDirectory() as folder:
        return through_csv(shop_frame(), Path(folder))
