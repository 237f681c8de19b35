"""The connection to one Slack workspace."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry import RateLimitErrorRetryHandler

from bot.channels.slack.channel import SlackChannel
from bot.channels.slack.controls import BUTTON_PREFIX, MENU
from bot.channels.slack.inbox import Identity, Inbox
from bot.channels.slack.incoming import Payload
from bot.channels.slack.settings import MEND_APP_TOKEN, MEND_BOT_TOKEN, SlackSettings
from bot.messages import Event
from engine.errors import UserError

log = logging.getLogger(__name__)


class Slack:
    """Contacts nobody until it is asked to listen or to post."""

    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._client = WebClient(settings.bot_token.get_secret_value(), base_url=settings.api_url)
        self._client.retry_handlers.append(RateLimitErrorRetryHandler(max_retry_count=5))
        self.channel = SlackChannel(self._client)

    @contextmanager
    def listening(self, receive: Callable[[Event], None]) -> Iterator[None]:
        """Calls `receive` with each message and press, one at a time and in order, until the block ends."""
        with self._explaining_refusal(MEND_BOT_TOKEN):
            auth = self._client.auth_test()
        me = Identity(auth["team_id"], auth["user_id"])
        with closing(Inbox(self._client, me, self.channel, receive)) as inbox:
            handler = SocketModeHandler(
                self._bolt(me, inbox),
                self._settings.app_token.get_secret_value(),
                logger=log,
                concurrency=1,  # More threads could swap a file and the question that follows it.
                receive_buffer_size=1 << 16,  # The SDK recurses once a buffer, and a pasted table is large.
            )
            with closing(handler):
                with self._explaining_refusal(MEND_APP_TOKEN):
                    handler.connect()
                    if not handler.client.is_connected():
                        raise ConnectionError("the WebSocket did not open")
                yield

    def _bolt(self, me: Identity, inbox: Inbox) -> App:
        # Bolt would warn at each start that it does not use the token in the environment, though our client does.
        errors_only = log.getChild("bolt")
        errors_only.setLevel(logging.ERROR)
        # Our own `authorize` holds even where SLACK_CLIENT_ID and SLACK_CLIENT_SECRET would switch Bolt to OAuth.
        installed = AuthorizeResult(enterprise_id=None, team_id=me.workspace, bot_user_id=me.bot_user)
        app = App(
            name="dawbot",
            client=self._client,
            authorize=lambda: installed,
            logger=errors_only,
            process_before_response=True,
            request_verification_enabled=False,  # Signatures are for HTTP; the socket is ours alone.
        )

        def on_press(ack: Ack, body: Payload) -> None:
            ack()
            inbox.press(body)

        app.event("message")(inbox.message)
        app.event("app_mention")(inbox.mention)
        app.action(re.compile(f"^{BUTTON_PREFIX}"))(on_press)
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
