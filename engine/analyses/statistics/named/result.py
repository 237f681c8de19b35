"""What a named test gives, and the reply that every one of them shares."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.statistics.effects import digits
from engine.core.estimates import ALPHA, rounded
from engine.core.wording import p_value, upper_first
from engine.daw.work import Work


@dataclass(frozen=True)
class Result:
    test: str
    p: float
    symbol: str = ""
    statistic: float = np.nan
    freedom: tuple[float, ...] = ()

    @property
    def clear(self) -> bool:
        return self.p < ALPHA

    def __str__(self) -> str:
        """As a paper reports it, such as "paired t-test, t(9) = 4.06, p = 0.003"."""
        freedom = ", ".join(str(int(each)) if each % 1 == 0 else digits(each) for each in self.freedom)
        symbol = f"{self.symbol}({freedom})" if freedom else self.symbol
        value = f"{self.statistic:,.10g}" if self.statistic % 0.5 == 0 else rounded(self.statistic)
        statistic = f"{symbol} = {value}, " if np.isfinite(self.statistic) else ""
        return f"{self.test}, {statistic}{p_value(self.p)}"


def reported(work: Work, result: Result, finding: str, figures: str, size: str) -> Work:
    statistic = {"statistic": float(result.statistic)} if np.isfinite(result.statistic) else {}
    return (
        work.lead(f"{finding}{': ' if figures else ''}{figures} ({result}, {size}).")
        .tell(value=float(result.p), metrics={"p": float(result.p), **statistic})
        .used(f"Tested two-sided, on {size}: {result}.")
    )


def hedged(result: Result, claim: str, scope: str) -> str:
    """The claim if the test bears it out. It opens with a word of ours, not with a column's name."""
    return upper_first(claim) + scope if result.clear else f"There is no clear evidence that {claim}{scope}"
