"""The long-running commands."""

import logging
import signal
import threading

from bot.channels.slack.app import Slack
from bot.channels.slack.settings import SlackSettings
from bot.cli.startup import prepared_settings
from bot.dialogue.desk import Desk


def serve_slack() -> None:
    slack = Slack(SlackSettings())
    stop = threading.Event()
    with Desk(prepared_settings(logging.StreamHandler()), slack.channel) as desk:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: stop.set())
        desk.resume("slack")
        with slack.listening(desk.receive):
            print("dawbot is listening in Slack. Ctrl-C stops it.", flush=True)
            stop.wait()
