import pytest

from bot.cli.doctor import examine
from tests.servers import free_port
from tests.slack.loopback import LoopbackSlack
from tests.slack.web_api import FIRST_SCOPES


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys, no_proxy_or_tokens):
    monkeypatch.setattr("bot.cli.startup.log_to", lambda *_, **__: None)

    def doctor(**settings):
        for name, value in ({"DAWBOT_HOME": str(tmp_path)} | settings).items():
            monkeypatch.setenv(name, value)
        status, lines = examine(), capsys.readouterr().out.splitlines()
        mends = [line for line in lines if line.startswith("MEND")]
        assert status == bool(mends)
        return "\n".join(mends)

    return doctor


def test_a_plain_installation_needs_nothing(doctor):
    assert doctor() == ""


@pytest.mark.parametrize(
    ("settings", "mend"),
    [
        ({"DAWBOT_WORKERS": "many"}, "DAWBOT_WORKERS is wrong"),
        ({"DAWBOT_RETENSION_DAYS": "3"}, "Did you mean DAWBOT_RETENTION_DAYS"),
        ({"DAWBOT_BROKER_URL": "redis://127.0.0.1"}, "DAWBOT_DATABASE_URL and DAWBOT_STORAGE_URL must be set"),
        ({"DAWBOT_DATABASE_URL": "mysql://a:secret@b/c"}, "must look like postgresql://"),
        ({"DAWBOT_DATABASE_URL": "postgresql://a:secret@127.0.0.1:{}/c"}, "can't open the database"),
        ({"DAWBOT_RASA_URL": "http://127.0.0.1:{}"}, "make rasa"),
        ({"SLACK_APP_TOKEN": "secret"}, "Set SLACK_BOT_TOKEN"),
    ],
)
def test_each_fault_comes_with_its_mend_and_without_the_secret(doctor, settings, mend):
    said = doctor(**{name: value.format(free_port()) for name, value in settings.items()})
    assert mend in said
    assert "secret" not in said


def test_slacks_tokens_and_scopes_are_tried(doctor):
    with LoopbackSlack() as slack:
        assert doctor(**slack.environment) == ""
        assert "SLACK_APP_TOKEN" in doctor(SLACK_APP_TOKEN="wrong")
        slack.scopes.remove("files:read")
        assert "lacks the files:read scope" in doctor()


def test_a_file_is_sent_to_slack_and_fetched_again(doctor):
    with LoopbackSlack() as slack:
        slack.scopes, slack.uploads_blocked = FIRST_SCOPES, True
        assert "trial upload failed" in doctor(**slack.environment)
        slack.uploads_blocked = False
        slack.files.clear()
        assert doctor() == ""
        slack.after_call = lambda _: slack.downloads.update({f"/files/{each}": (403, {}, b"") for each in slack.files})
        assert "trial download failed" in doctor()
        assert not (slack.files or slack.messages)


def test_a_store_that_others_can_read_is_reported(doctor, tmp_path):
    doctor()
    (tmp_path / "dawbot.sqlite").chmod(0o644)
    assert "chmod" in doctor()
