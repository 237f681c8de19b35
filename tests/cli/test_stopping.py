import threading

from bot.cli.bots import wait_for


def test_a_server_never_waits_without_a_time_limit_which_windows_cannot_interrupt():
    limits = []

    class Stop(threading.Event):
        def wait(self, timeout=None):
            limits.append(timeout)
            return len(limits) == 2

    wait_for(Stop())
    assert len(limits) == 2 and all(0 < each <= 1 for each in limits)
