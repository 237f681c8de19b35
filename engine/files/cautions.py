"""Things in a table that were read as written, but that would mislead someone who did not know of them."""

import re

import numpy as np

from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.layout.totals import SURELY_A_TOTAL
from engine.files.remarks import Remarks, quoted

STAND_INS = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)


def note_cautions(table: Table, remarks: Remarks) -> None:
    for name, cells in table.frame.items():
        if table.kinds[name] is Kind.NUMBER:
            values = cells.to_numpy()
            lowest = np.fmin.reduce(values)
            if lowest in STAND_INS and not ((values > lowest) & (values < lowest / 2)).any():
                remarks.note(f"kept {lowest:g} as a number in", name, "though it may mean missing")
        elif table.kinds[name] is Kind.CATEGORY:
            words = cells.cat.categories[:1000]
            total = next((word for word in words if re.fullmatch(SURELY_A_TOTAL, word, re.I)), None)
            if total and len(words) > 1:
                remarks.note(f"kept the {quoted(total)} rows of", name, "among the data, so sums include them")
        elif table.kinds[name] is Kind.TEXT and not cells.count():
            remarks.note("found no values in", name)
