import logging
import os
import signal
import subprocess
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from bot.dialogue.desk import Desk
from engine.core.settings import Settings
from tests.language_model import serving
from tests.servers import free_port, running_servers
from tests.services.clouds import running_clouds
from tests.threads import Recorder, Thread, customers_file

ROOT = Path(__file__).parent.parent
STARTING_SECONDS = 300


def _has_model(url):
    try:
        return build_opener(ProxyHandler({})).open(f"{url}/status", timeout=5).status == 200
    except OSError:
        return False


@pytest.fixture(scope="session")
def rasa_server(tmp_path_factory):
    """The address of the real server that `make rasa` starts."""
    port = free_port()
    log, url = tmp_path_factory.mktemp("rasa") / "log", f"http://127.0.0.1:{port}"
    command = ["make", "--old-file=.venv/installed", "rasa", f"RASA_PORT={port}", "DAWBOT_RASA_TOKEN="]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output, start_new_session=True) as server,
    ):
        try:
            deadline = time.monotonic() + STARTING_SECONDS
            while not _has_model(url):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield url
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture(params=["built in", pytest.param("rasa", marks=pytest.mark.rasa)])
def either_reader(request, monkeypatch, caplog):
    """Runs a test with the built-in head and with Rasa, and gives Rasa's address or None."""
    url = request.getfixturevalue("rasa_server") if request.param == "rasa" else None
    monkeypatch.setenv("DAWBOT_RASA_URL", url) if url else monkeypatch.delenv("DAWBOT_RASA_URL", raising=False)
    yield url
    # The built-in head stands in for a server that fails, and would pass the test in its place.
    warnings = [each for each in caplog.get_records("call") if each.levelno >= logging.WARNING]
    assert not [each for each in warnings if each.name == "nlu.intents.server"]


@pytest.fixture
def language_model(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture(scope="session")
def servers():
    with running_servers() as running:
        yield running


@pytest.fixture(scope="module")
def no_proxy_or_tokens():
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.lower().endswith("_proxy") or name.startswith(("SLACK_", "DISCORD_"))
        ]:
            patch.delenv(name)
        yield


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path)


@pytest.fixture
def thread(settings):
    channel = Recorder()
    with Desk(settings, channel, in_process=True) as desk:
        yield Thread(desk, channel)


@pytest.fixture
def with_table(thread):
    thread.say("", customers_file())
    return thread


@pytest.fixture
def clouds(monkeypatch, no_proxy_or_tokens):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setattr("engine.services.calling.FIRST_PAUSE", 0.001)
    with running_clouds() as running:
        yield running
