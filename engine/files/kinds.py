"""The kind of each column of a typed frame."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.core.errors import UserError
from engine.core.names import ENTITIES, is_code_name, words_of
from engine.core.schema import Kind
from engine.core.table import Table, distinct_count, yes_value

STRINGS = pd.StringDtype("pyarrow", na_value=np.nan)
FEW = 20
MOST_CATEGORIES = 1000
SAMPLE = 500
DRAWN = 20_000
# These codes name a class that many rows may share, where an id names one thing.
CLASS_CODES = {"code", "sku", "zip", "zipcode", "postcode", "fips"}
# These count 1, 2, 3 as a row number does, and are measurements all the same.
STEP_WORDS = {"year", "quarter", "month", "week", "day", "hour", "minute", "time", "t", "period", "step", "epoch"}
STEP_WORDS |= {"age", "rank", "x", "dose", "round", "level", "size", "count"}


def table_of(frame: pd.DataFrame, given: Mapping[str, Kind] | None = None) -> Table:
    """The frame as a Table: a kind for each column, `given` or inferred, and the dtype that goes with it."""
    columns, kinds = {}, {}
    for label, cells in frame.items():
        name = str(label)
        plain = _plain(cells.set_axis(pd.RangeIndex(len(frame))))
        wanted = (given or {}).get(name)
        if wanted is Kind.YES_NO and not _is_yes_no(plain):
            raise UserError(f"I can't read {name} as yes/no: it has values other than a yes and a no. Try a category.")
        kinds[name] = wanted or _kind(name, plain)
        columns[name] = _stored_as(plain, kinds[name])
    return Table(pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False), kinds)


def _plain(cells: pd.Series) -> pd.Series:
    """The cells as int64, float64, naive dates, strings or a Categorical of strings."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        if pd.api.types.is_string_dtype(cells.cat.categories):
            return cells
        return cells.cat.rename_categories(str)
    if cells.dtype == object:
        held = pd.api.types.infer_dtype(cells)
        if held in ("date", "datetime"):
            cells = pd.to_datetime(cells)
        elif held in ("boolean", "integer", "floating", "mixed-integer-float", "decimal"):
            cells = cells.astype("Float64" if held != "decimal" else "float64")
    if pd.api.types.is_datetime64_any_dtype(cells):
        return cells.dt.tz_localize(None) if cells.dt.tz else cells
    if not pd.api.types.is_numeric_dtype(cells):
        return cells if cells.dtype == STRINGS else cells.astype(STRINGS)
    if cells.dtype == "int64":
        return cells
    if not pd.api.types.is_float_dtype(cells) and not cells.hasnans:
        return cells.astype("int64" if cells.empty or int(cells.max()) < 2**63 else STRINGS)
    values = cells.to_numpy("float64", na_value=np.nan)
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    whole = _are_whole(values[:SAMPLE]) and _are_whole(values)
    return pd.Series(values.astype("int64") if whole else values, copy=False)


def _are_whole(values: np.ndarray) -> bool:
    return bool(((values == np.floor(values)) & (np.abs(values) <= 2**53)).all())


def _kind(name: str, cells: pd.Series) -> Kind:
    if pd.api.types.is_datetime64_any_dtype(cells):
        return Kind.DATE
    if pd.api.types.is_numeric_dtype(cells):
        return _kind_of_numbers(name, cells)
    present = int(cells.count())
    if not present:
        return Kind.TEXT
    filled = cells.dropna() if present < len(cells) else cells
    drawn = filled.iloc[np.random.default_rng(0).choice(present, DRAWN, replace=False)] if present > DRAWN else filled
    counts = drawn.value_counts(sort=False).to_numpy()
    distinct = int(np.count_nonzero(counts))
    if distinct <= 2 and _is_yes_no(cells) and distinct_count(cells) == 2:
        return Kind.YES_NO
    # How often two rows agree does not depend on the table's length, as the number of different values does.
    pairs = len(drawn) * (len(drawn) - 1)
    scattered = distinct > FEW and (
        MOST_CATEGORIES * (counts * (counts - 1)).sum() < pairs or distinct > 0.9 * len(drawn)
    )
    sample = drawn.iloc[:: max(1, len(drawn) // SAMPLE)].astype(STRINGS)
    wordy = sample.str.count(r"\s+").mean() >= 4
    if wordy and (distinct > MOST_CATEGORIES or distinct > max(FEW, 0.5 * len(drawn)) or _are_sentences(sample)):
        return Kind.TEXT
    if is_code_name(name) and (distinct == present > 1 or (distinct > FEW and words_of(name)[-1] not in CLASS_CODES)):
        return Kind.IDENTIFIER
    return Kind.IDENTIFIER if scattered else Kind.CATEGORY


def _are_sentences(sample: pd.Series) -> bool:
    return sample.is_unique and sample.str.len().mean() > 45


def _kind_of_numbers(name: str, cells: pd.Series) -> Kind:
    values = cells.dropna().to_numpy() if cells.hasnans else cells.to_numpy()
    if not len(values) or not (cells.dtype == "int64" or (_are_whole(values[:SAMPLE]) and _are_whole(values))):
        return Kind.NUMBER
    if values.min() == 0 and values.max() == 1:
        return Kind.YES_NO
    if is_code_name(name) or name == "index":
        distinct = distinct_count(cells)
        names_rows = is_code_name(name) or bool((np.diff(values) > 0).all())
        if names_rows and (distinct > FEW or distinct == len(cells) > 1):
            return Kind.IDENTIFIER
    if name.casefold() in ENTITIES:
        distinct = distinct_count(cells)
        # Each is a row's own, or they are numbered from 1 with none left out.
        if distinct > FEW and (distinct == len(values) or (values.min() == 1 and values.max() == distinct)):
            return Kind.IDENTIFIER
    running = len(values) >= 10 and values[0] in (0, 1) and values[-1] - values[0] == len(cells) - 1
    if (
        running
        and (np.diff(values) == 1).all()
        and not STEP_WORDS & {word.removesuffix("s") for word in words_of(name)}
    ):
        return Kind.IDENTIFIER
    return Kind.NUMBER


def _stored_as(cells: pd.Series, kind: Kind) -> pd.Series:
    numeric = pd.api.types.is_numeric_dtype(cells)
    if kind is Kind.CATEGORY or (kind is Kind.YES_NO and not numeric):
        return cells.astype("category")
    if kind in (Kind.TEXT, Kind.SEVERAL) or (kind is Kind.IDENTIFIER and not numeric):
        return cells.astype(STRINGS)
    return cells


def _is_yes_no(cells: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(cells):
        return bool((cells.isna() | (cells == 0) | (cells == 1)).all())
    return yes_value(cells.astype("category").cat.categories) is not None
