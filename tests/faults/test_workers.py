"""Real workers, on this machine and behind Celery, that are killed and stopped."""

import pytest

from engine.runtime.jobs.queue import MOST_ATTEMPTS
from engine.runtime.store.models import Job
from tests.faults.bots import endings, running, started, worker_in_mid_job
from tests.servers import wait_for, workers_of
from tests.threads import customers_file

pytestmark = pytest.mark.faults
ENDLESS, BRIEF = "label(churned) prediction(seconds: 300)", "label(churned) prediction(seconds: 4)"


@pytest.fixture(scope="module", params=["local", pytest.param("celery", marks=pytest.mark.cluster)])
def bot(request, tmp_path_factory):
    settings = request.getfixturevalue("servers").new_cluster() if request.param == "celery" else {}
    with running(tmp_path_factory.mktemp("home"), settings) as running_bot:
        yield running_bot


def test_a_job_whose_worker_is_killed_is_answered_once(bot):
    thread = started(bot, BRIEF)
    worker_in_mid_job(bot, thread).kill()
    assert [reply.outcome.status for reply in endings(thread)] == ["answered"]
    assert bot.desk.store.get(Job, thread.job).attempts == 2


def test_a_job_that_keeps_killing_its_worker_is_given_up_and_the_next_one_runs(bot):
    thread = started(bot, ENDLESS)
    for attempt in range(1, MOST_ATTEMPTS + 1):
        worker_in_mid_job(bot, thread, attempt).kill()
    [reply] = endings(thread)
    assert (reply.outcome.status, "given up" in reply.text) == ("failed", True)
    thread.say("kmeans(k: 2)")
    assert thread.press("Run").outcome.status == "answered"


def test_quick_questions_pass_a_model_others_see_their_place_and_stop_ends_its_process(bot):
    waiting = bot.thread()
    waiting.say("kmeans(k: 2)", customers_file())
    run = waiting.button("Run")
    thread = started(bot, ENDLESS)
    worker = worker_in_mid_job(bot, thread)
    stop = thread.button("Stop")
    waiting.send(button=run, user="B", wait=False)
    wait_for(lambda: any("next in the queue" in reply.text for _, reply in thread.channel.edits))
    thread.say("count()", wait=False)
    wait_for(lambda: thread.heard.outcome and thread.heard.outcome.value == 400)
    thread.send(button=stop)
    assert "Stopped." in [reply.text for _, reply in thread.channel.edits]
    assert not worker.is_running()
    assert waiting.heard.outcome.goal == "cluster"


def test_workers_that_die_idle_are_replaced(bot):
    for each in workers_of(bot.machine):
        each.kill()
    assert bot.thread().say("count()", customers_file()).outcome.value == 400
