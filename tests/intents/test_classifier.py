import subprocess
import sys
from pathlib import Path

import pytest

from engine.core.schema import ColumnFacts, Kind, Schema
from nlu.intents import head
from nlu.intents.classifier import COSTLY, classify
from nlu.intents.grammar import marked
from nlu.intents.train import digest, examples
from nlu.project import project_file

HELD_OUT = examples(*Path(__file__).parent.glob("held_out*.yml"))
DEVELOPMENT = examples(Path(__file__).with_name("development.yml"))
TYPED = {"ask", "affirm", "deny", "cancel", "change", "explain", "example", "undo", "help", "greet", "thanks", "aside"}
VALUES = {"plan": ("Basic", "Go", "Fine Dining"), "renewed": ("yes", "no"), "owner": ("Priya", "Tom")}
AWKWARD = Schema(
    rows=9,
    columns=tuple(
        ColumnFacts(name=name, kind=Kind.CATEGORY, values=VALUES.get(name, ()))
        for name in ["help", "cancel", "undo", "steps", "RunTime", "stop_reason", "churn", *VALUES]
    ),
)


def test_the_head_is_current():
    assert head.shipped().source == digest(examples()), "run: python -m nlu.intents.train"
    sample = examples()[::7]
    assert sum(head.shipped().read(text)[0] == intent for text, intent in sample) >= 0.99 * len(sample)


def test_the_head_knows_the_typed_intents_of_the_domain():
    assert set(head.shipped().intents) == TYPED <= set(project_file("domain.yml")["intents"])


def test_held_out_replies_are_new():
    seen = {tuple(marked(text)) for text, _ in examples() + DEVELOPMENT}
    assert [text for text, _ in HELD_OUT if tuple(marked(text)) in seen] == []


@pytest.mark.parametrize(
    ("intent", "commands"),
    [
        ("affirm", ["run it", "go ahead", "proceed", "start it", "confirm", "do it", "continue", "launch it"]),
        ("cancel", ["cancel", "cancel the job", "stop it", "abort", "kill it", "scrap that", "call it off"]),
        ("undo", ["undo", "undo the last change", "revert it", "roll back", "put it back", "restore the table"]),
    ],
)
def test_a_negated_command_is_never_obeyed(intent, commands):
    openings = ["don't", "Dont", "do NOT", "never", "please don’t", "ok but don't", "yes but do not", "no need to"]
    openings += ["I didn't ask you to", "we shouldn't", "you can't", "let's not", "I'd rather you did not", "no, don't"]
    assert {classify(command, None) for command in commands} == {intent}
    negated = [f"{opening} {command}" for opening in openings for command in commands]
    assert [text for text in negated if classify(text, None) == intent] == []


@pytest.mark.parametrize(
    "opening", ["yes", "ok go ahead", "sounds good, run it", "no", "thanks", "cancel that", "undo"]
)
def test_a_command_with_content_is_a_question(opening):
    contents = ["but only for women", "by quarter", "with 7 groups", "and plot the prices", "only in Spain", "top ten"]
    texts = [f"{opening}{pause} {content}" for content in contents for pause in ("", ",")]
    assert [text for text in texts if classify(text, None) != "ask"] == []


@pytest.mark.parametrize(
    "text",
    [
        *["cancel rate by plan", "explain churn", "explain steps", "explain cancel", "change in steps", "plot help"],
        *[
            "help by owner",
            "average undo",
            "run time",
            "stop reason",
            "yes for Basic",
            "go ahead with Basic",
            "ok churn",
        ],
        *["count help", "undo churn", "change owner", "Fine Dining", "thanks, churn?"],
    ],
)
def test_columns_and_values_are_not_commands(text):
    assert classify(text, AWKWARD) == "ask"


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        *[("yes", "affirm"), ("go", "affirm"), ("run it", "affirm"), ("no", "deny"), ("cancel", "cancel")],
        *[("help", "help"), ("undo", "undo"), ("explain the plan", "explain"), ("change the plan", "change")],
        ("Priya, can you look at this when you're back?", "aside"),
    ],
)
def test_commands_work_whatever_the_columns_are_called(text, intent):
    assert classify(text, AWKWARD) == intent


@pytest.mark.parametrize(
    "text",
    [
        *["run it?", "should I run it", "is it ok", "did you cancel it", "stopped?", "what if I undo", "delete it"],
        *["yes tomorrow", "go ahead later", "ok, wait", "maybe yes", "can I revert it later?"],
    ],
)
def test_asking_about_a_command_or_putting_it_off_is_not_giving_it(text):
    assert classify(text, None) not in COSTLY


@pytest.mark.parametrize("text", ["", "  \n", "yes " * 5_000, "数据", "\x00", "🤮", "🙅", "=SUM(A1:A9)", "qwfp zxcv"])
def test_what_is_no_reply_is_left_to_the_translator(text):
    assert classify(text, AWKWARD) == "ask"


def test_the_fallback_threshold_is_read_from_the_pipeline(monkeypatch):
    monkeypatch.setitem(head.settings("FallbackClassifier"), "threshold", 1.01)
    assert classify("yes", None) == "ask"


def test_classifying_loads_no_training_library():
    code = "import sys; from nlu.intents.classifier import classify; print(classify('yes', None), *sys.modules)"
    intent, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert intent == "affirm"
    assert not {"sklearn", "scipy"} & set(modules)
