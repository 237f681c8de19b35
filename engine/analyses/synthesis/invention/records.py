"""Columns that belong together, such as a city and its country, drawn from one line of the catalogue."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.analyses.synthesis.invention.catalogue import first_names, lines_of
from engine.analyses.synthesis.invention.columns import Column
from engine.core.wording import listing

HOME = "United States"
SALARY_SPREAD, WEIGHT_SPREAD, PRICE_SPREAD = 0.12, 0.15, 0.15


@dataclass
class Drawn:
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    countries: np.ndarray | None = None
    """Where each row lives, if a column says."""
    notes: list[str] = field(default_factory=list)


def draw(columns: list[Column], rows: int, subject: str, random: np.random.Generator) -> Drawn:
    """A second column for the same field, such as a destination beside an origin, takes a line of its own."""
    groups: dict[tuple[str, int], list[Column]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for column in columns:
        groups[column.meaning.detail, seen[column.meaning.key]].append(column)
        seen[column.meaning.key] += 1
    drawn = Drawn()
    earlier: dict = {}
    for (record, _), group in groups.items():
        lines = lines_of(record)
        if record == "place" and not any(each.is_hinted or each.meaning.key not in ("city", "state") for each in group):
            lines = lines[lines.country == HOME]
        picks = random.integers(len(lines), size=rows)
        if record in earlier:
            picks = (earlier[record] + random.integers(1, len(lines), size=rows)) % len(lines)
        earlier.setdefault(record, picks)
        picks = _as_hinted(group, lines, picks, drawn, random)
        chosen = lines.iloc[picks]
        for column in (each for each in group if not each.asked.options):
            drawn.columns[column.name] = _varied(column, chosen[column.meaning.key], subject, random)
        if record == "place" and drawn.countries is None:
            drawn.countries = chosen.country.to_numpy()
    return drawn


def _as_hinted(
    group: list[Column], lines: pd.DataFrame, picks: np.ndarray, drawn: Drawn, random: np.random.Generator
) -> np.ndarray:
    """Fills the columns that list their own values, and picks lines that agree with the first of them."""
    listed = [each for each in group if each.asked.options]
    unmatched = []
    for column in listed:
        options = column.asked.options
        chosen = random.choice(len(options), len(picks), p=column.asked.weights)
        drawn.columns[column.name] = np.array(options, object)[chosen]
        known = lines[column.meaning.key].str.casefold()
        for place, option in enumerate(options if column is listed[0] else ()):
            fitting = np.flatnonzero(known == first_names("countries").get(option.lower(), option).casefold())
            if len(fitting):
                picks = np.where(chosen == place, random.choice(fitting, len(picks)), picks)
            else:
                unmatched.append(option)
    if unmatched and (others := [each.name for each in group if not each.asked.options]):
        drawn.notes.append(
            f"I don't know what goes with {listing(unmatched)}, so in those rows {listing(others)} may not fit."
        )
    if len(listed) > 1:
        drawn.notes.append(f"I drew {listing(each.name for each in listed)} separately, so they may not fit.")
    return picks


def _varied(column: Column, cells: pd.Series, subject: str, random: np.random.Generator) -> np.ndarray:
    match column.meaning.key:
        case "salary":
            return (cells.to_numpy(float) * random.lognormal(0, SALARY_SPREAD, len(cells))).round(-2)
        case "pet weight":
            return (cells.to_numpy(float) * random.lognormal(0, WEIGHT_SPREAD, len(cells))).round(1)
        case "product price":
            # A list of products has many of each kind; in a list of orders, a product keeps its price.
            spread = PRICE_SPREAD * (subject == "product")
            return (np.ceil(cells.to_numpy(float) * random.lognormal(0, spread, len(cells))) - 0.01).round(2)
        case "rating":
            return cells.to_numpy(int)
    return cells.to_numpy()
