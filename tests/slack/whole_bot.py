"""The whole bot, connected to a loopback Slack as `dawbot slack` connects to the real one."""

from contextlib import contextmanager

import pandas as pd

from bot.channels.slack.app import Slack
from bot.dialogue.catching_up import CatchingUp
from bot.dialogue.desk import Desk
from bot.example import EXAMPLE
from engine.core.settings import Settings


@contextmanager
def running_bot(loopback, home, **options):
    slack = Slack(loopback.settings)
    with Desk(Settings(home=home), slack.channel, **options) as desk:
        desk.resume("slack", slack.me.workspace)
        catching_up = CatchingUp(desk, slack.channel.history, "slack", slack.me.workspace, slack.is_connected)
        with catching_up, slack.listening(desk):
            yield desk


def customers():
    """5,000 customers of a phone company, with whether each left in `churn`."""
    return pd.read_csv(EXAMPLE, nrows=5000)
