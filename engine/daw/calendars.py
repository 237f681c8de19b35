"""What steps about dated rows share: a date as an argument, and the table whose calendar counts."""

from typing import Annotated

import pandas as pd
from pydantic import AfterValidator
from pydantic_core import PydanticCustomError

from engine.core.table import Table
from engine.daw.work import Selection, Work


def _written_as_iso(text: str) -> str:
    try:
        if pd.isna(pd.to_datetime(text, format="ISO8601").tz_localize(None)):
            raise ValueError(text)
    except ValueError:
        raise PydanticCustomError("date", 'is not a date such as "2025-03-01" or "2025-03"') from None
    return text


Day = Annotated[str, AfterValidator(_written_as_iso)]


def unfiltered(work: Work, column: str) -> Table:
    """The table before any filter, if these dates are still some of its own: an emptied day was recorded after all."""
    selection, dates = work.find(Selection), work.table.frame[column]
    if selection is None or column not in selection.whole.kinds:
        return work.table
    return selection.whole if selection.whole.frame[column].reindex(dates.index).equals(dates) else work.table
