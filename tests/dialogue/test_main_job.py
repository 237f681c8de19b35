import numpy as np
import pandas as pd
import pytest

from actions.catalogue import all_actions
from bot.dialogue.desk import Desk
from bot.dialogue.machine import Dialogue
from engine.runtime.store.database import open_store
from engine.runtime.store.models import Dataset, Job, Run
from nlu.project import project_file
from tests.samples import customers_frame
from tests.threads import Thread, customers_file, file

CONFIRMATION = ["Run", "Change", "Explain", "Example", "Cancel"]


def test_a_file_alone_gets_a_profile_and_three_questions_that_work(thread):
    heard = thread.say("", customers_file())
    assert "400 rows and 10 columns" in heard.text
    assert len(heard.labels) == 3
    assert [thread.press(label).outcome.status for label in heard.labels] == ["answered", "planned", "answered"]


def test_drivers_are_planned_confirmed_run_and_recorded(thread, settings):
    question = "What drives churn?"
    plan = thread.say(question, customers_file())
    assert plan.labels == CONFIRMATION
    assert [button.primary for button in plan[-1].buttons] == [True, False, False, False, False]

    progress, result = thread.press("Run")
    assert progress.text.startswith("Working on it")
    edits = dict(thread.channel.edits)
    assert edits[thread.channel.posts.index(progress)].text.startswith("Done in")
    assert not edits[thread.channel.posts.index(plan[-1])].buttons
    assert "support_calls" in result.text
    assert result.files[0].path.read_bytes().startswith(b"\x89PNG")
    assert result.outcome.metrics["roc_auc"] > 0.8

    store = open_store(settings)
    run, job = store.get(Run, result.outcome.run), store.get(Job, result.outcome.run)
    assert (job.user, job.question, job.asked) == ("A", question, "label(churned) prediction featureImportance")
    assert run.daw == result.outcome.daw
    assert run.dataset_hash == store.get(Dataset, job.dataset_id).content_hash
    assert run.versions["pandas"] == pd.__version__
    assert " ".join(step["step"] for step in run.steps) == run.daw
    assert run.steps[-1]["artifacts"] == [result.files[0].title]


def test_a_figure_is_answered_at_once_with_its_reading(with_table):
    (reply,) = with_table.say("average spend by plan")
    assert reply.outcome.value == pytest.approx(customers_frame().groupby("plan").spend.mean().to_dict())
    assert "Read as" in reply.reading


def test_explain_and_example_leave_the_plan_waiting(with_table):
    with_table.say("What drives churn?")
    run = with_table.button("Run")
    explained, shown = with_table.press("Explain"), with_table.say("give me an example")
    assert explained.labels == shown.labels == CONFIRMATION
    assert explained.text != shown.text
    assert with_table.send(button=run).outcome.status == "answered"


def test_typing_works_where_a_button_does(with_table):
    with_table.say("are there natural groups?")
    assert with_table.say("yes go ahead").outcome.goal == "cluster"
    with_table.say("What drives churn?")
    assert "Cancelled" in with_table.say("never mind").text
    assert "Nothing is waiting" in with_table.say("yes").text


def test_change_takes_an_edit_of_the_plan(with_table):
    with_table.say("What drives churn?")
    assert "What should be different" in with_table.press("Change").text
    edited = with_table.say("without age")
    assert edited.outcome.goal == "drivers"
    assert "ignore(age)" in edited.outcome.daw


def test_a_second_press_and_a_stale_one_run_nothing(with_table):
    with_table.say("What drives churn?")
    superseded = with_table.button("Run")
    with_table.say("cluster the customers")
    assert "out of date" in with_table.send(button=superseded).text
    assert with_table.press("Run").outcome.goal == "cluster"
    assert with_table.press("Run").text == "That button has been pressed already, so I ran nothing."


def test_buttons_work_after_a_restart_and_only_in_their_own_thread(with_table, settings):
    with_table.say("cluster the customers")
    with Desk(settings, with_table.channel, in_process=True) as restarted:
        assert "out of date" in Thread(restarted, with_table.channel).press("Run").text
        with_table.desk = restarted
        assert with_table.press("Run").outcome.status == "answered"


def test_an_event_delivered_twice_is_answered_once(with_table):
    assert len(with_table.say("how many rows are there?", id="same")) == 1
    assert not with_table.say("how many rows are there?", id="same")


def test_a_question_before_the_file_is_answered_when_it_comes(thread):
    assert "need a table" in thread.say("what is the average age?").text
    assert thread.say("", customers_file()).outcome.value == pytest.approx(customers_frame().age.mean())


def test_a_step_that_asks_ends_the_job_and_the_reply_becomes_its_argument(thread):
    frame = customers_frame().assign(age=lambda each: each.age.mask(each.index % 4 == 0))
    thread.say("cluster the customers", file("gaps.csv", frame))
    asked = thread.press("Run")
    assert asked.outcome.status == "asks"
    assert "need one of these" in thread.say("yes").text
    assert 'missingValuesHandle(action: "fill")' in thread.say("don't drop them").outcome.daw


def test_ticked_columns_become_the_inputs(with_table):
    with_table.say("label(churned) userFeatureSelection prediction featureImportance")
    options = with_table.press("Run")[-1].options
    result = with_table.press("The ticked", selected=(options.index("age"), options.index("plan")))
    assert set(result.outcome.importances) == {"age", "plan"}


def test_the_papers_use_case_a_finds_the_subtypes_that_are_confused(thread):
    random = np.random.default_rng(0)
    centres = dict(zip(["Basal", "Her2", "LumA"], random.normal(size=(3, 50)), strict=True))
    centres["LumB"] = centres["LumA"] + random.normal(size=50) * 0.3
    subtypes = random.choice(list(centres), 1127)
    genes = np.array([centres[name] for name in subtypes]) + random.normal(size=(1127, 50))
    genes[:32] *= 5
    cohort = pd.DataFrame(genes.round(3)).add_prefix("gene").assign(**{"Expert subtype": subtypes})

    plan = thread.say(
        "Can you tell me which are the most similar subtypes?", file("genes.csv", cohort), target="Expert subtype"
    )
    assert plan.labels == CONFIRMATION
    assert plan.outcome.daw.endswith("autoClassification confusionMatrix")
    result = thread.say("yes")
    (confused,) = [note for note in result[-1].notes + result[-1].details if "confused most" in note]
    assert all(name in confused for name in ("LumA", "LumB"))
    assert result.files
    # The paper removes outliers unasked. Here that is the person's choice.
    assert "outliersRemove" not in result.outcome.daw
    thread.say("outliersRemove classification")
    assert "2.8% of rows are outliers" in thread.press("Run").text


def test_the_domain_declares_what_the_code_does():
    domain = project_file("domain.yml")
    assert set(domain["actions"]) == set(all_actions(None))
    assert set(domain["intents"]) - {"aside"} == {str(event) for event in Dialogue.events}
