import io
import json
import pickle
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from engine.analyses.models import smooth
from engine.analyses.models.fitting import folds_of, steadily
from engine.analyses.models.portfolio import fit_portfolio
from engine.analyses.models.problem import pose
from engine.analyses.models.using.portable import portable
from engine.analyses.models.using.subject import model_of as model_in
from engine.analyses.preparation.recipe import Recipe
from engine.files.kinds import table_of
from tests.prediction.tables import noise
from tests.samples import answer, customers, customers_frame, said
from tests.using.fitted import after, model_of
from tests.using.shop import RETURNS, shop, shop_frame

WITHOUT_DAWBOT = """
import json, pickle, sys
sys.modules.update(dict.fromkeys(["actions", "bot", "daw_corpus", "engine", "nlu"]))
import pandas, skops.io
rows, types = pandas.read_csv("rows.csv"), skops.io.get_untrusted_types(file="model.skops")
models = [pickle.load(open("model.pkl", "rb")), skops.io.load("model.skops", trusted=types)]
found = [[each.predict(rows).tolist(), each.predict_proba(rows).tolist(), list(each.classes_)] for each in models]
print(json.dumps([types, found]))
"""


def test_both_files_predict_as_dawbot_does_where_dawbot_cannot_be_imported(tmp_path):
    work = after('cutoff(recall: 0.9) downloadModel("pickle") downloadModel', RETURNS, shop())
    for file in work.answer.attachments:
        (tmp_path / f"model.{file.suffix}").write_bytes(file.content)
    shop_frame().iloc[:, -2::-1].to_csv(tmp_path / "rows.csv", index=False)
    ran = subprocess.run([sys.executable, "-c", WITHOUT_DAWBOT], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    types, found = json.loads(ran.stdout)
    packages = {name.partition(".")[0] for name in types}
    assert packages <= {"sklearn", "lightgbm", "pandas", "numpy", *sys.stdlib_module_names}
    expected = model_in(work).bag.predict(shop().frame)
    for predictions, chances, classes in found:
        assert predictions == expected.prediction.tolist()
        assert chances == pytest.approx(expected[[f"probability_{each}" for each in classes]].to_numpy())


@pytest.mark.parametrize(
    "steps",
    [
        "label(spend) prediction",
        "label(region) logisticRegression(c: 1)",
        "label(churned) selectKBest(k: 2) logisticRegression(c: 1)",
    ],
)
def test_amounts_several_classes_and_selected_columns(steps):
    model = model_of(steps)
    expected = model.bag.predict(customers().frame).prediction.tolist()
    assert portable(model).predict(customers_frame()).tolist() == pytest.approx(expected)


def test_classes_that_are_numbers_stay_numbers():
    model = model_of("label(gift) logisticRegression(c: 1)", shop())
    assert portable(model).predict(shop_frame()).tolist() == model.bag.predict(shop().frame).prediction.tolist()


def test_the_ways_that_pandas_delivers_a_column_are_all_read_alike():
    model = model_of(RETURNS, shop())
    frame = shop_frame()[shop_frame().branch != "X1"]
    changed = frame.assign(
        branch=frame.branch.astype(float),
        member=frame.member == "Yes",
        gift=frame.gift.astype(float),
        sex=frame.sex.str.lower().astype("category"),
        weight=frame.weight.astype(object).fillna("?"),
        ordered=pd.to_datetime(frame.ordered),
    )
    np.testing.assert_array_equal(portable(model)[0].transform(changed), model.problem.x[frame.index])


@pytest.mark.parametrize("change", [{"ordered": "03/04/2023"}, {"weight": "1,5"}])
def test_a_value_that_could_be_misread_raises(change):
    with pytest.raises(ValueError, match=next(iter(change.values()))):
        portable(model_of(RETURNS, shop())).predict(shop_frame().assign(**change))


def arrays_in(content):
    """Every array that a pickle holds."""
    found = []

    class Collector(pickle.Pickler):
        def reducer_override(self, part):
            if isinstance(part, np.ndarray):
                found.append(part)
            return NotImplemented

    Collector(io.BytesIO()).dump(pickle.loads(content))
    return found


def test_no_member_of_the_default_model_holds_a_rows_amount():
    frame = noise(200, 3).assign(y=lambda each: each.x0 + each.pop("x2"))
    with steadily():
        members = fit_portfolio(folds_of(pose(table_of(frame), "y", ["x0", "x1"], classify=False, seed=0), Recipe()))
    content = pickle.dumps(members)
    assert not any(each.tobytes() in content for each in frame.y.to_numpy())


def test_the_default_model_holds_no_row_even_rescaled():
    work = after('downloadModel("pickle")')
    model, content = model_in(work), work.answer.attachments[0].content
    assert b"C000012" not in content
    with steadily():
        views = [smooth.view_of(fold).x for fold in folds_of(model.problem, Recipe())]
    matrices = [each for each in arrays_in(content) if each.ndim == 2 and each.dtype == float]
    compared = [cdist(each, rows).min() for each in matrices for rows in views if each.shape[1] == rows.shape[1]]
    assert compared
    assert min(compared) > 0.1


@pytest.mark.parametrize("format_", ["pickle", "skops"])
def test_a_value_that_few_people_share_is_not_in_the_file(format_):
    frame = customers_frame().assign(illness=["porphyria", *["asthma", "none", "gout"] * 133])
    found = answer(f'label(churned) logisticRegression(c: 1) downloadModel("{format_}")', frame)
    content = found.attachments[0].content
    if format_ == "skops":
        content = ZipFile(io.BytesIO(content)).read("schema.json")
    assert b"asthma" in content
    assert b"porphyria" not in content
    assert "left out the values of illness" in said(found)


@pytest.mark.parametrize("learner", ["kNeighborsClassifier(k: 5)", 'supportVectorMachine(c: 1, kernel: "rbf")'])
def test_a_model_that_keeps_rows_is_sent_only_on_request(learner):
    found = after('downloadModel("pickle")', f"label(churned) {learner}").answer
    assert not found.attachments
    sent = answer(found.suggestions[-1].daw)
    assert sent.attachments
    assert "copies of some of your rows" in said(sent)
