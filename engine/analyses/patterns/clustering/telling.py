"""Clusters in words: whether they are real, what sets each apart, and how they line up with the label."""

import numpy as np
import pandas as pd

from engine.analyses.patterns.clustering.matching import against
from engine.analyses.patterns.clustering.methods import NOISE, Grouping
from engine.analyses.patterns.inputs import rows_file
from engine.analyses.patterns.products import Clusters
from engine.analyses.preparation.matrix import Prepared
from engine.analyses.statistics.correlation import cross_counts
from engine.analyses.statistics.variables import groups_of
from engine.core.answer import Listing
from engine.core.estimates import rounded
from engine.core.names import unused
from engine.core.report import Fit
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, having, listing, percent
from engine.daw.syntax import Name
from engine.daw.work import Work

DISTINCT, WEAK = 0.12, 0.04
"""How far from chance towards perfect separation clusters must go to be called so."""
LEAST_TRAIT = 0.3
TRAITS_TOLD = 3
CLUSTERS_TOLD = 8
MOST_PROFILED = 5
STRAYS = "No cluster"


def tell_clusters(work: Work, prepared: Prepared, found: Grouping, measure: str, method: str) -> Work:
    count, rows = found.labels.max() + 1, counted(len(found.labels), "row")
    names = [f"Cluster {place + 1}" for place in range(count)]
    cells = pd.Categorical.from_codes(np.where(found.labels == NOISE, count, found.labels), [*names, STRAYS])
    labels = pd.Series(cells.remove_unused_categories(), prepared.index, name="cluster")
    sizes = labels.value_counts(sort=False)

    if count > 1 and found.excess >= DISTINCT:
        finding, caveat = f"The {rows}{work.scope} fall into {count} distinct clusters", ""
    elif count > 1 and found.excess >= WEAK:
        finding, caveat = f"The {rows}{work.scope} form {count} weakly separated clusters", ", which overlap"
    else:
        finding = f"I found no natural clusters in the {rows}{work.scope}"
        caveat = f": the {count} below are just a way of slicing them" if count > 1 else ": they form one crowd"
    work = work.lead(f"{finding}{caveat}.").remark(f"Clustered by {listing(prepared.columns)}.")
    metrics = {"clusters": float(count), measure: found.score, f"chance_{measure}": float(found.chance_scores.mean())}
    work = work.tell(value={str(name): int(size) for name, size in sizes.items()}, metrics=metrics)

    clusters = Clusters(labels, finding, tuple(prepared.columns))
    fit = Fit(kind="clusters", subject="", rows=len(labels), inputs=clusters.columns, figures=sizes.to_dict())
    if count > 1:
        traits = _traits(work.table, prepared.columns, labels)
        for name in names[:CLUSTERS_TOLD]:
            own = traits[(traits["cluster"] == name) & (traits["size"] >= LEAST_TRAIT)].drop_duplicates("column")
            told = listing(own["words"].head(TRAITS_TOLD)) or "close to the average throughout"
            work = work.note(f"{name} ({counted(sizes[name], 'row')}, {percent(sizes[name] / len(labels))}): {told}.")
        work = work.note(f"{counted(sizes[STRAYS], 'stray row')} fit no cluster." if STRAYS in sizes else "")
        work = (against(work, clusters, work.label) if work.label else work).remark(
            f"{method} Their separation ({measure}) is {found.score:.2f} out of 1, against "
            f"{found.chance_scores.mean():.2f} for look-alike data with no groups in it."
        )
        work = work.show(_profile(work.table, list(traits["column"].unique()[:MOST_PROFILED]), labels))
    work = work.show(rows_file("The rows with their clusters", work.table.frame, cluster=labels))
    return work.put(clusters).tell(fit=fit)


def _traits(table: Table, columns: list[str], labels: pd.Series) -> pd.DataFrame:
    """Each cluster's departures from the whole, the largest first, sized in standard deviations."""
    frame, traits = table.frame.loc[labels.index, columns], []
    numbers = frame[[name for name in columns if table.kinds[name] is Kind.NUMBER]]
    means, overall = numbers.groupby(labels, observed=True).mean(), numbers.mean()
    for cluster, gaps in ((means - overall) / numbers.std()).iterrows():
        for name in gaps.abs().nlargest(TRAITS_TOLD).dropna().index:
            own, usual = (
                rounded(value, table.units.get(name, "")) for value in (means.at[cluster, name], overall[name])
            )
            words = f"{'higher' if gaps[name] > 0 else 'lower'} {name} (average {own} against {usual} overall)"
            traits.append((cluster, name, abs(gaps[name]), words))
    for name in frame.columns.difference(numbers.columns, sort=False):
        counts = cross_counts(labels, groups_of(Name(name), table)[labels.index])
        shares, usual_shares = counts.div(counts.sum(axis=1), axis=0), counts.sum() / counts.to_numpy().sum()
        for cluster, gaps in (
            ((shares - usual_shares) / np.sqrt(usual_shares * (1 - usual_shares))).fillna(0).iterrows()
        ):
            level = gaps.idxmax()
            own, usual = percent(shares.at[cluster, level]), percent(usual_shares[level])
            traits.append((cluster, name, gaps[level], f"{having(name, level)} ({own} against {usual} overall)"))
    return pd.DataFrame(traits, columns=["cluster", "column", "size", "words"]).sort_values("size", ascending=False)


def _profile(table: Table, columns: list[str], labels: pd.Series) -> Listing:
    grouped = table.frame.loc[labels.index, columns].groupby(labels, observed=True)
    typical = {
        name: grouped[name].mean()
        if table.kinds[name] is Kind.NUMBER
        else grouped[name].agg(lambda c: c.value_counts().idxmax())
        for name in columns
    }
    frame = pd.DataFrame({unused("rows", columns): grouped.size(), **typical})
    return Listing("What is typical of each cluster", frame.reset_index(names=unused("cluster", columns)))
