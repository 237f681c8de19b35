import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.characteristics import Characteristic, characteristics, label_characteristics
from engine.core.errors import UserError
from engine.daw import dictionary, reference
from engine.daw.alignment import align
from engine.daw.enrichment import enrich
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.registry import symbols
from engine.daw.syntax import Sentence
from engine.daw.work import Scene
from engine.files.kinds import table_of
from tests.samples import customers


def planned(daw, table=None, extra=()):
    table = table or customers()
    return make_plan(parse(daw), Scene(table.schema), characteristics(table), extra)


@settings(derandomize=True, deadline=None)
@given(st.text("abc", max_size=6), st.text("abc", max_size=6))
def test_alignment_scores_as_trying_every_alignment_does(first, second):
    @cache
    def best(one, other):
        if not one or not other:
            return -2 * len(one + other)
        paired = best(one[1:], other[1:]) + (3 if one[0] == other[0] else -1)
        return max(paired, best(one[1:], other) - 2, best(one, other[1:]) - 2)

    score, pairs = align(first, second, str.__eq__)
    assert score == best(first, second)
    assert all(first[i] == second[j] for i, j in pairs)


ALL_STEPS = [step for each in symbols().values() if each.example for step in parse(each.example).steps]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(ALL_STEPS), min_size=1, max_size=6), st.sets(st.sampled_from(list(Characteristic))))
def test_enrichment_never_loses_or_reorders_a_step_or_an_argument(steps, found):
    steps = [step for step in steps if not symbols()[step.name].is_a("finish")]
    enriched = iter(enrich(Sentence(tuple(steps)), dictionary.generate(found)).steps)
    assert all(step in enriched for step in steps)


def test_the_datasets_characteristics_decide_what_is_added():
    clean = table_of(customers().frame[["age", "spend", "support_calls"]])
    assert str(planned("clustering", clean).sentence) == "standardization kmeans pca2 scatterplot"
    assert str(planned("label(churned) clustering(k: 3)").sentence) == (
        "label(churned) missingValuesHandle removeFeatures labelRemove standardization kmeans(k: 3) pca2 labelAppend "
        "scatterplot"
    )


def test_a_step_that_was_asked_for_takes_the_place_of_its_familys_default():
    names = [step.name for step in planned("fillMissingValues normalization dbscan").sentence.steps]
    assert not {"missingValuesHandle", "standardization", "kmeans"} & set(names)


def test_the_labels_kind_picks_the_model_and_a_step_gets_what_it_needs():
    assert "autoClassification" in str(planned("label(churned) roc").sentence)
    assert "autoRegression featureImportance featureImportancePlot" in str(
        planned("label(spend) featureImportance").sentence
    )


def test_a_style_applies_to_the_chart_that_enrichment_adds():
    assert (
        str(planned('groupBy(plan) count style(title: "x")').sentence)
        == 'groupBy(plan) count figurePlot style(title: "x")'
    )


def test_the_documented_file_extends_the_dictionary(tmp_path):
    path = tmp_path / "pipelines.yml"
    path.write_text(re.search(r"```yaml(.*?)```", reference.page(), re.DOTALL)[1])
    frame = customers().frame[["age", "income", "spend"]].assign(twice=lambda each: each.age * 2)
    assert str(planned("clustering", table_of(frame), dictionary.load(path)).sentence) == (
        "removeMissingValues correlatedFeaturesRemove normalization kmeans pca2 scatterplot"
    )


def test_a_wrong_dictionary_file_is_named(tmp_path):
    path = tmp_path / "wrong.yml"
    path.write_text("- {serves: [clustering], pipeline: kmeens}")
    with pytest.raises(UserError, match=r'wrong\.yml.*Did you mean "kmeans"'):
        dictionary.load(path)


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("mean(agee)", 'Did you mean "age"'),
        ("meen(age)", 'Did you mean "mean"'),
        ("mean(region)", "needs a column of numbers"),
        ("mean", "it takes"),
        ("kmeans(k: 0)", "should be greater"),
        ("kmeans(clusters: 3)", "an argument of kmeans"),
        ("prediction", "which column is the outcome"),
        ("label(plan) regression", "plan"),
        ("filter(age > 3)", "asks for nothing"),
        ("standardization", "asks for nothing"),
    ],
)
def test_a_sentence_that_cannot_run_is_refused_with_its_reason(daw, reason):
    with pytest.raises(UserError, match=reason):
        planned(daw)


def test_each_characteristic_is_found_where_it_was_planted_and_not_elsewhere():
    random = np.random.default_rng(0)
    plain = pd.DataFrame(random.uniform(size=(60, 2)), columns=["a", "b"])
    planted = {
        "missingValues": plain.assign(a=plain.a.mask(plain.index == 0)),
        "categorical": plain.assign(c=["x", "y", "z"] * 20),
        "zeroVariance": plain.assign(c=1.5),
        "outliers": plain.assign(a=plain.a.mask(plain.index == 0, 50)),
        "moreFeatures": plain.assign(c=random.uniform(size=60), d=random.uniform(size=60)),
        "strongCorrFeatures": plain.assign(c=1 - plain.a),
        "uninformativeFeatures": plain.assign(c=[f"K{row}" for row in range(60)]),
    }
    assert not characteristics(table_of(plain))
    assert {name: characteristics(table_of(frame)) for name, frame in planted.items()} == {
        name: {name} for name in planted
    }
    assert characteristics(table_of(planted["categorical"][["c"]])) == {"categorical", "onlyCategorical"}
    assert label_characteristics(customers().schema, "spend") == {"hasLabel"}
    assert label_characteristics(customers().schema, "plan") == {"hasLabel", "hasCategoricalLabel"}
