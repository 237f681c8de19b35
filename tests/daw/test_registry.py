"""What every operation promises."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw import reference
from engine.daw.executor import Finished
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.files.kinds import table_of
from engine.runtime.jobs.publish import publish
from tests.samples import ReusingShelf, attempt, customers, customers_frame, other_files, said

OPERATIONS = [pytest.param(each, id=name) for name, each in symbols().items() if each.run]
# Steps about the thread are tested in a thread, those that call a service against a server, and those for pictures
# with the deep extra.
ON_A_TABLE = [
    each
    for each in OPERATIONS
    if not each.values[0].is_a("talk", "imagine", "fetchData", "setting", "remoteUse", "pictureStep")
]


@pytest.fixture(autouse=True)
def pages_repository(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "pages.git"], check=True)
    monkeypatch.setenv("DAWBOT_PAGES_REPOSITORY", str(tmp_path / "pages.git"))


def awkward_tables():
    table = customers()
    frame = table.frame
    text = pd.DataFrame({name: [f"some words, number {row}" for row in range(30)] for name in frame})
    return {
        "empty": table.rows(frame.age < 0),
        "one row": table.rows(pd.Series(frame.index == 0)),
        "all missing": Table(frame.head(30).where(np.zeros((30, frame.shape[1]), bool)), table.kinds),
        "all text": Table(text, dict.fromkeys(frame, Kind.TEXT)),
    }


@pytest.mark.parametrize("operation", ON_A_TABLE)
def test_its_example_runs_leaves_its_input_alone_and_replays_the_same(operation, tmp_path):
    assert operation.name in [step.name for step in parse(operation.example).steps]
    table = table_of(customers_frame())
    # A step that makes or prepares a model is fitted afresh once, so the replay also proves that it can be stored.
    reusing = ReusingShelf(other_files())
    first = attempt(operation.example, table, None if operation.is_a("prediction", "preparation") else reusing)
    pd.testing.assert_frame_equal(table.frame, customers().frame)

    again = attempt(str(first.sentence), files=reusing, recommended=False)
    assert isinstance(again, Finished)
    assert again.sentence == first.sentence
    found, repeated = first.work.answer, again.work.answer
    assert (found.headline, found.value, found.metrics, found.importances) == (
        repeated.headline,
        repeated.value,
        repeated.metrics,
        repeated.importances,
    )
    if not operation.is_a("reading"):
        assert found.headline
        assert all(file.path.stat().st_size for file in publish(found, tmp_path).files)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_it_fails_readably_or_answers_sensibly_on_awkward_tables(operation, tmp_path):
    for name, table in awkward_tables().items():
        try:
            outcome = attempt(operation.example, table)
            if isinstance(outcome, Finished):
                publish(outcome.work.answer, tmp_path)
                assert not {"nan", "NaN", "NaT", "inf", "<NA>"} & set(
                    said(outcome.work.answer).replace(".", " ").split()
                ), name
        except UserError as error:
            assert str(error).endswith((".", "?")), name


@pytest.mark.parametrize("operation", OPERATIONS)
def test_it_can_be_put_into_plain_words(operation):
    assert operation.inherited("description") is not None
    assert operation.inherited("explanation")
    assert operation.inherited("illustration")


def test_the_reference_page_is_current():
    assert (Path(__file__).parents[2] / "docs/daw.md").read_text() == reference.page() + "\n", "run `make docs`"


def test_loading_the_registry_loads_no_heavy_library():
    heavy = "{'sklearn', 'scipy.stats', 'lightgbm', 'matplotlib', 'statsmodels', 'optuna'}"
    code = f"import sys; from engine.daw.registry import symbols; symbols(); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("daw", ["kmeans(3)", "label(churned) logisticRegression(0.5)"])
def test_an_argument_given_by_position_is_not_written_again(daw):
    finished = attempt(daw).sentence
    assert attempt(str(finished)).sentence == finished
