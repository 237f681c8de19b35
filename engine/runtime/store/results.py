"""A run's tables of results, whole and with their types, which its report holds only as text to read."""

import io
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from engine.core.answer import Listing
from engine.core.spelling import spelt
from engine.core.table import PIXELS
from engine.core.wording import label
from engine.daw.registry import Goal
from engine.runtime.store.database import Store
from engine.runtime.store.files import key_of
from engine.runtime.store.models import Job

NO_FINDINGS = (None, Goal.TRANSFORM, Goal.SYNTHESIZE)
"""The goals whose answers are tables or files to take away, and not findings to report."""
LATEST_ONLY = ": the latest only"
"""How the title of a copy for chat ends."""


def _folder(job: Job) -> str:
    return key_of(job.conversation_id, "runs", job.id, "tables")


def keep_results(store: Store, job: Job, listings: Iterable[Listing]) -> None:
    for place, listing in enumerate(each for each in listings if not each.title.endswith(LATEST_ONLY)):
        frame = listing.frame.drop(columns=PIXELS, errors="ignore").reset_index(drop=True)
        # Parquet needs names that differ, and one type for each column.
        stored = pd.DataFrame({str(column): _of_one_type(cells) for column, (_, cells) in enumerate(frame.items())})
        names, fractions = (list(map(label, each)) for each in (frame.columns, listing.fractions))
        stored.attrs = {"title": listing.title, "columns": names, "fractions": fractions}
        store.files.write(stored.to_parquet(), f"{_folder(job)}/{place}.parquet")


def _of_one_type(cells: pd.Series) -> pd.Series:
    cells = cells.infer_objects()
    typed = pd.api.types.is_any_real_numeric_dtype(cells) or pd.api.types.is_datetime64_dtype(cells)
    return cells if typed else spelt(cells)


def results_of(store: Store, job: Job) -> list[Listing]:
    """In the answer's order. A run from before 0.3.0 has none."""
    found = []
    for key in sorted(store.files.under(_folder(job)), key=lambda key: int(Path(key).stem)):
        frame = pd.read_parquet(io.BytesIO(store.files.read(key)))
        about = frame.attrs
        found.append(Listing(about["title"], frame.set_axis(about["columns"], axis=1), tuple(about["fractions"])))
    return found
