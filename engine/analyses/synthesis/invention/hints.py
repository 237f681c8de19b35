"""A column as it was asked for: its name, and any hint in it, as in "age 18 to 65" or "plan (basic, pro)"."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from engine.core.errors import UserError

LONGEST = 1000
LARGEST = 1e15
END = r"(?:\d{4}-\d\d-\d\d|-?[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?:[km]\b)?%?)"
OPENS = r"(?:\s*[(\[:]\s*|\s+)"
CLOSES = r"(?:\s*(?P<unit>[^\W\d]+))?\s*[)\]]?"
RANGES = [
    rf"(?:from |between )?(?P<low>{END})\s*(?:to|and|-|–|\.\.)\s*(?P<high>{END})",
    rf"(?:at least|from|since|min|>=)\s*(?P<low>{END})",
    rf"(?P<low>{END})\s*(?:\+|or more)",
    rf"(?P<open>over|above|after|>)\s*(?P<low>{END})",
    rf"(?:up to|at most|until|max|out of|<=)\s*(?P<high>{END})",
    rf"(?P<open>under|below|before|<)\s*(?P<high>{END})",
    r"(?:in|during)\s+(?P<low>(?P<high>\d{4}))",
    rf"(?:around|about|averaging|~)\s*(?P<centre>{END})",
]
SHARE = r"(\d+(?:\.\d+)?)\s*%"


@dataclass(frozen=True)
class Asked:
    name: str
    options: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    low: str | None = None
    high: str | None = None
    """As written: 2024 may be an amount or a year."""
    open_ended: bool = False
    """Whether the one end that is given is itself left out, as by "over"."""
    centre: str | None = None
    share: float | None = None
    """Of the rows that say yes."""

    @property
    def ends(self) -> list[str]:
        return [end for end in (self.low, self.high, self.centre) if end]

    @property
    def decimals(self) -> int:
        return max((len(part) for end in self.ends for part in re.findall(r"\.(\d+)%?$", end)), default=0)


def amount(end: str) -> float:
    digits = re.sub(r"[$€£,%]", "", end.lower())
    try:
        value = float(digits.rstrip("km")) * {"k": 1e3, "m": 1e6}.get(digits[-1], 1)
    except ValueError:
        raise UserError(f'I can\'t use {end} as a number. Write a range like "age 18 to 65".') from None
    if abs(value) > LARGEST:
        raise UserError(f"{end[:20]} is too large a number for me. Use a larger unit, such as millions.")
    return value


def span(end: str) -> pd.Period:
    """The year or the day that an end stands for."""
    try:
        if re.fullmatch(r"(1[7-9]|2[01])\d\d(-\d\d-\d\d)?", end):
            return pd.Period(end)
    except ValueError:
        pass
    raise UserError(f'I can\'t use {end} as a date. Write a range like "2020 to 2024" or "2024-01-01 to 2024-06-30".')


def read(text: str) -> Asked:
    text = " ".join(text.split())
    if not re.search(r"\w", text) or len(text) > LONGEST:
        raise UserError('Give each column a short name, such as "city" or "age 18 to 65".')
    # In "is over 18", the limit is the question.
    for pattern in () if re.match(r"(is|has|was) ", text, re.I) else RANGES:
        if match := re.fullmatch(rf"(?P<name>[^(\[:]+?(?: \(\w+\))?){OPENS}{pattern}{CLOSES}", text, re.I):
            parts = match.groupdict()
            name = " ".join(filter(None, [parts["name"], parts["unit"]]))
            ends = {key: parts.get(key) for key in ("low", "high", "centre")}
            return Asked(name, open_ended=bool(parts.get("open")), **ends)  # type: ignore[arg-type]
    if match := re.fullmatch(rf"([^(\[:]+?){OPENS}(?:about )?{SHARE}(?: yes| true)?[)\]]?", text, re.I):
        if float(match[2]) > 100:
            raise UserError(f"The share of {match[1]} can't be over 100%. Give a smaller one.")
        return Asked(match[1], share=float(match[2]) / 100)
    match = re.fullmatch(r"([^(\[:]+?)\s*[(\[:](.+?)[)\]]?", text) or re.fullmatch(
        r"(.+?) ([\w+-]+(?:/[\w+-]+){2,}|yes/no|true/false|y/n|m/f|male/female)", text, re.I
    )
    if match:
        parting = r",\s*(?:or |and )?|;|\|" if re.search("[,;|]", match[2]) else r" or |/"
        options = [each.strip(" \"'") for each in re.split(parting + "| or ", match[2]) if each.strip(" \"'")]
        if len(options) > 1:
            return weighed(Asked(match[1]), options)
    return Asked(text)


def weighed(asked: Asked, options: list[str]) -> Asked:
    """Options without a share, as "team" in "basic 60%, pro 30%, team", split what is left."""
    shares = [re.fullmatch(rf"(.+?):? \(?{SHARE}\)?", each) for each in options]
    given = [float(match[2]) for match in shares if match]
    unshared = len(options) - len(given)
    if sum(given) > 101 or (not unshared and sum(given) < 99):
        raise UserError(f"The shares in {asked.name} add up to {sum(given):g}%. Make them add up to 100%.")
    weights = [float(match[2]) if match else max(0, 100 - sum(given)) / unshared for match in shares]
    names = [match[1] if match else each for match, each in zip(shares, options, strict=True)]
    return replace(asked, options=tuple(names), weights=tuple(weight / sum(weights) for weight in weights))
