"""What Slack's errors mean for a reply: wait, give up on the conversation, or give up on the reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException

from slack_sdk.errors import SlackApiError, SlackRequestError

from bot.messages import Gone, Unreachable
from engine.core.errors import Fault

_PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_PASSING |= {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "team_added_to_org"}
_FINAL = {"channel_not_found", "not_in_channel", "is_archived", "message_not_found", "cannot_reply_to_message"}


class Refused(Fault):
    """Its message is Slack's error code."""


@contextmanager
def judging_errors() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        status = getattr(error.response, "status_code", 0)
        # What is not an answer of the Web API, such as a proxy's page, may quote anything.
        code = str(error.response.get("error")) if status == 200 else f"HTTP {status}"
        raise (Unreachable if status != 200 or code in _PASSING else Gone if code in _FINAL else Refused)(
            code
        ) from error
    except (OSError, HTTPException, SlackRequestError) as error:
        raise Unreachable("Slack cannot be reached") from error
