import numpy as np
import pytest

from engine.analyses.models.using.scoring import file_subject, read_for, with_predictions
from engine.core.errors import UserError
from engine.files.options import ReadOptions
from tests.samples import said
from tests.using.fitted import after, model_of, through_csv
from tests.using.shop import RETURNS, shop, shop_frame


def scored(model, table):
    return with_predictions(file_subject(model, table, "new.csv")[0])


@pytest.fixture
def read(tmp_path):
    def as_subject(frame):
        frame.to_csv(path := tmp_path / "new.csv", index=False)
        model = model_of(RETURNS, shop())
        return file_subject(model, read_for(model, path, ReadOptions()).table, path.name)

    return as_subject


@pytest.mark.parametrize("seed", range(24))
def test_any_few_rows_read_alone_are_encoded_as_they_were_in_training(seed, read):
    random = np.random.default_rng(seed)
    rows = random.choice(240, [1, 2, 3, 30][seed % 4], replace=False)
    subject, _ = read(shop_frame().iloc[rows, random.permutation(11)])
    np.testing.assert_array_equal(subject.x, subject.model.problem.x[rows])


@pytest.mark.parametrize(
    ("column", "respelt"),
    [
        ("branch", lambda cells: cells.str.lstrip("0")),
        ("size", lambda cells: cells.replace("2.5", "2.50")),
        ("cover", lambda cells: cells.str.upper()),
        ("member", lambda cells: cells == "Yes"),
        ("member", lambda cells: (cells == "Yes").astype(int)),
        ("member", lambda cells: cells.str[0].str.lower()),
        ("gift", lambda cells: cells.map({0: "no", 1: "YES"})),
        ("price", lambda cells: cells.str.replace(r"[$,]", "", regex=True)),
    ],
)
@pytest.mark.parametrize("count", [1, 40])
def test_other_spellings_of_names_and_values_mean_the_same(column, respelt, count, read):
    frame = shop_frame()[shop_frame().branch != "X1"].head(count)
    subject, _ = read(frame.assign(**{column: respelt(frame[column])}).rename(columns={column: column.upper()}))
    np.testing.assert_array_equal(subject.x, subject.model.problem.x[frame.index])


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("branch", "Z9", 'never met branch "Z9"'),
        ("gene", "aA", 'never met gene "aA"'),
        ("sex", "false", 'never met sex "false"'),
        ("gift", 2, 'never met gift "2"'),
        ("weight", None, "weight is empty"),
        ("weight", "unknown", "weight is empty"),
        ("member", None, "member is empty"),
        ("ordered", None, "ordered is empty"),
    ],
)
def test_what_the_model_cannot_use_is_a_gap_and_is_reported(column, value, words, read):
    subject, remarks = read(shop_frame().head(6).assign(**{column: value}))
    assert np.isnan(subject.x[:, subject.model.problem.places([column])]).all()
    assert np.isfinite(subject.outputs).all()
    assert words in " ".join(remarks)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda frame: frame.drop(columns=["weight", "sex"]), "needs sex and weight, which new.csv lacks"),
        (lambda frame: frame.assign(weight="heavy"), 'can\'t use "heavy" for weight'),
        (lambda frame: frame.assign(price="€12"), r"learned price in \$, and new.csv has it in €"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(spoil, words, read):
    with pytest.raises(UserError, match=words):
        read(spoil(shop_frame().head(6)))


def test_words_lost_to_a_column_read_as_numbers_are_reported(tmp_path):
    table = through_csv(shop_frame().head(3).assign(size=["1", "many", "2.5"]), tmp_path)
    assert "any words in it became gaps" in " ".join(file_subject(model_of(RETURNS, shop()), table, "new.csv")[1])


def test_the_file_comes_back_whole_and_in_order_with_the_bags_predictions(tmp_path):
    model = model_of(RETURNS, shop())
    table = through_csv(shop_frame().iloc[::-8, ::-1].assign(prediction="mine", returned="?"), tmp_path)
    found, expected = scored(model, table), model.bag.predict(shop().frame.iloc[::-8])
    assert list(found) == [*table.names()[:-1], "prediction_2", "prediction", "probability_kept", "probability_back"]
    assert found.order_id.tolist() == shop_frame().order_id[::-8].tolist()
    assert found.prediction.tolist() == expected.prediction.tolist()
    assert found.probability_back.to_numpy() == pytest.approx(expected.probability_back.to_numpy())


def test_rows_from_the_training_data_are_noticed_and_do_not_count_as_a_test(tmp_path):
    frame = shop_frame().head(50).copy()
    frame.loc[30:, "weight"] = 1.234
    found = after('forFile("new.csv") quality', RETURNS, shop(), {"new.csv": through_csv(frame, tmp_path)}).answer
    assert "training data also has 30 of the 50 rows" in said(found)
    assert "of the 20 rows of new.csv" in found.headline


def test_a_column_that_selection_dropped_is_not_needed(tmp_path):
    model = model_of("label(returned) selectKBest(k: 1) logisticRegression(c: 1)", shop())
    assert len(scored(model, through_csv(shop_frame().head(5).drop(columns="sex"), tmp_path))) == 5
