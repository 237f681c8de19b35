import pytest

from tests.discord import simulated
from tests.slack import whole_bot
from tests.slack.loopback import LoopbackSlack

PLATFORMS = {
    "slack": (LoopbackSlack, whole_bot.running_bot),
    "discord": (simulated.SimulatedDiscord, simulated.running_bot),
}


@pytest.fixture(scope="module", params=["slack", pytest.param("discord", marks=pytest.mark.discord)])
def platform(request, no_proxy_or_tokens):
    make, running_bot = PLATFORMS[request.param]
    with make() as platform, pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.dialogue.catching_up.TICK_SECONDS", 0.05)
        platform.running_bot = lambda home: running_bot(platform, home, in_process=True)
        yield platform
        assert not [each for each in platform.refused if "file_not_found" not in str(each)]


@pytest.fixture
def chat(platform, tmp_path):
    platform.restart()
    with platform.running_bot(tmp_path) as platform.desk:
        yield platform
        platform.desk.settle()


@pytest.fixture
def sales(tmp_path):
    """Writes a table whose sales add up to the given total."""

    def sales(total, name="sales.csv"):
        (tmp_path / name).write_text(f"shop,sales\nnorth,{total - 3}\nsouth,1\neast,2\n")
        return tmp_path / name

    return sales
