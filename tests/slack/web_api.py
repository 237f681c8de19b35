"""The HTTP side of the loopback Slack."""

import json
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import yaml
from slack_sdk.models.views import View

from tests.slack.block_kit import faults

MANIFEST = yaml.safe_load((files("bot.channels.slack") / "manifest.yml").read_text())
TEAM, BOT_USER, BOT_TOKEN, APP_TOKEN = "T0TEAM", "U0BOT", "xoxb-loopback", "xapp-loopback"
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "chat.delete": "chat:write",
    "assistant.threads.setStatus": "chat:write",
    "assistant.threads.setSuggestedPrompts": "assistant:write",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "files.delete": "files:write",
    "files.info": "files:read",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "reactions.add": "reactions:write",
    "users.conversations": "channels:read",
}
FIRST_SCOPES = {"app_mentions:read", "chat:write", "files:read", "files:write"}
FIRST_SCOPES |= {f"{kind}:history" for kind in ("channels", "groups", "im", "mpim")}
"""Those of an app that was installed with the manifest of 0.2.0."""


class Call(NamedTuple):
    path: str
    token: str
    arguments: dict
    body: bytes
    headers: object = None


@contextmanager
def http_server(respond):
    """The address of a server on 127.0.0.1 that answers each `Call` with respond's (status, headers, body)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = urlsplit(self.path)
            arguments = dict(parse_qsl(url.query))
            if url.path.startswith("/api/") and body:
                is_json = self.headers.get_content_type() == "application/json"
                arguments |= json.loads(body) if is_json else dict(parse_qsl(body.decode()))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            status, headers, content = respond(Call(url.path, token, arguments, body, self.headers))
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def do_HEAD(self):
            self.send_error(405)

        def do_PUT(self):
            if self.headers["Expect"]:
                self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self.do_POST()

        def do_GET(self):
            self.do_POST()

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

        def handle_error(self, *_):
            """Tests kill clients in the middle of a request."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Refusal(Exception):
    """An error code, as the Web API reports it."""


class WebApi:
    def __init__(self, slack):
        self.slack = slack

    def respond(self, call):
        self.slack.calls.append(call)
        kind, _, name = call.path[1:].partition("/")
        return self.slack.downloads.get(call.path) or getattr(self, f"_{kind}")(name, call)

    def _api(self, method, call):
        headers = {"Content-Type": "application/json", "x-oauth-scopes": ",".join(self.slack.scopes)}
        if self.slack.down:
            return 503, {"Content-Type": "text/html"}, b"<h1>Service Unavailable</h1>"
        if self.slack.rate_limited[method]:
            self.slack.rate_limited[method] -= 1
            self.slack.turned_away += 1
            return 429, headers | {"Retry-After": "0"}, b'{"ok": false, "error": "ratelimited"}'
        try:
            if call.token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
                raise Refusal("invalid_auth")
            if method in SCOPES and SCOPES[method] not in self.slack.scopes:
                raise Refusal("missing_scope")
            if call.arguments.get("channel") in self.slack.uninvited:
                raise Refusal("not_in_channel")
            answer = {"ok": True} | getattr(self, method.replace(".", "_"))(call.arguments)
        except Refusal as refusal:
            self.slack.refused.append((method, *refusal.args))
            answer = {"ok": False, "error": refusal.args[0], "response_metadata": {"messages": refusal.args[1:]}}
        self.slack.after_call(method)
        if self.slack.answers_lost[method]:
            self.slack.answers_lost[method] -= 1
            return 504, {"Content-Type": "text/html"}, b"<h1>Gateway Timeout</h1>"
        return 200, headers, json.dumps(answer).encode()

    def _upload(self, file_id, call):
        assert not call.token, "an upload address takes no token"
        if self.slack.uploads_blocked:
            return 403, {"Content-Type": "text/html"}, b"<h1>Blocked by your proxy</h1>"
        self.slack.files[file_id].content = call.body
        return 200, {}, b"OK"

    def _files(self, file_id, call):
        self.slack.serving_files.wait()
        if call.token != BOT_TOKEN or "files:read" not in self.slack.scopes:
            return 200, {"Content-Type": "text/html; charset=utf-8"}, b"<!DOCTYPE html><title>Sign in</title>"
        file = self.slack.files[file_id]
        return 200, {"Content-Type": file.details["mimetype"]}, file.content

    def _respond(self, _, call):
        assert not call.token, "a response address takes no token"
        self.slack.change(partial(self.slack.whispers.append, json.loads(call.body)["text"]))
        return 200, {}, b"ok"

    def auth_test(self, _):
        return {"team_id": TEAM, "user_id": BOT_USER, "bot_id": "B0BOT"}

    def apps_connections_open(self, _):
        return {"url": self.slack.socket_url}

    def chat_postMessage(self, message):
        unfurls = [flag for flag in ("mrkdwn", "unfurl_links", "unfurl_media") if message.get(flag) is not False]
        self._check(message, *unfurls)
        return {"channel": message["channel"], "ts": self.slack.show_as_bot(dict(message))["ts"]}

    def chat_update(self, change):
        self._check(change)
        message = self._find(change)
        self.slack.change(partial(message.update, change, updates=message.get("updates", 0) + 1))
        return {}

    def views_open(self, opening):
        view = opening["view"] if isinstance(opening["view"], dict) else json.loads(opening["view"])
        View(**view).to_dict()
        menus = [block["element"].get("options", ()) for block in view["blocks"] if "element" in block]
        if not opening["trigger_id"] or any(len(options) > 100 for options in menus):
            raise Refusal("invalid_arguments")
        self.slack.change(partial(self.slack.views.append, view))
        return {}

    def chat_delete(self, which):
        self.slack.change(partial(self.slack.messages.remove, self._find(which)))
        return {}

    def conversations_replies(self, query):
        parent = self._find(query, "thread_not_found")
        replies = [m for m in self.slack.messages if m.get("thread_ts") == parent["ts"]]
        return _page([parent, *_between(replies, query)], query)

    def conversations_history(self, query):
        posts = [m for m in self.slack.messages if m["channel"] == query["channel"] and not m.get("thread_ts")]
        latest = {m["thread_ts"]: {"latest_reply": m["ts"]} for m in self.slack.messages if m.get("thread_ts")}
        return _page([post | latest.get(post["ts"], {}) for post in _between(posts, query)[::-1]], query)

    def users_conversations(self, _):
        channels = {message["channel"] for message in self.slack.messages} - self.slack.uninvited
        return {"channels": [{"id": each} for each in channels]}

    def reactions_add(self, reaction):
        message = self._find(reaction | {"ts": reaction["timestamp"]})
        self.slack.change(partial(message.update, reactions=[reaction["name"]]))
        return {}

    def assistant_threads_setStatus(self, status):
        self.slack.change(partial(self.slack.statuses.append, (status["channel_id"], status["thread_ts"])))
        return {}

    def assistant_threads_setSuggestedPrompts(self, suggested):
        if len(suggested["prompts"]) > 4:
            raise Refusal("invalid_arguments")
        where = (suggested["channel_id"], suggested.get("thread_ts"))
        self.slack.change(
            partial(self.slack.prompts.update, {where: [each["message"] for each in suggested["prompts"]]})
        )
        return {}

    def files_getUploadURLExternal(self, upload):
        file = StoredFile(self.slack, upload["filename"], b"", alt_txt=upload.get("alt_txt"))
        return {"file_id": file.details["id"], "upload_url": f"{self.slack.url}/upload/{file.details['id']}"}

    def files_completeUploadExternal(self, share):
        named = json.loads(share["files"])
        if len(named) > 10:
            raise Refusal("too_many_files")
        details = [self.slack.files[file["id"]].details for file in named]
        for detail, file in zip(details, named, strict=True):
            detail.update(file)
        if "channel_id" in share:
            threading.Thread(target=self._share_later, args=(share, details), daemon=True).start()
        return {"files": named}

    def files_info(self, query):
        if query["file"] not in self.slack.files:
            raise Refusal("file_not_found")
        return {"file": self.slack.files[query["file"]].details}

    def files_delete(self, which):
        del self.slack.files[which["file"]]
        return {}

    def _share_later(self, share, details):
        time.sleep(self.slack.sharing_seconds)
        channel = share["channel_id"]
        message = {"channel": channel, "thread_ts": share.get("thread_ts"), "subtype": "file_share", "files": details}
        ts = self.slack.show_as_bot(message)["ts"]
        for detail in details:
            detail["shares"] = {"public": {channel: [{"ts": ts}]}}

    def _check(self, message, *other_faults):
        if found := [*faults(message), *other_faults]:
            raise Refusal("invalid_blocks", found)
        for place, block in enumerate(message.get("blocks", ())):
            if block["type"] in self.slack.unsupported_blocks:
                raise Refusal("invalid_blocks", f"[ERROR] unsupported: {block} [json-pointer:/blocks/{place}/type]")

    def _find(self, which, otherwise="message_not_found"):
        for message in self.slack.messages:
            if (message["channel"], message["ts"]) == (which["channel"], which["ts"]):
                return message
        raise Refusal(otherwise)


def _page(messages, query):
    """Slack may give fewer than were asked for."""
    start = int(query.get("cursor", 0))
    end = start + min(int(query.get("limit", 100)), 100)
    return {"messages": messages[start:end], "response_metadata": {"next_cursor": str(end) if messages[end:] else ""}}


def _between(messages, query):
    return [m for m in messages if query.get("oldest", "") <= m["ts"] <= query.get("latest", "9")]


class StoredFile:
    def __init__(self, slack, name, content, **details):
        file_id = slack.new_id("F")
        self.content = content
        self.details = {
            "id": file_id,
            "name": name,
            "size": len(content),
            "mimetype": "text/plain",
            "mode": "hosted",
            "url_private": f"{slack.url}/files/{file_id}",
            "shares": {},
        } | details
        slack.files[file_id] = self
