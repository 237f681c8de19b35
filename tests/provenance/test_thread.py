import json
import os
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

    def rerun(goals, **environment):
        command = [sys.executable, "-c", script, *(each.outcome.run for each in first if each.outcome.goal in goals)]
        printed = subprocess.check_output(command, env=os.environ | {"DAWBOT_HOME": str(settings.home)} | environment)
        return list(map(json.loads, printed.splitlines()))

    # As on another machine. OpenBLAS ignores a name that is not of this processor's family.
    kernel = "Prescott" if os.environ.get("OPENBLAS_CORETYPE", "").lower() == "nehalem" else "Nehalem"
    for again in rerun(("whatif", "explain", "project"), OPENBLAS_CORETYPE=kernel):
        assert "figures are the same" in again["text"], again["text"]
    for before, again in zip(first, rerun(OF_EACH_GOAL), strict=True):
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


@pytest.mark.parametrize(
    "daw", ["describe(spend)", "histogram(spend)", "groupBy(customer_id) sum(spend)", "filter(age > 0) export"]
)
def test_a_result_that_differs_anywhere_is_not_the_same(with_table, daw):
    answered(with_table, daw)
    other = customers_frame()
    other.loc[other.spend.sort_values().index[100], "spend"] += 0.01
    answered(with_table, daw, file("june.csv", other))
    assert "The figures differ" in with_table.say("whatChanged").text


def test_what_changed_compares_with_the_same_question_and_no_other(with_table):
    first = answered(with_table, "groupBy(plan) sum(spend)").outcome.run
    for unrelated in ("groupBy(plan) mean(age)", "max(income)", "groupBy(region) count"):
        answered(with_table, unrelated)
        assert "nothing to compare it with" in with_table.say("whatChanged").text
    answered(with_table, 'renameColumn(spend, "old") addColumn("spend", old * 3)')
    answered(with_table, "groupBy(plan) sum(spend)")
    total = customers_frame().groupby("plan").spend.sum()["Plus"]
    told = with_table.say("whatChanged").text
    assert f"differ from those of run {first}" in told
    assert f"Plus from {total:,.2f} to {total * 3:,.0f}" in told
    assert "the table was changed" in told


def test_the_graph_starts_from_the_file_that_was_sent(with_table):
    with_table.say("", file("regions.csv", "region,offices\nNorth,1\nSouth,2\nEast,3\nWest,4\n"))
    answered(with_table, 'useFile("customers.csv") keepRows(age > 40)')
    answered(with_table, 'joinFile("regions.csv")')
    record = record_of(with_table.desk.store, answered(with_table, "sum(offices)").outcome.run)
    nodes = {each.id: each for each in graph_of(record).nodes}
    assert [each.label.split("(")[0] for each in nodes.values() if each.kind == "change"] == ["keepRows", "joinFile"]
    assert nodes["source"].label.startswith("customers.csv, 400 rows")
    assert [nodes[each].label.split(",")[0] for each in nodes["change1"].inputs[1:]] == ["regions.csv"]
    assert (nodes["dataset"].inputs, nodes["step0"].inputs) == (["change1"], ["dataset"])
    assert "Earlier changes to the table: drop every row except" in with_table.say("workings()").text


@pytest.mark.parametrize("subject", ["forValues(age = 30)", "forRow(3)"])
def test_a_prediction_rests_on_the_rows_that_its_model_learned_from(with_table, subject):
    answered(with_table, f"filter(age > 25) label(churned) logisticRegression {subject} explainRow")
    assert f"from {(customers_frame().age > 25).sum()} of the 400 rows" in with_table.say("workings()")[0].text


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
    assert '"take row 3" became "take row 5"' in with_table.say("what changed?").text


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
    assert used == {f"daw:dataset-{each}" for each in (*record.job.files.values(), record.source.id)}
    assert json.loads(exported.read_text())["wasDerivedFrom"]
    assert "joules" in with_table.say("how much energy did that use?").text
