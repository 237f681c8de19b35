import json
import subprocess
import sys
from pathlib import Path

import pytest
from prov.model import ProvActivity, ProvDocument, ProvUsage

from engine.daw.registry import Goal
from engine.runtime.provenance.graph import graph_of
from engine.runtime.provenance.record import record_of
from tests.samples import customers_frame
from tests.threads import file

OF_EACH_GOAL = {
    "transform": "dropColumns(age)",
    "describe": "describe()",
    "query": "filter(age > 40) groupBy(plan) median(spend)",
    "plot": "histogram(age)",
    "project": "pca2()",
    "correlate": "correlation()",
    "rules": "associationRules",
    "outliers": "outliersDetection",
    "cluster": "clustering()",
    "compare": "compare(spend, by: plan)",
    "forecast": "forecast(spend)",
    "survival": "kaplanMeier(months, churned, by: plan)",
    "predict": "label(churned) prediction(seconds: 2)",
    "drivers": "label(spend) prediction featureImportance",
    "explain": "label(spend) prediction forRow(3) explainRow",
    "whatif": "label(spend) prediction whatIf(age = age + 5)",
    "synthesize": "synthesize(rows: 100)",
}


def answered(thread, text, *attached):
    heard = thread.say(text, *attached)
    while chosen := [each for each in heard[-1].buttons if each.primary]:
        heard = thread.send(button=chosen[0].id)
    assert heard.outcome.status == "answered", heard.text
    return heard


def test_a_run_of_each_goal_gives_the_same_in_a_new_process(with_table, settings):
    first = [answered(with_table, daw) for daw in reversed(OF_EACH_GOAL.values())]
    assert {each.outcome.goal for each in first} == set(Goal)
    script = (
        "import sys; from bot.cli import app; [app(['rerun', run, '--json'], standalone_mode=False) for "
        "run in sys.argv[1:]]"
    )
    posted = len(with_table.heard)
    printed = subprocess.check_output(
        [sys.executable, "-c", script, *(each.outcome.run for each in first)], env={"DAWBOT_HOME": str(settings.home)}
    )
    for before, again in zip(first, map(json.loads, printed.splitlines()), strict=True):
        assert again["run"] != before.outcome.run
        assert "figures are the same" in again["text"]
        same = ("goal", "daw", "value", "metrics", "importances", "rows")
        assert {name: again[name] for name in same} == json.loads(before.outcome.model_dump_json(include=set(same)))
        assert [Path(each).read_bytes() for each in again["files"]] == [each.read_bytes() for each in before.files], (
            again["goal"]
        )
        assert not any(each.reused for each in record_of(with_table.desk.store, again["run"]).steps)
    with_table.desk.resume("test", "W")
    with_table.desk.settle()
    assert len(with_table.heard) == posted


def test_how_did_you_get_this_gives_steps_methods_the_graph_and_a_command(with_table):
    run = answered(with_table, "average spend by plan where age is over 40").outcome.run
    told = with_table.say("how did you get this?")
    assert all(
        words in told.text for words in ("Step 1: Look only at", "Methods: The analysis started", f"dawbot rerun {run}")
    )
    assert told.files[0].read_bytes().startswith(b"\x89PNG")
    assert f"same as in run {run}" in with_table.press("Rerun").text


def test_a_rerun_that_differs_says_so(with_table):
    run = answered(with_table, "mean(age)").outcome.run
    stored = record_of(with_table.desk.store, run).run
    stored.report, stored.versions = stored.report | {"value": 7.0}, stored.versions | {"pandas": "0.1"}
    with_table.desk.store.add(stored)
    again = with_table.say("rerun").text
    assert ("the answer from 7 to" in again, "pandas 0.1 to" in again) == (True, True)


def test_the_same_on_another_file_marks_the_dataset_and_all_that_follows(with_table):
    first = answered(with_table, "average spend by plan").outcome
    other = customers_frame(90, seed=3)
    second = answered(with_table, "same on this file", file("june.csv", other)).outcome
    assert second.value == pytest.approx(other.groupby("plan").spend.mean().to_dict())
    after, before = (record_of(with_table.desk.store, each.run) for each in (second, first))
    assert [each.state for each in graph_of(after, before).nodes] == ["changed"] + ["affected"] * (
        len(graph_of(after).nodes) - 1
    )
    assert "became june.csv, 90 rows" in with_table.say("what changed?").text


@pytest.mark.parametrize(
    ("daw", "states"),
    [
        ("filter(age > 40) groupBy(plan) mean(spend)", {}),
        (
            "filter(age > 40) groupBy(region) mean(spend)",
            {"groupBy": "changed", "mean": "affected", "figurePlot": "affected"},
        ),
        ("filter(age > 40) groupBy(plan) sum(spend)", {"sum": "changed", "figurePlot": "affected"}),
        ("groupBy(plan) mean(spend)", dict.fromkeys(["groupBy", "mean", "figurePlot"], "affected")),
    ],
)
def test_only_what_follows_a_change_is_affected(with_table, daw, states):
    runs = [answered(with_table, each).outcome.run for each in ("filter(age > 40) groupBy(plan) mean(spend)", daw)]
    before, after = (record_of(with_table.desk.store, each) for each in runs)
    nodes = graph_of(after, before).nodes
    assert {
        each.label.partition("(")[0]: each.state for each in nodes if each.state != "same" and each.kind != "output"
    } == states


def test_another_explanation_reuses_the_model(with_table):
    answered(with_table, "label(churned) logisticRegression forRow(3) explainRow")
    run = answered(with_table, "why row 5?").outcome.run
    assert sum(each.reused for each in record_of(with_table.desk.store, run).steps) == 1
    assert "forRow(3) became forRow(5)" in with_table.say("what changed?").text


def test_the_export_is_prov_with_each_step_its_costs_and_both_files(with_table):
    answered(with_table, "dropColumns(age)")
    with_table.say("", file("regions.csv", "region,offices\nNorth,1\nSouth,2\nEast,3\nWest,4\n"))
    run = answered(
        with_table, 'useFile("customers.csv") joinFile("regions.csv") groupBy(plan) sum(offices)'
    ).outcome.run
    exported = with_table.say("export the provenance").files[-1]
    document, record = (
        ProvDocument.deserialize(content=exported.read_text(), format="json"),
        record_of(with_table.desk.store, run),
    )
    steps = {
        str(each.label): {str(name): value for name, value in each.attributes}
        for each in document.get_records(ProvActivity)
    }
    for each in record.steps:
        assert steps[each.step]["daw:estimatedJoules"] == pytest.approx(
            10 * each.cpu_seconds + 0.375e-9 * each.memory_bytes * each.seconds
        )
    used = {str(each.args[1]) for each in document.get_records(ProvUsage)}
    assert used == {f"daw:dataset-{each}" for each in record.job.files.values()}
    assert json.loads(exported.read_text())["wasDerivedFrom"]
    assert "joules" in with_table.say("how much energy did that use?").text
