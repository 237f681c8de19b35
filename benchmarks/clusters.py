"""How often each test calls clustered noise clear, and finds a real gap: `python -m benchmarks.clusters`."""

import argparse

import numpy as np
import pandas as pd

from engine.analyses.statistics.correlation import clustered_association, clustered_correlation
from engine.analyses.statistics.groups import compare_groups, rank_p
from engine.analyses.statistics.regression import regress
from engine.analyses.survival.estimators import cox_fit, log_rank
from engine.core.estimates import ALPHA, wald

CASES = {"8 even": (8, False, 0.0), "20 uneven": (20, True, 0.0), "60 uneven": (60, True, 0.0)}
CASES |= {"60 uneven, a real gap": (60, True, 1.0)}
"""How many clusters there are, whether their sizes differ, and the effect in standard deviations between clusters."""


def p_values(random: np.random.Generator, count: int, uneven: bool, effect: float) -> dict[str, float]:
    """On one table, in which two rows of a cluster have a correlation of 0.74."""
    sizes = np.ceil(random.lognormal(1.8, 0.8, count)).astype(int) + 1 if uneven else np.full(count, 10)
    clusters = np.repeat(np.arange(count), sizes)
    ward = pd.Series(random.permutation(np.arange(count) % 4)[clusters])
    arm = ward % 2
    x, y = (effect * arm + random.normal(size=count)[clusters] + random.normal(0, 0.6, len(arm)) for _ in range(2))
    wards, arms = ward.astype("category"), arm.astype("category")
    times, events = np.exp(y), pd.Series(random.random(len(y)) < 0.7)
    cox = cox_fit(times, events, arm.to_numpy(float)[:, None], clusters)
    found = {
        "Two averages, taking rows as independent": compare_groups(y, arms, None).p,
        "Two averages": compare_groups(y, arms, clusters).p,
        "Four averages": compare_groups(y, wards, clusters).p,
        "Two shares": compare_groups((y > y.median()) * 1.0, arms, clusters, share=True).p,
        "Ranks": rank_p(y, arms, clusters),
        "A mix of categories": clustered_association(pd.qcut(y, 3), wards, clusters).p,
        "Log-rank": log_rank(times, events, arms, clusters)[1],
        "Cox": wald(cox.coefficients[0], cox.errors[0], cox.freedom[0]).p,
    }
    if not effect:
        found["A slope"] = regress(y, x, [], False, clusters).slope().p
        found["A correlation"] = clustered_correlation(x.to_numpy(), y.to_numpy(), clusters).p
        found["Proportional hazards"] = cox.proportional_p(np.arange(1))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    tables, random = parser.parse_args().tables, np.random.default_rng(0)
    clear = {
        name: (pd.DataFrame(p_values(random, *case) for _ in range(tables)) < ALPHA).mean()
        for name, case in CASES.items()
    }
    print("| Test | " + " | ".join(CASES) + " |\n" + "|---" * (len(CASES) + 1) + "|")
    for test, shares in pd.DataFrame(clear, next(iter(clear.values())).index).iterrows():
        print(f"| {test} | " + " | ".join("" if np.isnan(each) else f"{each:.1%}" for each in shares) + " |")


if __name__ == "__main__":
    main()
