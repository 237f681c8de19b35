import re

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.daw.executor import Finished
from engine.daw.functions import FUNCTIONS
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.daw.work import Scene
from nlu.parsers.hosted.linking import linked
from nlu.parsers.hosted.masking import Mask
from nlu.parsers.hosted.prompt import FOLDER, instructions, is_written
from nlu.parsers.hosted.trial import READING, tried
from nlu.parsers.interface import Context
from nlu.verify.verifier import doubts_about, require_runnable
from tests.language_model import chat
from tests.samples import attempt, customers, table_of


def stays():
    random, rows = np.random.default_rng(0), 600
    booking = random.integers(0, 300, rows)
    return pd.DataFrame(
        {
            "booking": [f"B{each}" for each in booking],
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(booking * 2.44 // 1, "D"),
            "guest": [f"G{each % 90}" for each in booking],
            "city": np.array(["Oslo", "Lima", "Pune"])[booking % 3],
            "item": random.choice(["Room", "Spa", "Bar"], rows),
            "nights": random.integers(1, 30, rows),
            "amount": random.gamma(2, 50, rows).round(2),
            "cost": random.gamma(2, 30, rows).round(2),
            "status": random.choice(["paid", "cancelled"], rows),
        }
    )


def test_every_worked_example_runs_and_passes_the_verifier():
    goals = pd.DataFrame({"city": ["Oslo", "Lima", "Pune"], "goal": [9e3, 3e4, 2e4], "head": ["Ada", "Bo", "Cy"]})
    plan = {"account": ["Sales", "Rent", "Wages"], "kind": ["Income", "Cost", "Cost"]}
    plan |= {f"{month}-25": [900.5 + len(month), 200.5, 300.5] for month in ("Jan", "Feb", "Mar")}
    tables, files = (
        iter([stays(), pd.DataFrame(plan)]),
        {"Goals": table_of(goals), "Plan": table_of(pd.DataFrame(plan))},
    )
    files["Owners"] = table_of(pd.DataFrame({"account": plan["account"], "owner": ["Ada", "Bo", "Bo"]}))
    last, ran = None, 0
    for line in (FOLDER / "examples.txt").read_text("utf-8").splitlines()[1:]:
        if line.startswith("=="):
            table = table_of(next(tables))
            scene = Scene(table.schema, files={name: each.schema for name, each in files.items()})
            continue
        question, replies = line.split(" => ")
        sentences = [parse(each.removeprefix("DAW: ")) for each in replies.split(" ;; ") if each.startswith("DAW")]
        if sentences:
            require_runnable(sentences, scene)
            assert not doubts_about(sentences, question, Context(scene, last=last if line[0] == "+" else None)), line
            assert all(isinstance(attempt(str(each), table, files), Finished) for each in sentences), line
            last, ran = sentences[0], ran + 1
    assert ran > 40


def test_the_prompt_has_every_step_and_function_and_stays_short():
    words = set(re.findall(r"\w+", instructions()))
    assert {name for name, each in symbols().items() if each.run and is_written(each)} <= words
    assert {name for name, each in FUNCTIONS.items() if each.meaning} <= words
    assert len(instructions()) < 50_000


@pytest.mark.parametrize(
    ("written", "meant"),
    [('plan = "premiums"', 'plan = "Premium"'), ("churned = true", 'churned = "yes"'), ('region = "Nor"', None)],
)
def test_values_are_linked_only_where_they_are_the_same_word(written, meant):
    found = linked(parse(f"filter({written})"), Scene(customers().schema))
    assert str(found) == f"filter({meant or written})"


def test_values_that_differ_only_in_a_sign_get_their_own_tokens():
    mask = Mask({"donors.csv": table_of(pd.DataFrame({"blood": ["AB+", "AB-", "AB+"] * 9})).schema}, (), ())
    assert mask.text("is ab- rarer than AB+?") == "is <v1> rarer than <v2>?"
    assert str(mask.restored(parse('filter(blood in ["<v1>", "<v2>"])'))) == 'filter(blood in ["AB-", "AB+"])'


def test_the_doctor_tries_a_real_question(language_model, tmp_path):
    settings = Settings(home=tmp_path, llm_translate=True)
    language_model.replies[:] = [chat(f"DAW: {READING}"), chat("DAW: count")]
    assert "small read a trial question" in tried(settings)
    with pytest.raises(UserError, match="misread an easy question"):
        tried(settings)
