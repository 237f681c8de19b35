"""The prompts that Slack's assistant pane suggests. Choosing one sends its words as the person's own message."""

import logging

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

log = logging.getLogger(__name__)

ON_THE_EXAMPLE = {
    "Try the example table": "",
    "What drives churn in the example table?": "What drives churn?",
    "Chart the example table's tenure by contract": "Chart the average tenure by contract",
}
"""Each prompt that opens the example, with the question that it then asks."""
_PROMPTS = [*ON_THE_EXAMPLE, "What can you do?"]


def suggest_prompts(client: WebClient, channel: str, thread: str | None) -> None:
    """Only the older pane has a thread. Given one, the newer shows nothing."""
    prompts = [{"title": each, "message": each} for each in _PROMPTS]
    try:
        client.assistant_threads_setSuggestedPrompts(channel_id=channel, thread_ts=thread, prompts=prompts)
    except (SlackApiError, OSError):
        log.info("No prompts are suggested: the app is not set up as an agent, or Slack is away")
