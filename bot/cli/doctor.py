"""`doctor`: tries everything that the settings name. A check returns what it found, or raises how to mend it."""

import importlib.metadata
import os
import shutil
import stat
from collections.abc import Callable

import httpx

from bot.cli.startup import prepared_settings
from engine.core.errors import UserError, closest
from engine.core.settings import Settings
from engine.core.wording import counted, listing
from engine.runtime.store.database import open_store
from engine.runtime.store.models import new_id
from engine.runtime.store.services import registered

SECONDS = 5
EXTRAS = {"deep": "torch", "sdv": "sdv", "cluster": "celery", "cloud": "google-auth"}


def examine() -> int:
    """Prints a line a check, and returns the exit status: 1 if anything needs mending."""
    try:
        settings = prepared_settings()
    except UserError as error:
        print(f"MEND  {'Settings':<10}{error}")
        return 1
    failed = False
    for name, check in CHECKS.items():
        try:
            found = check(settings)
            print(f"{'ok' if found else 'off':<6}{name:<10}{found or 'Not set up.'}", flush=True)
        except UserError as error:
            failed = True
            print(f"MEND  {name:<10}{error}", flush=True)
    return int(failed)


def _settings(settings: Settings) -> str:
    known = [f"DAWBOT_{name.upper()}" for name in Settings.model_fields]
    for name in os.environ:
        if name.startswith("DAWBOT_") and name not in known:
            raise UserError(f"{name} is not a setting. Did you mean {closest(name, known) or 'another'}?")
    kept = (
        f"for {settings.retention_days:g} days after a thread's last turn"
        if settings.retention_days
        else "until they are deleted"
    )
    return f"Files are kept {kept}. Channels: {listing(settings.channels) or 'all'}."


def _home(settings: Settings) -> str:
    store = open_store(settings)
    for path in store.home.iterdir():
        if path.name.startswith(("dawbot.", "conversations", "scratch")) and stat.S_IMODE(path.stat().st_mode) & 0o077:
            raise UserError(f"Other accounts can read {path}. Run: chmod -R go= {store.home}")
    store.files.require_room()
    return f"{store.home}, with {shutil.disk_usage(store.home).free / 1e9:,.1f} GB free."


def _database(settings: Settings) -> str:
    return f"{'PostgreSQL' if settings.database_url else 'SQLite'}, up to date."


def _storage(settings: Settings) -> str:
    files, key, where = open_store(settings).files, f"conversations/doctor-{new_id()}", settings.storage_url
    try:
        files.write(b"", key)
        files.read(key)
        files.remove([key])
    except Exception as error:
        mend = "Check that the bucket exists, and the AWS_ settings in docs/operations.md." if where else ""
        raise UserError(f"I can't keep a file in {where or settings.home} ({type(error).__name__}). {mend}") from None
    return f"A file was written, read and deleted in {where or 'the home folder'}."


def _workers(settings: Settings) -> str:
    if settings.broker_url is None:
        return f"{counted(settings.workers, 'process', 'processes')} for quick questions and as many for models."
    from engine.runtime.jobs.cluster import idle_workers

    idle = idle_workers(settings)
    if absent := [lane for lane, count in idle.items() if not count]:
        raise UserError(f"No worker answers in the {listing(absent)} lane. Unless all are busy, start: dawbot worker")
    return f"{listing(f'{count} {lane}' for lane, count in idle.items())} workers are idle."


def _libraries(settings: Settings) -> str:
    try:
        importlib.import_module("lightgbm")
    except OSError:
        raise UserError(
            "LightGBM needs OpenMP. Install libgomp1 on Debian or Ubuntu, or libomp with Homebrew."
        ) from None
    installed = [extra for extra, module in EXTRAS.items() if any(importlib.metadata.distributions(name=module))]
    return f"LightGBM loads. Extras installed: {listing(installed) or 'none'}, of {listing(EXTRAS)}."


def _slack(settings: Settings) -> str:
    from bot.channels.slack.app import OPTIONAL_SCOPES, Slack
    from bot.channels.slack.settings import SlackSettings, missing_scope

    given = SlackSettings()
    if not (given.bot_token or given.app_token):
        return ""
    slack = Slack(given.require(http=bool(given.signing_secret) and not given.app_token))
    missing = slack.missing_scopes()
    if needed := [each for each in missing if each not in OPTIONAL_SCOPES]:
        raise UserError(missing_scope(listing(needed)))
    if given.app_token:
        slack.try_app_token()
    with open_store(settings).files.scratch() as scratch:
        slack.try_files(scratch)
    found = f"The tokens work in workspace {slack.me.workspace}, and a file was uploaded, downloaded and deleted."
    if missing:
        lacking = listing(dict.fromkeys(OPTIONAL_SCOPES[each] for each in missing))
        found += f" For {lacking}, update the app's manifest and reinstall it: see docs/slack.md."
    return found


def _discord(settings: Settings) -> str:
    from bot.channels.discord.app import NO_CONTENT_INTENT, Discord, DiscordSettings

    if not (given := DiscordSettings()).token:
        return ""
    return "The token works. " + (
        "The Message Content intent is on." if Discord(given).may_read_content() else NO_CONTENT_INTENT
    )


def _rasa(settings: Settings) -> str:
    from nlu.intents.server import Interpreter

    if settings.rasa_url is None:
        return ""
    interpreter = Interpreter(
        str(settings.rasa_url), settings.rasa_token.get_secret_value() if settings.rasa_token else None
    )
    interpreter.parse("hello")
    if interpreter.owes_notice("doctor"):
        raise UserError(
            "Rasa gives no usable answer. Start it with make rasa, and check DAWBOT_RASA_URL and its token."
        )
    return "It reads messages."


def _language_model(settings: Settings) -> str:
    from nlu.parsers.hosted.trial import tried

    if bool(settings.llm_url) != bool(settings.llm_model) or (settings.llm_translate and not settings.llm_url):
        raise UserError("A language model needs both DAWBOT_LLM_URL and DAWBOT_LLM_MODEL.")
    return tried(settings) if settings.llm_url else ""


def _pictures(settings: Settings) -> str:
    from engine.analyses.pictures.vision import networks

    if not any(importlib.metadata.distributions(name=EXTRAS["deep"])):
        return ""
    networks.files()
    return "Both networks are here."


def _services(settings: Settings) -> str:
    """Only whether each answers the door: a real call would cost money."""
    known = registered(open_store(settings))
    for name, each in known.items():
        try:
            httpx.head(str(each.url), timeout=SECONDS)
        except httpx.RequestError as error:
            raise UserError(
                f"{name} can't be reached ({type(error).__name__}). Check its url, and register it again."
            ) from None
    return f"{listing(known)} can be reached." if known else ""


CHECKS: dict[str, Callable[[Settings], str]] = {
    "Settings": _settings,
    "Home": _home,
    "Database": _database,
    "Storage": _storage,
    "Workers": _workers,
    "Libraries": _libraries,
    "Slack": _slack,
    "Discord": _discord,
    "Rasa": _rasa,
    "LLM": _language_model,
    "Pictures": _pictures,
    "Services": _services,
}
