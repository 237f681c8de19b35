"""The connection to one Slack workspace: out over Socket Mode, or in over HTTP."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import yaml
from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry import RateLimitErrorRetryHandler
from slack_sdk.web import SlackResponse

from bot.channels.slack.channel import SlackChannel
from bot.channels.slack.controls import BUTTON_PREFIX, FORM_PREFIX, MENU
from bot.channels.slack.downloads import Downloads
from bot.channels.slack.events import Identity
from bot.channels.slack.inbox import Inbox
from bot.channels.slack.incoming import Payload
from bot.channels.slack.modal import CALLBACK
from bot.channels.slack.refusals import judging_errors
from bot.channels.slack.settings import MEND_APP_TOKEN, MEND_BOT_TOKEN, SlackSettings
from bot.messages import Receiver
from engine.core.errors import Fault, UserError

EVENTS_PATH = "/slack/events"
MOST_EVENT_BYTES = 4_000_000
SHORTCUT = "analyse_file"
OPTIONAL_SCOPES = {
    "assistant:write": "suggested prompts",
    "commands": "the Analyse this file shortcut",
    "reactions:write": "a reaction when work begins",
    **dict.fromkeys(("channels:read", "groups:read", "im:read", "mpim:read"), "catching up in new channels"),
}
"""What the bot does without, where it lacks each."""


class Slack:
    """Contacts nobody until it is asked who it is, to listen or to post."""

    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        # Not the SDK's own retry after a broken connection, which could post twice.
        retries = RateLimitErrorRetryHandler(max_retry_count=5)
        self._client = WebClient(
            settings.bot_token.get_secret_value(), base_url=settings.api_url, retry_handlers=[retries]
        )
        self.channel = SlackChannel(self._client, lambda: self.me)
        self._socket: SocketModeHandler | None = None
        self._is_serving = False

    @cached_property
    def _auth(self) -> SlackResponse:
        with self._explaining_refusal(MEND_BOT_TOKEN):
            return self._client.auth_test()

    @property
    def me(self) -> Identity:
        return Identity(self._auth["team_id"], self._auth["user_id"])

    def missing_scopes(self) -> list[str]:
        granted = {name.lower(): value for name, value in self._auth.headers.items()}.get("x-oauth-scopes", "")
        manifest = yaml.safe_load((files(__package__) / "manifest.yml").read_text())
        return [each for each in manifest["oauth_config"]["scopes"]["bot"] if each not in re.split(r",\s*", granted)]

    def try_app_token(self) -> None:
        with self._explaining_refusal(MEND_APP_TOKEN):
            self._client.apps_connections_open(app_token=self._settings.app_token.get_secret_value())

    def try_files(self, scratch: Path) -> None:
        """Uploads a file that nobody else can see, downloads it and deletes it. Files have hosts of their own."""
        try:
            with judging_errors():
                file_id = self._client.files_upload_v2(filename="dawbot-doctor.csv", content="a\n1\n")["file"]["id"]
                try:
                    file = self._client.files_info(file=file_id)["file"]
                    Downloads(self._client).attachment(file).fetch(scratch / "copy")
                finally:
                    self._client.files_delete(file=file_id)
        except (Fault, UserError) as error:
            step, cause = "upload" if isinstance(error, Fault) else "download", str(error).partition(".")[0]
            raise UserError(
                f"A trial {step} failed ({cause}). Check that no firewall or proxy keeps this machine from "
                "files.slack.com and files-origin.slack.com."
            ) from error

    def is_connected(self) -> bool:
        return self._is_serving or (self._socket is not None and self._socket.client.is_connected())

    @contextmanager
    def listening(self, desk: Receiver) -> Iterator[None]:
        """Hands on each message and press, one at a time and in order, until the block ends."""
        with closing(Inbox(self._client, self.me, self.channel.history, desk)) as inbox:
            self._socket = handler = SocketModeHandler(
                self._bolt(inbox, signed=False),  # Signatures are for HTTP; the socket is ours alone.
                self._settings.app_token.get_secret_value(),
                logger=logging.getLogger("slack_sdk"),
                concurrency=1,  # More threads could swap a file and the question that follows it.
                receive_buffer_size=1 << 16,  # The SDK recurses once a buffer, and a pasted table is large.
            )
            with closing(handler):
                with self._explaining_refusal(MEND_APP_TOKEN):
                    handler.connect()
                    if not handler.client.is_connected():
                        raise ConnectionError("the WebSocket did not open")
                yield

    @contextmanager
    def serving(self, desk: Receiver, host: str, port: int) -> Iterator[None]:
        """The same over HTTP. A request counts only with Slack's signature of the last five minutes."""
        from slack_bolt.adapter.starlette import SlackRequestHandler
        from starlette.applications import Starlette
        from starlette.routing import Route

        from bot.http.serving import serving

        with closing(Inbox(self._client, self.me, self.channel.history, desk)) as inbox:
            handler = SlackRequestHandler(self._bolt(inbox, signed=True))
            route = Route(EVENTS_PATH, handler.handle, methods=["POST"])
            with serving(Starlette(routes=[route], max_body_size=MOST_EVENT_BYTES), host, port):
                self._is_serving = True
                yield

    def _bolt(self, inbox: Inbox, *, signed: bool) -> App:
        # Bolt would warn at each start that it does not use the token in the environment, though our client does.
        errors_only = logging.getLogger("slack_bolt")
        errors_only.setLevel(logging.ERROR)
        # Our own `authorize` holds even where SLACK_CLIENT_ID and SLACK_CLIENT_SECRET would switch Bolt to OAuth.
        installed = AuthorizeResult(enterprise_id=None, team_id=self.me.workspace, bot_user_id=self.me.bot_user)
        app = App(
            name="dawbot",
            client=self._client,
            authorize=lambda: installed,
            logger=errors_only,
            process_before_response=True,
            signing_secret=self._settings.signing_secret.get_secret_value(),
            request_verification_enabled=signed,
        )

        def acknowledged(take: Callable[[Payload], None]) -> Callable[[Ack, Payload], None]:
            def listener(ack: Ack, body: Payload) -> None:
                take(body)
                ack()

            return listener

        app.event("message")(inbox.message)
        app.event("app_mention")(inbox.mention)
        app.event("file_deleted")(inbox.file_deleted)
        app.event(re.compile("^(app_home_opened|assistant_thread_started)$"))(inbox.opened)
        app.message_shortcut(SHORTCUT)(acknowledged(inbox.shortcut))
        app.action(re.compile(f"^{BUTTON_PREFIX}"))(acknowledged(inbox.press))
        app.action(re.compile(f"^{FORM_PREFIX}"))(acknowledged(inbox.open_form))
        app.view(CALLBACK)(acknowledged(inbox.submit_form))
        app.action(MENU)(lambda ack: ack())  # Ticks count only once a button is pressed.
        return app

    @contextmanager
    def _explaining_refusal(self, mend: str) -> Iterator[None]:
        try:
            yield
        except SlackApiError as error:
            raise UserError(f"Slack refused a token ({error.response['error']}). {mend}") from error
        except OSError as error:
            raise UserError(
                f"I can't reach Slack at {self._settings.api_url} ({error}). Check the network and any proxy."
            ) from error
