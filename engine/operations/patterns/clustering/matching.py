"""How far the clusters agree with a column that was not used to find them."""

from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.work import Work
from engine.operations.patterns.products import Clusters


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
    return work
