"""Fetching an attached file. Other hosts are servers of our own, or addresses that are only ever parsed."""

from urllib.parse import urlsplit

import pytest
from slack_sdk import WebClient

from bot.channels.slack import downloads
from engine.core.errors import UnreadableFile, UserError
from engine.files.limits import MAX_BYTES
from tests.slack.web_api import BOT_TOKEN, StoredFile, http_server

CSV = b"a,b\n1,2\n"


@pytest.fixture
def fetch(bot, slack, tmp_path):
    def fetch(details):
        slack.direct().say("", subtype="file_share", files=[details])
        bot.next().attachments[0].fetch(tmp_path / "file")
        return (tmp_path / "file").read_bytes()

    return fetch


def stored(slack, response=None, **details):
    details = StoredFile(slack, "t.csv", CSV, **details).details
    if response:
        slack.downloads[urlsplit(details["url_private"]).path] = response
    return details


def fetched(slack):
    return [call for call in slack.calls if call.path.startswith("/files/")]


def test_nothing_is_downloaded_until_asked_for(bot, slack, table):
    slack.thread().attach(table, "for you, not the bot")
    assert bot.next().attachments
    assert not fetched(slack)


def test_a_snippet_is_downloaded_and_its_preview_ignored(slack, fetch):
    assert fetch(stored(slack, mode="snippet", preview="a,b", size=7)) == CSV


def test_a_slack_connect_stub_is_looked_up(bot, slack, tmp_path):
    stub = {"id": stored(slack)["id"], "file_access": "check_file_info"}
    slack.direct().say("", subtype="file_share", files=[stub])
    [file] = bot.next().attachments
    file.fetch(tmp_path / "file")
    assert (file.name, (tmp_path / "file").read_bytes()) == ("t.csv", CSV)


@pytest.mark.parametrize("details", [{"file_access": "check_file_info"}, {"mode": "tombstone"}])
def test_a_file_that_is_gone_says_so(fetch, details):
    with pytest.raises(UserError, match="may have been deleted"):
        fetch({"id": "F0GONE"} | details)


@pytest.mark.parametrize("details", [{}, {"mimetype": "text/html"}, {"file_access": "check_file_info"}])
def test_the_sign_in_page_is_reported_as_the_missing_scope(slack, fetch, details):
    slack.scopes.remove("files:read")
    with pytest.raises(UserError, match=r"files:read scope.*reinstall"):
        fetch(stored(slack, **details))


def test_a_web_page_is_not_blamed_on_a_scope_that_the_app_has(slack, fetch):
    with pytest.raises(UserError, match="a web page in place of that file"):
        fetch(stored(slack, (200, {"Content-Type": "text/html"}, b"<title>Sign in</title>")))


def test_a_web_page_that_was_really_attached_is_fetched(slack, fetch):
    assert fetch(stored(slack, mimetype="text/html")) == CSV


def test_a_file_too_large_is_refused_before_any_download(slack, fetch):
    with pytest.raises(UnreadableFile, match="larger than"):
        fetch(stored(slack, size=MAX_BYTES + 1))
    assert not fetched(slack)


def test_a_file_larger_than_it_claims_is_stopped(slack, fetch, monkeypatch):
    monkeypatch.setattr("engine.files.limits.MAX_BYTES", 5)
    with pytest.raises(UnreadableFile, match="larger than"):
        fetch(stored(slack, size=1))


@pytest.mark.parametrize("response", [(200, {"Content-Length": len(CSV)}, CSV[:4]), (500, {}, b"")])
def test_a_download_cut_short_or_failed_is_no_file(slack, fetch, response):
    with pytest.raises(UserError, match="couldn't download"):
        fetch(stored(slack, response))


def test_an_external_file_is_refused_wherever_it_points(slack, fetch):
    with pytest.raises(UserError, match="outside Slack"):
        fetch(stored(slack, is_external=True))
    assert not fetched(slack)


def test_the_token_follows_a_redirect_within_slack(slack, fetch):
    assert fetch(stored(slack, (302, {"Location": stored(slack)["url_private"]}, b""))) == CSV
    assert [call.token for call in fetched(slack)] == [BOT_TOKEN, BOT_TOKEN]


@pytest.mark.parametrize("redirected", [False, True])
def test_another_server_is_never_contacted(slack, fetch, redirected):
    visits = []
    with http_server(lambda call: visits.append(call) or (200, {}, CSV)) as other:
        file = stored(slack, (302, {"Location": other}, b"")) if redirected else stored(slack, url_private=other)
        with pytest.raises(UserError, match="outside Slack"):
            fetch(file)
    assert not visits


@pytest.mark.parametrize(
    ("url", "first_hop", "later_hop"),
    [
        ("https://files.slack.com/files-pri/T-F/t.csv", "token", "token"),
        ("https://files-origin.slack.com/files-pri/T-F/t.csv", "token", "token"),
        ("https://files.slack-gov.com/files-pri/T-F/t.csv", "refused", "refused"),
        ("https://files-origin.slack.com.example/t.csv", "refused", "refused"),
        ("https://team.slack.com/?redir=x", "refused", "no token"),
        ("http://files.slack.com/t.csv", "refused", "refused"),
        ("https://files.slack.com:8443/t.csv", "refused", "refused"),
        ("https://files.slack.com.example/t.csv", "refused", "refused"),
        ("https://files.slack.com@other.example/t.csv", "refused", "refused"),
        ("https://notslack.com/t.csv", "refused", "refused"),
        ("file:///t.csv", "refused", "refused"),
    ],
)
def test_which_addresses_would_get_the_token(url, first_hop, later_hop):
    def verdict(redirected):
        try:
            request = downloads.Downloads(WebClient("xoxb-1")).request(url, redirected=redirected)
        except UserError:
            return "refused"
        return "token" if request.has_header("Authorization") else "no token"

    assert (verdict(False), verdict(True)) == (first_hop, later_hop)


def test_govslacks_token_goes_to_its_own_file_hosts_only():
    gov = downloads.Downloads(WebClient("xoxb-1", base_url="https://slack-gov.com/api/"))
    assert gov.request("https://files.slack-gov.com/t.csv").has_header("Authorization")
    with pytest.raises(UserError):
        gov.request("https://files.slack.com/t.csv")
