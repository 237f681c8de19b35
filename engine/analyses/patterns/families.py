"""The families of the pattern operations."""

from engine.analyses.patterns.products import Clusters, Correlations, Projection, Rules
from engine.daw.registry import Goal, family

family(
    "clustering",
    goal=Goal.CLUSTER,
    confirm=True,
    choose="kmeans",
    yields=[Clusters],
    explanation="Sorts the rows into groups whose members resemble one another, and says what sets each group apart. "
    "Any table can be cut into groups, so I also check whether yours are more distinct than chance would make them.",
    illustration="A shop's customers might fall into bargain hunters, weekly regulars and rare big spenders.",
)
family(
    "projection",
    goal=Goal.PROJECT,
    choose="pca2",
    yields=[Projection],
    explanation="Draws many columns as one flat map, on which similar rows lie close together.",
    illustration="Wines measured in 13 ways become dots on a page, and those from one grape gather in one corner.",
)
family(
    "relation",
    choose="correlation",
    explanation="Finds what goes together in the table. Going together does not show that one causes the other.",
)
family(
    "correlation",
    parent="relation",
    goal=Goal.CORRELATE,
    choose="pearson",
    yields=[Correlations],
    explanation="Measures how closely two columns move together, from -1 (one falls as the other rises) through 0 to "
    "1 (they rise together). It does not show that one causes the other.",
    illustration="Ice cream sales rise with the temperature, and heating bills fall with it.",
)
family(
    "associationRules",
    parent="relation",
    goal=Goal.RULES,
    confirm=True,
    choose="apriori",
    yields=[Rules],
    explanation="Finds values that turn up in the same rows more often than chance would have it, as if-then rules.",
    illustration="Of the shoppers who buy bread and butter, 70% also buy milk, against 30% of all shoppers.",
)
family(
    "outliersDetection",
    goal=Goal.OUTLIERS,
    confirm=True,
    choose="isolationForest",
    explanation="Finds the rows that are least like the others, and says what is odd about each. An odd row may be a "
    "mistake or just a rare case, so nothing is removed.",
    illustration="Among expense claims, a taxi ride for 900 stands out, and so does a hotel night for 4.",
)
