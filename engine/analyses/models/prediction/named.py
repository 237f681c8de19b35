"""The models that can be asked for by name. A setting that is not given is searched for, and written back."""

from typing import Annotated, Literal

from pydantic import Field

from engine.analyses.models.prediction.zoo.fitting import Depth, Positive, Trees, named
from engine.daw.registry import operation
from engine.daw.work import Work

MinSplit = Annotated[int, Field(ge=2)]
Neighbours = Annotated[int, Field(ge=1, le=1_000)]
Weights = Literal["uniform", "distance"]
Distance = Annotated[int, Field(ge=1, le=2)]
Base = Literal["tree", "extraTree", "svm"]

NEIGHBOURS = (
    "Finds the k rows most like the one in question and goes by them, equally or with the nearest counting most. "
    "With p = 1 the columns' differences are added up; with p = 2 the distance is a straight line."
)
FOREST = "Grows many decision trees, each on a random draw of the rows, and averages them. A depth of 0 means no limit."
ADA_BOOST = "Adds small models one after another, each paying most attention to the rows missed so far."


@operation(
    parent="classification",
    description="predict {label} with a random forest, and test it on rows it has not seen",
    explanation=FOREST,
    example="label(churned) randomForestClassifier",
)
def random_forest_classifier(
    work: Work,
    trees: Trees | None = None,
    criterion: Literal["gini", "entropy"] | None = None,
    min_split: MinSplit | None = None,
    depth: Depth | None = None,
) -> Work:
    shape = {"trees": trees, "criterion": criterion, "min_split": min_split, "depth": depth}
    return named(work, "randomForestClassifier", classify=True, **shape)


@operation(
    parent="classification",
    description="predict {label} with a logistic regression, and test it on rows it has not seen",
    explanation="Adds up the columns, each with a weight, and turns the total into a chance. A smaller c keeps the "
    "weights smaller.",
    example="label(churned) logisticRegression",
)
def logistic_regression(work: Work, c: Positive | None = None) -> Work:
    return named(work, "logisticRegression", classify=True, c=c)


@operation(
    parent="classification",
    description="predict {label} from the most similar rows, and test that on rows not seen",
    explanation=NEIGHBOURS,
    example="label(churned) kNeighborsClassifier",
)
def k_neighbors_classifier(
    work: Work, k: Neighbours | None = None, weights: Weights | None = None, p: Distance | None = None
) -> Work:
    return named(work, "kNeighborsClassifier", classify=True, k=k, weights=weights, p=p)


@operation(
    parent="classification",
    description="predict {label} with AdaBoost, and test it on rows it has not seen",
    explanation=ADA_BOOST,
    example="label(churned) adaBoostClassifier",
)
def ada_boost_classifier(work: Work, trees: Trees | None = None, base: Base | None = None) -> Work:
    return named(work, "adaBoostClassifier", classify=True, trees=trees, base=base)


@operation(
    parent="classification",
    description="predict {label} with a random forest feeding a logistic regression, and test it on rows it has not "
    "seen",
    explanation="A random forest's verdict becomes one more column for a logistic regression. The regression learns "
    "only from verdicts on rows that the forest had not seen.",
    example="label(churned) logisticRegressionForest",
)
def logistic_regression_forest(work: Work, c: Positive | None = None) -> Work:
    return named(work, "logisticRegressionForest", classify=True, c=c)


@operation(
    parent="classification",
    description="predict {label} with a support vector machine feeding a tree, and test it on rows it has not seen",
    explanation="A support vector machine draws a smooth border between the classes, and each row's distance from it "
    "becomes one more column for a decision tree.",
    example="label(churned) supportVectorTree",
)
def support_vector_tree(work: Work, depth: Depth | None = None) -> Work:
    return named(work, "supportVectorTree", classify=True, depth=depth)


@operation(
    parent="regression",
    description="estimate {label} with a straight-line model, and test it on rows it has not seen",
    explanation="Adds up the columns, each with the weight that makes the squared errors smallest.",
    example="label(spend) linearRegression",
)
def linear_regression(work: Work) -> Work:
    return named(work, "linearRegression", classify=False)


@operation(
    parent="regression",
    description="estimate {label} with a ridge regression, and test it on rows it has not seen",
    explanation="A straight-line model that keeps its weights small, the more so the larger alpha is. That steadies it "
    "when columns are many or alike.",
    example="label(spend) ridgeRegression",
)
def ridge_regression(work: Work, alpha: Annotated[float, Field(ge=0, le=1e6)] | None = None) -> Work:
    return named(work, "ridgeRegression", classify=False, alpha=alpha)


@operation(
    parent="regression",
    description="estimate {label} with a random forest, and test it on rows it has not seen",
    explanation=FOREST,
    example="label(spend) randomForestRegressor",
)
def random_forest_regressor(
    work: Work, trees: Trees | None = None, min_split: MinSplit | None = None, depth: Depth | None = None
) -> Work:
    return named(work, "randomForestRegressor", classify=False, trees=trees, min_split=min_split, depth=depth)


@operation(
    parent="regression",
    description="estimate {label} with AdaBoost, and test it on rows it has not seen",
    explanation=ADA_BOOST,
    example="label(spend) adaBoostRegressor",
)
def ada_boost_regressor(work: Work, trees: Trees | None = None, base: Base | None = None) -> Work:
    return named(work, "adaBoostRegressor", classify=False, trees=trees, base=base)
