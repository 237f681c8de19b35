import io
import json
import logging
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from bot.cli import main
from engine.core.errors import DISK_FULL
from engine.core.settings import Settings
from engine.runtime.store.database import open_store
from tests.faults.disks import no_room
from tests.samples import customers_frame


@pytest.fixture
def dawbot(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("DAWBOT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    customers_frame().to_csv("customers.csv", index=False)

    def call(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["dawbot", *arguments])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capfd.readouterr())

    yield call
    logging.captureWarnings(False)


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_ask_prints_a_line_for_each_question_and_run_takes_the_sentence_back(dawbot):
    drivers, count, chat = lines(
        dawbot("ask", "customers.csv", "what drives churn?", "how many are over 60?", "hello", "--json", "--out", "out")
    )
    assert (drivers["status"], drivers["goal"], drivers["target"]) == ("answered", "drivers", "churned")
    assert [Path(name).parent.name for name in drivers["files"] if Path(name).is_file()] == ["out"]
    assert count["value"] == count["rows"] == (customers_frame().age > 60).sum()
    assert chat["status"] == "declined"
    (again,) = lines(dawbot("run", "customers.csv", drivers["daw"], "--json"))
    assert [again[key] for key in ("daw", "metrics", "importances")] == [
        drivers[key] for key in ("daw", "metrics", "importances")
    ]


def test_plan_stops_before_running_and_knows_the_rows_and_the_chart(dawbot):
    (plan,) = lines(dawbot("run", "customers.csv", "filter(age > 60) groupBy(plan) mean(spend)", "--plan", "--json"))
    assert (plan["status"], plan["value"], plan["files"]) == ("planned", None, [])
    assert plan["rows"] == (customers_frame().age > 60).sum()
    assert plan["chart"] == {"kind": "bar", "columns": ["plan", "spend"], "aggregate": "mean"}


def test_separately_forgets_the_question_before(dawbot):
    questions = ["drop the region column", "distinct(region)"]
    assert lines(dawbot("ask", "customers.csv", *questions, "--json"))[1]["status"] == "declined"
    assert lines(dawbot("ask", "customers.csv", *questions, "--json", "--separately"))[1]["value"] == 4


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["ask", "absent.csv", "count"], "absent.csv"),
        (["ask", "empty.csv", "count", "--json"], "empty"),
        (["inspect", "empty.csv"], "empty"),
        (["ask", "customers.csv", "predict it", "--target", "chruned"], 'Did you mean "churned"'),
        (["run", "customers.csv", "mean(age"], "not a DAW sentence"),
        (["slack"], "SLACK_BOT_TOKEN"),
    ],
)
def test_a_wrong_call_exits_with_2_and_says_why(dawbot, monkeypatch, arguments, reason):
    monkeypatch.delenv("SLACK_BOT_TOKEN", raising=False)
    Path("empty.csv").touch()
    done = dawbot(*arguments)
    assert done.returncode == 2
    assert reason in done.stderr


def test_a_failed_job_exits_with_1_and_logs_its_traceback(dawbot, monkeypatch):
    monkeypatch.setattr("engine.runtime.jobs.job.publish", lambda *_: 1 / 0)
    assert dawbot("run", "customers.csv", "count").returncode == 1
    assert "ZeroDivisionError" in Path("home/dawbot.log").read_text()


def test_chat_numbers_its_buttons_shows_progress_and_names_its_chart(dawbot):
    done = dawbot("chat", "customers.csv", "--out", "out", typed="2\n1\nquit\n")
    assert "[1] Run" in done.stdout
    assert "Done in" in done.stderr
    (chart,) = Path("out").iterdir()
    assert str(chart) in done.stdout


def test_chat_corrects_a_measure_and_a_filter_by_numbered_choices(dawbot):
    Path("shop.csv").write_text(
        "region,cost,revenue\n" + "West,1,100\nEast,2,230\nWest,3,170\nEast,4,410\nWest,5,9\n" * 2
    )
    asked = 'filter(region = "West") sum(cost)\n'
    buttons = dawbot("chat", "shop.csv", typed=asked).stdout
    edit = buttons[: buttons.index("] Edit")][-1]
    shown = dawbot("chat", "shop.csv", typed=f"{asked}{edit}\n2\n2\n4\n2\n\n").stdout
    assert "[2] Of: cost" in shown
    assert "Read as: Total revenue, where region is East" in shown
    assert "1,280" in shown


def test_chat_without_a_file_opens_the_example(dawbot):
    assert "7,043 rows" in dawbot("chat").stdout


def test_cells_cannot_command_the_terminal(dawbot):
    Path("odd.csv").write_text("[bold]x,n\n" + "\x1b[2Jgone,1\n[/red],2\n" * 5)
    shown = dawbot("run", "odd.csv", "showRows").stdout
    assert "[bold]x" in shown
    assert "[/red]" in shown
    assert "\x1b" not in shown


def test_inspect_shows_kinds_and_prints_the_table_as_read(dawbot):
    Path("sales.csv").write_text("Day;Amount\n13.01.2024;1.234,50\n14.01.2024;7,25\n")
    assert dawbot("inspect", "sales.csv", "--csv").stdout == "Day,Amount\n2024-01-13,1234.5\n2024-01-14,7.25\n"
    assert "missingValues" in dawbot("inspect", "customers.csv").stdout
    assert pd.read_csv(io.StringIO(dawbot("inspect", "customers.csv", "--csv").stdout)).shape == (400, 10)


def test_help_loads_no_heavy_library():
    code = "import sys, bot.cli; print({'pandas', 'sqlalchemy', 'rasa_sdk'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_predict_scores_new_rows_in_order_with_a_runs_model(dawbot):
    (model,) = lines(dawbot("run", "customers.csv", "logisticRegression", "--target", "churned", "--json"))
    new = customers_frame(300, seed=3)
    new.drop(columns="churned").to_csv("new.csv", index=False)
    assert dawbot("predict", model["run"], "new.csv", "--out", "scored.csv").returncode == 0
    scored = pd.read_csv("scored.csv")
    assert scored.customer_id.tolist() == new.customer_id.tolist()
    assert (scored.probability_yes + scored.probability_no).tolist() == pytest.approx([1] * 300)
    assert (scored.prediction == new.churned).mean() == pytest.approx(model["metrics"]["accuracy"], abs=0.07)

    new.drop(columns="plan").to_csv("lacking.csv", index=False)
    assert "plan" in dawbot("predict", model["run"], "lacking.csv", "--out", "scored.csv").stderr
    assert dawbot("predict", "unknown", "new.csv", "--out", "scored.csv").returncode == 2


def test_publishing_needs_yes(dawbot, monkeypatch, tmp_path):
    subprocess.run(["git", "init", "--quiet", "--bare", "pages.git"], check=True)
    monkeypatch.setenv("DAWBOT_PAGES_REPOSITORY", str(tmp_path / "pages.git"))
    command = ["run", "customers.csv", "label(churned) logisticRegression publishSite", "--json"]
    assert lines(dawbot(*command))[0]["status"] == "asks"
    assert lines(dawbot(*command, "--yes"))[0]["status"] == "answered"


def test_a_full_disk_is_a_failure_for_every_command_that_writes(dawbot):
    [first] = lines(dawbot("run", "customers.csv", "count()", "--json"))
    with no_room(open_store(Settings())):
        for command in (["ask", "customers.csv", "count()", "--json"], ["rerun", first["run"]], ["token"]):
            done = dawbot(*command)
            assert (done.returncode, done.stdout, done.stderr.strip()) == (1, "", DISK_FULL)
