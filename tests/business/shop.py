"""Invented orders with nothing in them but noise, for tests to plant things in."""

import numpy as np
import pandas as pd

PRICES = {"Desk": 400, "Chair": 180, "Laptop": 900, "Mouse": 25, "Paper": 8, "Pens": 5}
CATEGORIES = {"Desk": "Furniture", "Chair": "Furniture", "Laptop": "Tech", "Mouse": "Tech"}


def orders(seed=0, count=6000, start="2025-01-01", days=730):
    """Orders of several lines, from customers of very unequal size, with skewed amounts."""
    random = np.random.default_rng(seed)
    appetite = random.lognormal(0, 0.8, 400)
    customer = random.choice(400, count, p=appetite / appetite.sum())
    heads = pd.DataFrame(
        {
            "order_id": [f"O{number:06}" for number in range(count)],
            "date": pd.Timestamp(start) + pd.to_timedelta(random.integers(0, days, count), unit="D"),
            "customer_id": [f"C{number:03}" for number in customer],
            "region": random.choice(["North", "South", "East", "West"], 400)[customer],
            "channel": random.choice(["Web", "Phone", "Store"], count, p=[0.5, 0.3, 0.2]),
            "risk": random.beta(2, 18, 400)[customer],
        }
    )
    frame = heads.loc[heads.index.repeat(random.integers(1, 4, count))].reset_index(drop=True)
    frame["product"] = random.choice(list(PRICES), len(frame))
    frame["category"] = frame["product"].map(CATEGORIES).fillna("Supplies")
    frame["quantity"] = random.integers(1, 6, len(frame))
    frame["revenue"] = (frame["product"].map(PRICES) * frame.quantity * random.lognormal(0, 0.1, len(frame))).round(2)
    frame["returned"] = np.where(random.random(len(frame)) < frame.pop("risk"), "yes", "no")
    return frame.sort_values("date", kind="stable", ignore_index=True)


def monthly(seed=0, months=30):
    """A row for each month, region and product."""
    random = np.random.default_rng(seed)
    levels = [pd.date_range("2024-01-01", periods=months, freq="MS"), ["North", "South", "East", "West"], list(PRICES)]
    frame = pd.MultiIndex.from_product(levels, names=["month", "region", "product"]).to_frame(index=False)
    usual = np.tile(random.lognormal(8, 0.5, 4 * len(PRICES)), months)
    return frame.assign(sales=(usual * random.lognormal(0, 0.05, len(frame))).round(2))


def during(frame, month, column="date"):
    return frame[column].dt.to_period("M") == month


def thinned(frame, rows, keep, seed=0):
    """The frame with only about this share of these rows."""
    return frame[~rows | (np.random.default_rng(seed).random(len(frame)) < keep)].reset_index(drop=True)
