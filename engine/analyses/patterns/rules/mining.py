"""Association rules with one or two conditions, counted exactly and kept only if they add something."""

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clustered import likeness
from engine.core.estimates import ALPHA

LEAST_LIFT = 1.1
LEAST_GAIN = 0.05
NONE = -1


def mine(
    held: np.ndarray,
    sources: np.ndarray,
    outcomes: np.ndarray,
    least_rows: int,
    confidence: float,
    clusters: np.ndarray | None,
) -> pd.DataFrame:
    """The rules, those beyond chance first and then by lift, one for each set of items.

    `held` says which items each row has, `sources` which column each item is of, and `outcomes` which items may be
    concluded. A rule is `first` (and `second`) then `then`, as the items' places.
    """
    rows, items = held.shape
    held = np.ascontiguousarray(held)
    matrix = held.astype(np.float32)
    pairs = (matrix.T @ matrix).astype(float)
    singles = np.diag(pairs)
    frequent = (pairs >= least_rows) & (sources[:, None] != sources)
    simple = pairs / np.maximum(singles, 1)[:, None]

    first, then = np.nonzero(frequent & outcomes)
    found = [(first, np.full(len(first), NONE), then, pairs[first, then], singles[first], singles[then] / rows)]
    for item in range(items):
        # Apriori's pruning: three items can be frequent together only if each pair of them is.
        partners = np.flatnonzero(frequent[item])
        among = held.compress(held[:, item], axis=0).take(partners, axis=1).astype(np.float32)
        triples = among.T @ among
        wanted = (triples >= least_rows) & frequent[np.ix_(partners, partners)] & outcomes[partners]
        i, j = np.nonzero(wanted & (partners > item)[:, None])
        second, then = partners[i], partners[j]
        known = np.maximum.reduce([simple[item, then], simple[second, then], singles[then] / rows])
        found.append((np.full(len(i), item), second, then, triples[i, j], pairs[item, second], known))

    columns = ["first", "second", "then", "rows", "out_of", "known"]
    rules = pd.DataFrame(dict(zip(columns, map(np.concatenate, zip(*found, strict=True)), strict=True)))
    rules = rules.astype({"rows": int, "out_of": int})
    tried = len(rules)
    rules = rules.assign(confidence=rules["rows"] / rules["out_of"], usual=singles[rules["then"]] / rows)
    rules["lift"] = rules["confidence"] / rules["usual"]
    gains = (rules["second"] == NONE) | (rules["confidence"] >= rules["known"] + LEAST_GAIN)
    rules = rules[gains & (rules["confidence"] >= confidence) & (rules["lift"] >= LEAST_LIFT)]
    # A rule must beat the best that fewer conditions already give, by more than chance among all the rules tried.
    p = _chance(rules, 1)
    if clusters is not None:
        likely = p * tried < ALPHA
        p[likely] = _chance(rules[likely], _design_effects(rules[likely], held, clusters))
    rules = rules.assign(clear=p * tried < ALPHA).sort_values(["clear", "confidence"], ascending=False, kind="stable")
    repeats = pd.DataFrame(np.sort(rules[["first", "second", "then"]].to_numpy(), axis=1)).duplicated().to_numpy()
    return rules[~repeats].sort_values(["clear", "lift", "rows"], ascending=False, kind="stable")


def _chance(rules: pd.DataFrame, inflation: np.ndarray | float) -> np.ndarray:
    """The binomial test's p value, on counts that are shrunk to what they are worth."""
    hits, misses = (each.to_numpy() / inflation for each in (rules["rows"], rules["out_of"] - rules["rows"]))
    return scipy.special.betainc(hits, misses + 1, rules["known"].to_numpy())


def _design_effects(rules: pd.DataFrame, held: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Kish's, from how alike a cluster's rows are in the conclusion, and how many of them meet the conditions."""
    alike = {item: likeness(pd.Series(held[:, item]), clusters) for item in set(rules["then"])}
    conditions = list(zip(rules["first"], rules["second"], strict=True))
    columns, typical = np.ascontiguousarray(held.T), {}
    for first, second in set(conditions):
        sizes = np.bincount(clusters[columns[first] if second == NONE else columns[first] & columns[second]])
        typical[first, second] = (sizes**2).sum() / sizes.sum()
    return 1 + (np.array([typical[each] for each in conditions]) - 1) * rules["then"].map(alike).to_numpy(float)
