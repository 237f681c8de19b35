"""Dates as people and programs write them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.files.grid import matching

MONTHS = (
    "january janvier januar jänner enero janeiro gennaio januari janv ene gen",
    "february février februar febrero fevereiro febbraio februari févr fev fév",
    "march mars märz marzo março maart mrz mär mrt",
    "april avril abril aprile avr abr",
    "may mai mayo maio maggio mei mag",
    "june juin juni junio junho giugno giu",
    "july juillet juli julio julho luglio juil lug",
    "august août agosto augustus ago",
    "september septembre septiembre setembro settembre sept set",
    "october octobre oktober octubre outubro ottobre okt out ott",
    "november novembre noviembre novembro",
    "december décembre dezember diciembre dezembro dicembre déc dez dic",
)
MONTH_NUMBERS = {name: place for place, names in enumerate(MONTHS, 1) for name in (*names.split(), names[:3])}
# Hours ahead of UTC. IST is left out: it is India's, Ireland's and Israel's.
ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "hst": -10, "brt": -3}
ZONES |= {"sgt": 8, "hkt": 8, "awst": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "sast": 2}

_NAME = rf"(?P<name>{'|'.join(sorted(MONTH_NUMBERS, key=len, reverse=True))})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_CLOCK = (
    r"(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:(?P<zone>[a-z]{1,4}) ?)?(?P<offset>[-+]\d\d?(?::?\d\d)?)?"
)
_TIME = rf"(?:(?:t|,? +(?:at |- )?|[:_]){_CLOCK})?"
_YEAR = r"(?P<year>[12]\d{3}|9999)"
_ANY_YEAR = r"'?(?P<year>[12]\d{3}|9999|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
DAY_FORMS = (
    rf"{_YEAR}(?:[-/年]|\. ?)(?P<month>\d\d?)(?:[-/月]|\. ?)(?P<day>\d\d?)[日.]?{_TIME}",
    rf"{_WEEKDAY}(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_ANY_YEAR}{_TIME}",
    rf"{_WEEKDAY}(?P<first>\d\d?)\. ?(?P<next>\d\d?)\. ?{_YEAR}{_TIME}",
    rf"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d){_TIME}",
    rf"{_WEEKDAY}{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | de )?{_ANY_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}[-/ ] ?{_DAY}(?:[-/ ]|, ?){_ANY_YEAR}{_TIME}",
    rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}{_TIME}",
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK} {_YEAR}",
)
MONTH_FORMS = (
    rf"{_YEAR}(?:[-/]| ?m)(?P<month>\d\d)",
    r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
    rf"{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
    rf"{_NAME}(?:-| ?')(?P<year>\d\d)",
    rf"{_YEAR}[-/ ]{_NAME}",
)
QUARTER_FORMS = (rf"{_YEAR}[-/ ]?q(?P<quarter>[1-4])", rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}")
FORMS = DAY_FORMS + MONTH_FORMS + QUARTER_FORMS
NOT_A_DATE = np.datetime64("NaT", "us")


@dataclass(frozen=True)
class Dates:
    """An entry for each text, NaT where it is no date. The two readings differ only for the likes of 03/04/2025."""

    day_first: np.ndarray
    month_first: np.ndarray
    only_day_first: int
    only_month_first: int
    """How many texts can be read in that order alone."""
    offsets: np.ndarray
    """Minutes ahead of UTC; NaN where no zone is stated."""

    @property
    def found(self) -> np.ndarray:
        return ~np.isnat(self.day_first)

    @property
    def unsure(self) -> np.ndarray:
        return self.found & (self.day_first != self.month_first)


def dates_in(texts: pa.Array, last_year: int = 2049) -> Dates:
    """The texts as dates. A year of two digits is the latest that is not after `last_year`."""
    texts = pc.utf8_lower(texts)
    readings = np.full((2, len(texts)), NOT_A_DATE)
    offsets = np.full(len(texts), np.nan, np.float32)
    left = np.flatnonzero(texts.is_valid().to_numpy(zero_copy_only=False))
    for form in FORMS:
        fits = matching(texts.take(left), form) if len(left) else np.zeros(0, bool)
        if fits.any():
            places, left = left[fits], left[~fits]
            parts = pc.extract_regex(texts.take(places), f"^{form}$")
            part = {entry.name: column for entry, column in zip(parts.type, parts.flatten(), strict=True)}
            readings[:, places] = _readings(part, last_year)
            offsets[places] = _offset_minutes(part)
    day, month = readings
    return Dates(
        day_first=np.where(np.isnat(day), month, day),
        month_first=np.where(np.isnat(month), day, month),
        only_day_first=int(np.count_nonzero(np.isnat(month) & ~np.isnat(day))),
        only_month_first=int(np.count_nonzero(np.isnat(day) & ~np.isnat(month))),
        offsets=offsets,
    )


def _numbers(texts: pa.Array | None) -> np.ndarray:
    if texts is None:
        return np.zeros(1)
    return pc.replace_substring(pc.utf8_lpad(texts, 1, "0"), ",", ".").cast(pa.float64()).to_numpy()


def _readings(part: dict[str, pa.Array], last_year: int) -> np.ndarray:
    """The dates with the day first, and with the month first."""
    year = _numbers(part["year"])
    if "first" in part:
        first, second = _numbers(part["first"]), _numbers(part["next"])
        if _is_year_first(first, second, year):
            orders = [(first, second, year)] * 2
        else:
            orders = [(year, second, first), (year, first, second)]
    else:
        if "name" in part:
            places = pc.index_in(part["name"], pa.array(list(MONTH_NUMBERS))).to_numpy()
            month = np.array(list(MONTH_NUMBERS.values()))[places]
        else:
            month = _numbers(part["month"]) if "month" in part else _numbers(part["quarter"]) * 3 - 2
        orders = [(year, month, _numbers(part["day"]) if "day" in part else np.ones(1))] * 2
    return np.array([_days(*order, last_year) + _time_of_day(part) for order in orders])


def _is_year_first(first: np.ndarray, second: np.ndarray, last: np.ndarray) -> bool:
    """Whether the likes of 24-01-31 start with the year: it is no day, or it stands still while the last part runs."""
    if last.max() > 31 or last.min() < 1 or second.max() > 12:
        return False
    return first.max() > 31 or (first.min() > 12 and last.max() >= 28 and len(np.unique(last)) > 4 * np.ptp(first) + 4)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray, last_year: int) -> np.ndarray:
    year = np.where(year < 100, last_year - (last_year - year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(int)
    return np.where((month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months), days, NOT_A_DATE)


def _time_of_day(part: dict[str, pa.Array]) -> np.ndarray:
    hour, minute, second = (_numbers(part.get(name)) for name in ("hour", "minute", "second"))
    if "half" in part:
        hour = np.where(matching(part["half"], ".+"), hour % 12 + 12 * matching(part["half"], "p.+"), hour)
    time = np.round((hour * 3600 + minute * 60 + second) * 1e6).astype("timedelta64[us]")
    return np.where((hour <= 24) & (minute < 60) & (second < 61), time, np.timedelta64("NaT", "us"))


def _offset_minutes(part: dict[str, pa.Array]) -> np.ndarray:
    if "offset" not in part:
        return np.full(1, np.nan)
    offset = _numbers(pc.replace_substring_regex(part["offset"], "[+:]", ""))
    size = np.abs(offset)
    stated = np.sign(offset) * np.where(size < 24, size * 60, size // 100 * 60 + size % 100)
    named = pa.array(list(ZONES.values()), pa.float64()).take(pc.index_in(part["zone"], pa.array(list(ZONES))))
    return np.where(matching(part["offset"], ".+"), stated, named.to_numpy(zero_copy_only=False) * 60)
