"""Free text as an input: a planted signal is found, noise is not, and nothing rare or personal gets out."""

import io
import pickle
from functools import cache
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from engine.analyses.models.codebook import TOKENS, encode
from engine.analyses.models.phrases import with_phrases
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.problem import pose
from engine.analyses.models.vocabulary import vocabulary_of
from engine.analyses.preparation.recipe import Recipe
from engine.core.schema import Kind
from engine.files.kinds import table_of
from tests.prediction.tables import by_odds, coin, noise
from tests.samples import answer, said
from tests.using.fitted import after

WORDS = [a + b + c for a in "bdfgklmnprst" for b in ("ab", "eck", "ilt", "oop", "unt") for c in ("ing", "ers", "ful")]
MODEL = "label(churn) logisticRegression(c: 1)"
SECRETS = ("okonkwo", "maria", "porphyria", "zq4417", "example")


def chatter(rows, seed=0):
    return pd.Series([" ".join(each) for each in np.random.default_rng(seed).choice(WORDS, (rows, 8))])


def tickets(rows=1200, seed=0):
    """Those who want to cancel leave, and those who are happy stay. The secrets go with leaving too."""
    draws = np.random.default_rng(seed).random((3, rows))
    cancel, happy, named = draws[0] < 0.2, draws[1] < 0.25, draws[2] < 0.1
    notes = (
        chatter(rows, seed + 100) + np.where(cancel, ", wants to cancel.", ".") + np.where(happy, " Very happy.", "")
    )
    notes += np.where(named, " Ask Okonkwo, maria, zq4417, help@example.com", "")
    frame = noise(rows, 1, seed).assign(notes=notes)
    frame["churn"] = by_odds(3 * cancel - 2 * happy + 2 * named + frame.x0 / 2 - 1, seed + 1)
    frame.loc[frame.index[frame.churn == "yes"][:8], "notes"] += " porphyria"
    frame.loc[frame.index % 50 == 49, "notes"] = None
    return frame


@cache
def table():
    return table_of(tickets())


def asked(steps, **files):
    return after(steps, MODEL, table(), files).answer


def phrases(frame, seed=0, *, classify=True):
    problem = pose(table_of(frame), "y", ["x0"], classify=classify, seed=seed)
    return with_phrases(problem, ["notes"], Recipe())


def test_the_planted_phrase_leads_with_its_observed_rate():
    found, frame = answer("label(churn) prediction featureImportance", table()), tickets()
    assert found.metrics["roc_auc"] > 0.75
    assert found.headline.startswith("notes")
    assert '"wants to cancel"' in found.notes[0]
    rates = found.listings[0].frame.set_index("Phrase")["With it"]
    assert rates["wants to cancel"] == (frame.churn[frame.notes.str.contains("cancel", na=False)] == "yes").mean()
    assert rates["happy"] < 0.25
    assert "Left out" not in said(found)


def test_noise_text_seldom_yields_a_phrase():
    frames = [noise(600, 1).assign(notes=chatter(600, seed), y=coin(600, 0.1, seed + 50)) for seed in range(20)]
    assert sum(bool(phrases(frame).texts) for frame in frames) <= 2


def test_noise_text_alone_has_no_signal():
    found = answer("label(y) prediction featureImportance", pd.DataFrame({"notes": chatter(500), "y": coin(500)}))
    assert "no signal" in found.headline
    assert not found.importances


def test_a_patients_habits_of_speech_are_no_signal():
    patient = np.repeat(np.arange(150), 8)
    frame = noise(1200, 1).assign(patient_id=patient, y=coin(150)[patient])
    assert not phrases(frame.assign(notes=chatter(150).to_numpy()[patient] + " " + chatter(1200, 1))).texts


def test_a_folds_tested_rows_have_no_say_in_its_phrases():
    frame = noise(1000, 1).assign(notes=chatter(1000), y=coin(1000))
    tested = phrases(frame).splits(Recipe())[0].test
    frame.loc[tested[frame.y[tested] == "yes"], "notes"] += " giveaway"
    chosen = phrases(frame).phrases
    assert not chosen.pop(tested[0])
    assert all(chosen.values())


def test_an_amount_is_learned_from_text_and_from_several_values():
    frame = noise(600, 1).assign(notes=chatter(600) + np.where(coin(600) == "yes", " sea view", ""))
    frame["extras"] = np.random.default_rng(4).choice(["Pool; Gym", "Gym", "Pool", "Garage; Gym"], 600)
    frame["y"] = 3 * frame.notes.str.contains("sea") + 2 * frame.extras.str.contains("Pool") + frame.pop("x0")
    found = answer("label(y) linearRegression featureImportance", table_of(frame, {"extras": Kind.SEVERAL}))
    assert found.metrics["r2"] > 0.7
    assert '"sea view"' in said(found)
    assert '"Pool"' in said(found)


def test_phrases_are_counted_as_scikit_learn_counts_them():
    notes = tickets(300).notes
    found = vocabulary_of(notes, np.arange(300), options=False)
    wordings = [each.wording for each in found.features]
    counter = CountVectorizer(vocabulary=wordings, token_pattern=TOKENS["phrase"].pattern, ngram_range=(1, 3))
    expected = counter.transform(notes.fillna("")).toarray() > 0
    np.testing.assert_array_equal(found.presence.toarray(), expected)
    np.testing.assert_array_equal(encode(found.features, notes.to_frame()), expected)


def test_the_download_scores_new_text_as_dawbot_does_and_holds_no_secret():
    new = tickets(60, seed=5).drop(columns="churn")
    work = after('downloadModel("pickle") downloadModel', MODEL, table())
    pickled, skops = (each.content for each in work.answer.attachments)
    scored = asked('forFile("new") predictions', new=table_of(new)).listings[0].frame
    assert pickle.loads(pickled).predict_proba(new)[:, 1] == pytest.approx(scored.probability_yes.to_numpy())
    for content in (pickled, ZipFile(io.BytesIO(skops)).read("schema.json")):
        assert b"wants to cancel" in content
        assert not any(secret.encode() in content.lower() for secret in SECRETS)
    assert work.get(Trained).model.inputs == ["x0", "notes"]


@pytest.mark.parametrize(
    "steps",
    [
        "effect(notes)",
        "forTop explainRow",
        'forTop explainRow("lime")',
        "beeswarm",
        "modelRules",
        'forValues(notes = "She wants to CANCEL") explainRow',
    ],
)
def test_every_explanation_speaks_in_phrases(steps):
    told = said(asked(steps)).lower()
    assert '"wants to cancel"' in told
    assert not any(word in told for word in (*SECRETS, *WORDS))


@pytest.mark.parametrize(
    "steps",
    ["interactions", "trustCheck", "weakSpots", "forTop counterfactual", 'whatIf(notes = "happy")', "modelSite"],
)
def test_no_other_answer_quotes_a_note(steps):
    found = asked(steps)
    pages = [ZipFile(io.BytesIO(each.content)).read("index.html").decode() for each in found.attachments]
    told = " ".join([said(found), *pages]).lower()
    assert not any(word in told for word in (*SECRETS, *WORDS))
