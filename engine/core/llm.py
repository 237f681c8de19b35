"""The one door to the OpenAI-compatible model that an operator may set up. There is no default address."""

import logging
from dataclasses import dataclass
from functools import partial

from engine.core.errors import UserError
from engine.core.settings import Settings

LONGEST_REPLY = 100_000
REASONING_TOKENS = 8_000

log = logging.getLogger(__name__)


class Unavailable(UserError):
    """The service gave no reply that can be read."""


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
) -> Reply:
    """One exchange. A busy or unreachable service is tried `retries` more times, after the wait that it asks for."""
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
    try:
        with client:
            ask = partial(
                client.chat.completions.create,
                model=settings.llm_model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": request}],
            )
            try:
                choice = ask(max_tokens=tokens, temperature=temperature).choices[0]
            except openai.BadRequestError as error:
                if "max_tokens" not in str(error) and "temperature" not in str(error):
                    raise
                # OpenAI's reasoning models take neither, and their reasoning counts towards the limit.
                choice = ask(max_completion_tokens=tokens + REASONING_TOKENS).choices[0]
        text = (choice.message.content or "")[:LONGEST_REPLY].strip()
        return Reply(text, cut_short=choice.finish_reason == "length")
    except openai.APITimeoutError:
        problem = "took too long to reply. Try again later."
    except openai.APIConnectionError:
        problem = "can't be reached. Try again later, or ask whoever runs me to check DAWBOT_LLM_URL."
    except openai.RateLimitError:
        problem = "is over its limit of requests. Try again in a few minutes."
    except (openai.AuthenticationError, openai.PermissionDeniedError):
        problem = "refused my key. Ask whoever runs me to check DAWBOT_LLM_KEY."
    except openai.APIStatusError as error:
        problem = f"gave error {error.status_code}. Ask whoever runs me to check DAWBOT_LLM_URL and DAWBOT_LLM_MODEL."
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        # The client does not validate a reply, so one of the wrong shape fails only as it is read.
        problem = "sent something other than a chat reply. Ask whoever runs me to check DAWBOT_LLM_URL."
    log.warning("The language model %s", problem)
    raise Unavailable(f"The language model {problem}")
