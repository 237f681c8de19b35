"""The commands that run until they are told to stop. SIGINT and SIGTERM let the work in hand finish first."""

import signal
import threading
from contextlib import ExitStack

from bot.cli.startup import prepared_settings
from bot.http.health import reporting_health
from engine.core.errors import UserError
from engine.runtime.store.database import open_store
from engine.services.description import ServiceKind


def stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def wait_for(stop: threading.Event) -> None:
    """On Windows, a signal's handler does not run during a wait that has no time limit."""
    while not stop.wait(0.5):
        pass


def serve_slack(host: str, port: int | None) -> None:
    from bot.channels.slack.app import EVENTS_PATH, Slack
    from bot.channels.slack.settings import SlackSettings
    from bot.dialogue.catching_up import CatchingUp
    from bot.dialogue.desk import Desk

    slack = Slack(SlackSettings().require(http=port is not None))
    settings, workspace, stop = prepared_settings(console=True), slack.me.workspace, stop_signal()
    with Desk(settings, slack.channel) as desk:
        if not desk.resume("slack", workspace, stop):
            return
        listening = slack.listening(desk) if port is None else slack.serving(desk, host, port)
        catching_up = CatchingUp(desk, slack.channel.history, "slack", workspace, slack.is_connected)
        with catching_up, listening, reporting_health(settings, desk.store, {"slack": slack.is_connected}):
            where = "in Slack" if port is None else f"for Slack at http://{host}:{port}{EVENTS_PATH}"
            print(f"dawbot is listening {where}. Ctrl-C stops it.", flush=True)
            wait_for(stop)


def serve_discord() -> None:
    from bot.channels.discord.app import NO_CONTENT_INTENT, Discord, DiscordSettings
    from bot.channels.discord.events import PLATFORM
    from bot.dialogue.catching_up import CatchingUp
    from bot.dialogue.desk import Desk

    settings, stop = prepared_settings(console=True), stop_signal()
    with Discord(DiscordSettings()) as discord, Desk(settings, discord.client.channel) as desk:
        workspace = discord.client.workspace
        if not desk.resume(PLATFORM, workspace, stop):
            return
        catching_up = CatchingUp(desk, discord.client.channel.history, PLATFORM, workspace, discord.is_connected)
        with catching_up, reporting_health(settings, desk.store, {"discord": discord.is_connected}):
            discord.listen(desk, stop)
            print(f"dawbot is listening in Discord. Ctrl-C stops it. To add it to a server: {discord.invitation()}")
            print("" if discord.client.intents.message_content else f"{NO_CONTENT_INTENT}\n", end="", flush=True)
            wait_for(stop)
        discord.raise_any_failure()


def serve_jobs(lane: str) -> None:
    settings, stop = prepared_settings(console=True), stop_signal()
    if settings.broker_url is None:
        raise UserError("A worker takes its jobs from DAWBOT_BROKER_URL, which is not set. See docs/operations.md.")
    from engine.runtime.jobs.cluster import hire

    lanes = [quick for quick in (True, False) if lane in ("both", "quick" if quick else "slow")] * settings.workers
    staff = [hire(settings, quick) for quick in lanes]
    checks = {"workers": lambda: all(each.is_alive() for each in staff)}
    try:
        with reporting_health(settings, open_store(settings), checks):
            print("This dawbot worker is taking jobs. Ctrl-C stops it.", flush=True)
            while not stop.wait(1):
                staff[:] = [
                    each if each.is_alive() else hire(settings, quick) for each, quick in zip(staff, lanes, strict=True)
                ]
    finally:
        for each in staff:
            each.terminate()
        for each in staff:
            each.join()


def serve_http(host: str, port: int, only: ServiceKind | None, source: str | None) -> None:
    from bot.http.serving import serving
    from bot.http.tokens import first_token, link_token_for

    settings, stop = prepared_settings(console=True), stop_signal()
    store = open_store(settings)
    link_token = None if only else link_token_for(host)
    with ExitStack() as stack:
        if only:
            from bot.http.alone import alone

            app = alone(only, settings, store, source)
        else:
            from bot.dialogue.desk import Desk
            from bot.http.api.app import api
            from bot.http.api.centre import Mailbox
            from engine.runtime.store.models import API

            desk = stack.enter_context(Desk(settings, Mailbox()))
            if not desk.resume(API, None, stop):
                return
            app = api(settings, desk, link_token)
        port = stack.enter_context(serving(app, host, port))
        stack.enter_context(reporting_health(settings, store, {}))
        if token := first_token(settings, store):
            print(
                "The operator's token is shown only this once. If it is lost, dawbot token makes "
                f"another:\n\n  {token}\n"
            )
        address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        if link_token:
            print(f"This link signs you in on this machine, until dawbot stops:\n\n  {address}#token={link_token}\n")
        print(f"dawbot is listening at {address}. Ctrl-C stops it.", flush=True)
        wait_for(stop)
