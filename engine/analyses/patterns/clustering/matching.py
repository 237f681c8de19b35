"""How far the clusters agree with a column that was not used to find them."""

from dataclasses import replace

import pandas as pd

from engine.analyses.patterns.products import Clusters
from engine.analyses.statistics.charts import counts_listing
from engine.analyses.statistics.correlation import cross_counts
from engine.analyses.statistics.variables import complete, group_name, groups_of
from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.estimates import rounded
from engine.core.names import unused
from engine.core.schema import Kind
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name
from engine.daw.work import Work

MOST_CLASSES = 30
CLOSE, PARTIAL = 0.75, 0.2
OWN_CLUSTER = 0.95
"""A value has a cluster to itself when this much of each is in the other."""
NOTABLE_PART = 0.1


@operation(
    goal=Goal.CLUSTER,
    needs=[Clusters],
    description="see how far the groups match {column}",
    explanation="Counts each cluster's rows by a column's values, and says which values have a cluster to themselves "
    "and which are mixed.",
    illustration="Do the groups found from people's spending turn out to be the plans that they are on?",
    example="kmeans(k: 3) clusterMatch(plan)",
)
def cluster_match(work: Work, column: Column) -> Work:
    clusters = work.get(Clusters)
    rows = [each for each in work.answer.listings if not each.in_chat]
    told = against(work.tell(notes=(), listings=()), clusters, column)
    if not told.answer.notes:
        raise UserError(f"{column} has no few groups or amounts to match the clusters with. Name another column.")
    headline, *notes = told.answer.notes
    work = told.tell(headline=headline, notes=(*notes, work.answer.headline), listings=(*told.answer.listings, *rows))
    if "adjusted_rand" not in told.answer.metrics:
        return work
    work = work.used(f"The clusters were compared with {column} by the adjusted Rand index.")
    return work.put(replace(clusters, matched=column))


def against(work: Work, clusters: Clusters, name: str) -> Work:
    """The work with notes on how the clusters line up with this column, if they can be."""
    from sklearn.metrics import adjusted_rand_score

    table, labels = work.table, clusters.labels
    if not table.frame[name][labels.index].count():
        return work
    used = "was itself used" if name in clusters.columns else "was not used"
    if not has_classes(table.schema, name):
        if table.kinds[name] is not Kind.NUMBER:
            return work
        means = table.frame[name].groupby(labels, observed=True).mean().dropna()
        each = listing(f"{rounded(mean, table.units.get(name, ''))} in {cluster}" for cluster, mean in means.items())
        return work.note(f"{name} {used} to make the clusters. It averages {each}.")
    (groups, classes), _ = complete(
        labels.rename(unused("cluster", [name])), groups_of(Name(name), table)[labels.index]
    )
    if classes.nunique() > MOST_CLASSES:
        return work
    counts, agreement = cross_counts(groups, classes), adjusted_rand_score(classes.cat.codes, groups.cat.codes)
    shares, usual = counts.div(counts.sum(axis=1), axis=0), counts.sum() / len(classes)
    # With two classes the rarer is the one of interest, even where it is nowhere the majority.
    shown = shares.idxmax(axis=1) if len(usual) > 2 else pd.Series(usual.idxmin(), shares.index)
    each = listing(
        f"{cluster} is {percent(shares.at[cluster, c])} {group_name(name, c)}" for cluster, c in shown.items()
    )
    how = (
        "closely match"
        if agreement >= CLOSE
        else "partly match"
        if agreement >= PARTIAL
        else "do not line up neatly with"
    )
    work = work.note(f"The clusters {how} {name}, which {used} to make them: {each}.")
    if agreement >= PARTIAL:
        work = work.note(_apart_and_mixed(counts, name))
    return work.tell(metrics={**work.answer.metrics, "adjusted_rand": float(agreement)}).show(counts_listing(counts))


def _apart_and_mixed(counts: pd.DataFrame, name: str) -> str:
    of_cluster, of_value = counts.div(counts.sum(axis=1), axis=0), counts / counts.sum()
    apart = [
        group_name(name, value)
        for value in counts
        if ((of_cluster >= OWN_CLUSTER) & (of_value >= OWN_CLUSTER))[value].any()
    ]
    mixes = {tuple(counts.columns[shares >= NOTABLE_PART]) for _, shares in of_cluster.iterrows()}
    mixed = [listing(group_name(name, value) for value in values) for values in sorted(mixes) if len(values) > 1]
    strays = int(counts.to_numpy().sum() - counts.max(axis=1).sum())
    said = [
        f"{listing(apart)} {'stands' if len(apart) == 1 else 'each stand'} apart." if apart else "",
        f"The mixing is between {', and between '.join(mixed)}." if mixed else "",
        f"{counted(strays, 'row')} of {counts.to_numpy().sum():,} differ from most of their cluster." if strays else "",
    ]
    return " ".join(filter(None, said))
