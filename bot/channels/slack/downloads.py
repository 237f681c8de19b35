"""Files that people attach, fetched without showing the token to anyone but Slack."""

from contextlib import suppress
from functools import partial
from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.channels.slack.incoming import Payload
from bot.channels.slack.settings import missing_scope
from bot.messages import Attachment
from engine.core.errors import UserError
from engine.files.limits import refuse_if_too_large

# Enterprise Grid redirects to files-origin.
_FILE_HOSTS = ("{}", "files.{}", "files-origin.{}")
# Slack also redirects to its sign-in pages and to signed addresses, which need no token.
_SLACK_DOMAINS = (".slack.com", ".slack-edge.com", ".slack-files.com")

_NEEDED = ("id", "name", "size", "filetype", "mimetype", "mode", "is_external", "file_access", "url_private")

_ELSEWHERE = "That file is kept outside Slack, where I don't go. Download it and attach the copy here."
_GONE = "Slack won't let me see that file; it may have been deleted. Please attach it again."
_BROKEN = "I couldn't download that file from Slack. Please attach it again."
_SIGN_IN = (
    "Slack sent me a web page in place of that file. Please attach it again. If that fails too, whoever runs me can "
    "try dawbot doctor."
)
_NO_SCOPE = f"I can't open files here. {missing_scope('files:read')}"


class Downloads:
    def __init__(self, client: WebClient) -> None:
        self._client = client
        api = urlsplit(client.base_url)
        domain = "slack-gov.com" if api.netloc == "slack-gov.com" else "slack.com"
        self._token_origins = {("https", host.format(domain)) for host in _FILE_HOSTS} | {api[:2]}

    def attachment(self, file: Payload) -> Attachment:
        # The name is needed now. If Slack refuses, fetching asks again and tells the person.
        with suppress(UserError, OSError):
            file = self._in_full(file)
        # Not the preview, which has the file's first rows.
        source = {key: file[key] for key in _NEEDED if key in file}
        return Attachment(file.get("name") or "file", partial(self._fetch, file), source, file.get("id"))

    def request(self, url: str, *, redirected: bool = False) -> Request:
        """The request for one hop, with the token only if the address is exactly one of Slack's."""
        scheme, host = urlsplit(url)[:2]
        if (scheme, host) in self._token_origins:
            return Request(url, headers={"Authorization": f"Bearer {self._client.token}"})
        if redirected and scheme == "https" and f".{host}".endswith(_SLACK_DOMAINS):
            return Request(url)
        raise UserError(_ELSEWHERE)

    def _fetch(self, file: Payload, path: Path) -> None:
        try:
            self._download(self._in_full(file), path)
        except (OSError, HTTPException) as error:
            raise UserError(_BROKEN) from error

    def _download(self, file: Payload, path: Path) -> None:
        if file.get("is_external") or file.get("mode") == "external":
            raise UserError(_ELSEWHERE)
        if "url_private" not in file:
            raise UserError(_GONE)
        refuse_if_too_large(file.get("size", 0), "That file")
        opener = build_opener(_CheckedRedirects(self))
        with opener.open(self.request(file["url_private"]), timeout=self._client.timeout) as response:
            if response.headers.get_content_type() == "text/html" and file.get("mimetype") != "text/html":
                # Slack's sign-in page, with status 200. Only the Web API can tell whether a scope is to blame.
                self._info(file)
                raise UserError(_SIGN_IN)
            size = _save(response, path)
        if size != file.get("size"):
            self._info(file)  # Raises if what came was a refusal in some other dress.

    def _in_full(self, file: Payload) -> Payload:
        """The file's details, which events from a Slack Connect channel leave out."""
        return self._info(file) if file.get("file_access") == "check_file_info" else file

    def _info(self, file: Payload) -> Payload:
        try:
            return self._client.files_info(file=file["id"])["file"]
        except SlackApiError as error:
            raise UserError(_NO_SCOPE if error.response["error"] == "missing_scope" else _GONE) from error


class _CheckedRedirects(HTTPRedirectHandler):
    def __init__(self, downloads: Downloads) -> None:
        self._downloads = downloads

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request:
        return self._downloads.request(newurl, redirected=True)


def _save(response: HTTPResponse, path: Path) -> int:
    with path.open("wb") as out:
        while chunk := response.read(1 << 20):
            refuse_if_too_large(out.tell() + len(chunk), "That file")
            out.write(chunk)
        if response.length:
            raise IncompleteRead(b"", response.length)  # Half a table would still read as a table.
        return out.tell()
