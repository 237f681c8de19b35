"""Limits on a job, and the loss of whole machines."""

import signal

import pytest

from engine.runtime.store.models import Job
from tests.faults.bots import endings, running, started, worker_in_mid_job
from tests.samples import customers_frame
from tests.servers import workers_of
from tests.threads import file

pytestmark = pytest.mark.faults


def test_a_job_past_the_time_or_the_memory_limit_is_stopped_with_the_reason(tmp_path):
    with running(tmp_path, {}) as bot:
        thread = bot.thread()
        thread.say("label(churned) prediction", file("large.csv", customers_frame(150_000)))
        # The workers read the same settings, so a limit can be lowered once the table has been read.
        settings, idle = bot.desk._settings, max(each.memory_info().rss for each in workers_of(bot.machine))
        settings.job_seconds = 0.2
        assert "took longer than I am allowed" in thread.press("Run").text
        settings.job_seconds, settings.job_megabytes = 600, idle // 2 * 10**-6
        thread.say("label(churned) prediction")
        assert "more memory than I am allowed" in thread.press("Run").text
        settings.job_megabytes = None
        assert thread.say("count()").outcome.value == 150_000


@pytest.mark.cluster
def test_a_job_outlives_its_machine_a_worker_that_leaves_and_the_broker(tmp_path, servers):
    with running(tmp_path, servers.new_cluster() | {"DAWBOT_DRAIN_SECONDS": "0"}) as bot:
        thread = started(bot, "label(churned) prediction(seconds: 8)")
        worker_in_mid_job(bot, thread)
        bot.machine.kill_all()
        bot.machine = bot.hire("--lane", "slow")
        worker_in_mid_job(bot, thread, 2)
        bot.machine.send_signal(signal.SIGTERM)
        assert bot.machine.wait(60) == 0
        handed_back = bot.desk.store.get(Job, thread.job)
        assert (handed_back.status, handed_back.attempts) == ("queued", 1)
        servers.redis_process.kill_all()
        servers.redis_process = servers.redis()
        bot.hire("--lane", "slow")
        assert [reply.outcome.status for reply in endings(thread)] == ["answered"]
