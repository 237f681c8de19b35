"""Says which group of users does best, and whether that is more than chance."""

import pandas as pd
import scipy

from engine.core.estimates import ALPHA
from engine.core.wording import percent


def rates_compared(hits: pd.Series, out_of: pd.Series, by: str, verb: str) -> tuple[str, str]:
    """A chart's title and a sentence, such as "referral converts most: 24%, against 9% for paid". Users are
    independent, so a chi-square test of all the groups at once tells whether there is a leader at all."""
    rates = (hits / out_of).dropna()
    overall = percent(hits.sum() / out_of.sum())
    if len(rates) < 2 or rates.nunique() == 1:
        return f"Every {by} {verb} alike, at {overall}", ""
    best, worst = rates.idxmax(), rates.idxmin()
    counts = pd.concat([hits, out_of - hits], axis=1).loc[rates.index]
    if scipy.stats.chi2_contingency(counts).pvalue >= ALPHA:
        return (
            f"No {by} clearly {verb} more than another",
            f"By {by} it runs from {percent(rates[worst])} ({worst}) to {percent(rates[best])} ({best}), a spread "
            "that chance alone could give.",
        )
    title = f"{best} {verb} most: {percent(rates[best])}"
    return f"{title}, against {overall} overall", f"{title}, against {percent(rates[worst])} for {worst}."
