import pytest

from bot.dialogue.desk import Desk
from bot.http.api.app import api
from bot.http.api.centre import Mailbox
from bot.http.serving import serving
from engine.core.settings import Settings
from tests.api.client import LINK_TOKEN, OPERATOR_TOKEN, Client


@pytest.fixture(scope="module")
def operator(tmp_path_factory, no_proxy_or_tokens):
    """A client of a real server, with the operator's token."""
    settings = Settings(home=tmp_path_factory.mktemp("home"), api_token=OPERATOR_TOKEN)
    with (
        Desk(settings, Mailbox(), in_process=True) as desk,
        serving(api(settings, desk, LINK_TOKEN), "127.0.0.1", 0) as port,
    ):
        client = Client(f"http://127.0.0.1:{port}", OPERATOR_TOKEN)
        client.home, client.store = settings.home, desk.store
        yield client


@pytest.fixture
def client(operator):
    return operator.another()
