"""Uploads, downloads and scopes against a Slack that we did not write.

Needs `npm install --prefix .tools/emulate emulate@0.12.2`. It has no Socket Mode, so events go straight to the inbox.
"""

import json
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from slack_sdk import WebClient

from bot.channels.slack.app import Slack
from bot.channels.slack.events import Identity
from bot.channels.slack.inbox import Inbox
from bot.channels.slack.settings import SlackSettings
from bot.messages import Button, Delivery, Place, Reply
from engine.core.errors import UserError
from engine.core.report import SavedFile
from tests.slack.web_api import MANIFEST

pytestmark = pytest.mark.emulate

INSTALLED = Path(__file__).parents[2] / ".tools" / "emulate"
SCOPES = MANIFEST["oauth_config"]["scopes"]["bot"]
GENERAL = "C000000001"
SERVER = """
import { createEmulator } from 'emulate';
await createEmulator(JSON.parse(process.argv[1]));
console.log('ready');
"""


@pytest.fixture(scope="module")
def api_url():
    assert (INSTALLED / "node_modules/emulate").is_dir(), "Run: npm install --prefix .tools/emulate emulate@0.12.2"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    tokens = [
        {"token": "xoxp-person", "user": "person", "scopes": [*SCOPES, "im:write", "groups:write", "channels:write"]},
        {"token": "xoxb-manifest", "user": "dawbot", "scopes": SCOPES},
        *({"token": f"xoxb-no-{scope}", "user": "dawbot", "scopes": list({*SCOPES} - {scope})} for scope in SCOPES),
    ]
    seed = {"slack": {"users": [{"name": "person"}, {"name": "dawbot"}], "tokens": tokens, "strict_scopes": True}}
    url = f"http://127.0.0.1:{port}"
    options = {"service": "slack", "port": port, "hostname": "127.0.0.1", "baseUrl": url, "seed": seed}
    command = ["node", "--input-type=module", "-e", SERVER, json.dumps(options)]
    with subprocess.Popen(command, cwd=INSTALLED, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            yield f"{url}/api/"
        finally:
            server.terminate()


@pytest.fixture
def person(api_url):
    return WebClient("xoxp-person", base_url=api_url)


@pytest.fixture(params=["public", "private", "direct"])
def channel(request, person, api_url):
    bot_user = WebClient("xoxb-manifest", base_url=api_url).auth_test()["user_id"]
    if request.param == "direct":
        return person.conversations_open(users=bot_user)["channel"]["id"]
    if request.param == "private":
        name = f"private-{uuid4().hex}"
        private = person.conversations_create(name=name, is_private=True)["channel"]["id"]
        return person.conversations_invite(channel=private, users=bot_user)["channel"]["id"]
    return GENERAL


def connect(api_url, token):
    return Slack(SlackSettings(bot_token=token, app_token="unused", api_url=api_url)).channel


def mention_with_file(person, channel, table, token):
    """The event for a mention that came alone, without its file."""
    person.files_upload_v2(channel=channel, file=table, initial_comment="<@U0BOT> describe")
    sent = person.conversations_history(channel=channel)["messages"][0]
    events = []
    client = WebClient(token, base_url=person.base_url)
    inbox = Inbox(
        client, Identity("T1", "U0BOT"), connect(person.base_url, token).history, SimpleNamespace(receive=events.append)
    )
    inbox.mention({"channel": channel} | {key: sent[key] for key in ("user", "text", "ts")})
    inbox.close()
    return events[0]


def answer(person, channel, token, *paths):
    """What a thread holds after a progress message and an answer with files."""
    ts = person.chat_postMessage(channel=channel, text="question")["ts"]
    place, bot = Place("slack", "T1", channel, ts), connect(person.base_url, token)
    bot.update(place, bot.post(place, Reply(text="Working"), Delivery()), Reply(text="Done"))
    files = [SavedFile(path=path, title=path.stem) for path in paths]
    bot.post(place, Reply(text="North leads.", files=files, buttons=(Button(id="1", label="More"),)), Delivery())
    return person.conversations_replies(channel=channel, ts=ts)["messages"][1:]


def test_the_manifests_scopes_find_and_download_a_file(person, channel, table, tmp_path):
    [file] = mention_with_file(person, channel, table, "xoxb-manifest").attachments
    file.fetch(tmp_path / "copy")
    assert (file.name, (tmp_path / "copy").read_bytes()) == (table.name, table.read_bytes())


def test_the_manifests_scopes_post_update_and_upload(person, channel, table, tmp_path, caplog):
    chart = tmp_path / "chart.png"
    chart.write_bytes(bytes(range(256)))
    messages = answer(person, channel, "xoxb-manifest", chart, table)
    assert [message["text"] for message in messages] == ["Done", "North leads.", "", "More"]
    assert [(file["name"], file["size"]) for file in messages[2]["files"]] == [
        (path.name, path.stat().st_size) for path in (chart, table)
    ]
    assert not caplog.records


def test_a_missing_read_scope_is_reported(person, table, tmp_path):
    [file] = mention_with_file(person, GENERAL, table, "xoxb-no-files:read").attachments
    with pytest.raises(UserError, match="files:read"):
        file.fetch(tmp_path / "copy")


def test_a_missing_write_scope_is_reported(person, table):
    assert "files:write" in answer(person, GENERAL, "xoxb-no-files:write", table)[2]["text"]
