"""Cells that a format stores as numbers, dates or lists, as text that has only one reading."""

import json
import re
from datetime import timedelta
from typing import Any

from engine.core.several import joined

COULD_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def cell_text(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is float:
        if value.is_integer() and abs(value) < 1e18:
            return str(int(value))
        text = repr(value)
        return f"{text}0" if text[-4:-3] == "." and COULD_BE_THOUSANDS.fullmatch(text) else text
    if value is None:
        return ""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value < timedelta(0) else ''}{minutes // 60}h {minutes % 60}m {seconds}s"
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return joined(map(str, value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return str(value)


def percentage_text(share: float) -> str:
    """Rounding takes off what multiplying adds."""
    return f"{cell_text(round(share * 100.0, 12))}%"
