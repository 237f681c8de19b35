"""The one door to the OpenAI-compatible model that an operator may set up. There is no default address."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

from engine.core.errors import UserError
from engine.core.settings import Settings

LONGEST_REPLY = 100_000
REASONING_TOKENS = 8_000
THINKING = re.compile(r"^.*</think(?:ing)?>|^\s*<think(?:ing)?>.*", re.DOTALL)
"""Some servers leave a model's thinking in its reply, with or without the opening tag."""

log = logging.getLogger(__name__)


class Unavailable(UserError):
    """The service gave no reply that can be read."""


class TooSlow(Unavailable):
    pass


@dataclass(frozen=True)
class Reply:
    text: str
    cut_short: bool


def is_set_up(settings: Settings) -> bool:
    return bool(settings.llm_url and settings.llm_model)


def complete(
    settings: Settings,
    instructions: str,
    request: str,
    *,
    tokens: int,
    temperature: float,
    seconds: float,
    retries: int,
    then: Sequence[str] = (),
) -> Reply:
    """The model's next reply. `then` is what has followed the request: its replies and ours, by turns.

    A busy or unreachable service is tried `retries` more times, after the wait that it asks for.
    """
    import openai

    assert settings.llm_url and settings.llm_model
    # The client would otherwise add the OPENAI_* key and ids of the environment, which are meant for another service.
    client = openai.OpenAI(
        base_url=str(settings.llm_url),
        api_key=settings.llm_key.get_secret_value() if settings.llm_key else "none",
        default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
        timeout=seconds,
        max_retries=retries,
    )
    messages: list[Any] = [{"role": "system", "content": instructions}]
    messages += [{"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), [request, *then])]
    failure = Unavailable
    try:
        with client:
            ask = partial(client.chat.completions.create, model=settings.llm_model, messages=messages)
            try:
                choice = ask(max_tokens=tokens, temperature=temperature).choices[0]
            except openai.BadRequestError as error:
                if "max_tokens" not in str(error) and "temperature" not in str(error):
                    raise
                # OpenAI's reasoning models take neither, and their reasoning counts towards the limit.
                choice = ask(max_completion_tokens=tokens + REASONING_TOKENS).choices[0]
        text = THINKING.sub("", choice.message.content or "")[:LONGEST_REPLY].strip()
        return Reply(text, cut_short=choice.finish_reason == "length")
    except openai.APITimeoutError:
        failure, problem = TooSlow, "took too long to reply. Try again later."
    except openai.APIConnectionError:
        problem = "can't be reached. Try again later, or ask whoever runs me to check DAWBOT_LLM_URL."
    except openai.APIStatusError as error:
        problem = _refusal(error.status_code, error.response.text.lower())
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        # The client does not validate a reply, so one of the wrong shape fails only as it is read.
        problem = "sent something other than a chat reply. Ask whoever runs me to check DAWBOT_LLM_URL."
    log.warning("The language model %s", problem)
    raise failure(f"The language model {problem}")


def _refusal(status: int, said: str) -> str:
    """The cause, in our own words: the service's may quote the request or the key."""
    if status == 402 or re.search("insufficient.(quota|credit|balance)|credit balance", said):
        return "is out of credit. Ask whoever runs me to top up its account."
    if status == 429:
        return "is over its limit of requests. Try again in a few minutes."
    if status in (401, 403):
        return "refused my key. Ask whoever runs me to check DAWBOT_LLM_KEY."
    if re.search("context.(length|size|window)|prompt is too long", said):
        return "has too short a context for my request. Ask whoever runs me to give it 32,000 tokens."
    if status >= 500:
        return f"gave error {status}, a fault on its side. Try again later."
    return f"gave error {status}. Ask whoever runs me to check DAWBOT_LLM_URL and DAWBOT_LLM_MODEL."
