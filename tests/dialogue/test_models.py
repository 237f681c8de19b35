"""A thread's model: reused, asked about, and turned on another file."""

import subprocess

import pandas as pd
import pytest

from engine.runtime.store import fitted
from tests.samples import customers_frame
from tests.threads import Thread, customers_file, file


@pytest.fixture
def modelled(with_table):
    with_table.say("label(churned) ignore(income) prediction")
    with_table.metrics = with_table.press("Run").outcome.metrics
    return with_table


@pytest.fixture
def no_fitting(modelled, monkeypatch):
    monkeypatch.setattr("engine.analyses.models.fold.Fold.__init__", lambda *_: pytest.fail("a model was fitted again"))


def test_questions_about_the_model_are_answered_at_once_from_it(modelled, no_fitting):
    (reply,) = modelled.say("among(age > 40) quality")
    assert "ignore(income)" in reply.outcome.daw
    assert reply.outcome.rows == (customers_frame().age > 40).sum()
    assert modelled.say("why is row 17 predicted that way?").outcome.goal == "explain"
    assert modelled.say("label(churned) ignore(income) prediction").outcome.metrics == modelled.metrics


def test_trying_harder_after_a_question_about_the_model_keeps_its_choices(modelled):
    modelled.say("among(age > 40) quality")
    harder = modelled.say("try harder").outcome
    assert harder.status == "planned"
    assert all(part in harder.daw for part in ("ignore(income)", "seconds: 30"))


def test_a_second_file_is_scored_and_its_top_row_explained(modelled, no_fitting):
    new = customers_frame(30, seed=5).drop(columns="churned").iloc[:, ::-1]
    (path,) = [path for path in modelled.say("score these", file("new.csv", new)).files if path.suffix == ".csv"]
    scores = pd.read_csv(path)
    assert scores.customer_id.tolist() == new.customer_id.tolist()
    top = modelled.say("why is the top one so high?")
    assert top.outcome.metrics["prediction"] == pytest.approx(scores.probability_yes.max())


def test_a_changed_table_or_another_thread_gets_a_model_of_its_own(modelled):
    other = Thread(modelled.desk, modelled.channel)
    assert other.say("label(churned) ignore(income) prediction", customers_file()).outcome.status == "planned"
    modelled.say("keepRows(age > 30)")
    modelled.press("Run")
    assert modelled.say("among(age > 40) quality").outcome.status == "planned"


@pytest.mark.parametrize("cause", ["upgrade", "tampering"])
def test_a_model_that_no_longer_loads_is_fitted_again_and_says_so(modelled, settings, monkeypatch, cause):
    if cause == "upgrade":
        monkeypatch.setattr(fitted, "fingerprint", lambda: "newer")
    else:
        (stored,) = settings.home.glob("conversations/*/models/*")
        stored.write_bytes(b"not what the store wrote")
    modelled.say("confusionMatrix")
    again = modelled.press("Run")
    assert "fitted it again" in again.text
    assert again.outcome.metrics == modelled.metrics


def test_publishing_waits_for_an_explicit_yes(modelled, tmp_path, monkeypatch):
    pages = tmp_path / "pages.git"
    subprocess.run(["git", "init", "--quiet", "--bare", pages], check=True)
    monkeypatch.setenv("DAWBOT_PAGES_REPOSITORY", str(pages))
    asked = modelled.say("publishSite")
    assert [(button.label, button.primary) for button in asked[-1].buttons] == [("Publish", False), ("Cancel", False)]
    assert not subprocess.check_output(["git", "-C", pages, "branch"])
    assert modelled.press("Publish").outcome.status == "answered"
    assert b"gh-pages" in subprocess.check_output(["git", "-C", pages, "branch"])
