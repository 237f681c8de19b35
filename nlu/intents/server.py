"""A Rasa server as the reader of messages, with the built-in head standing in while it is down."""

import json
import logging
import time
from http.client import HTTPException
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from pydantic import BaseModel, Field

from nlu.intents.classifier import LONGEST_COMMAND
from nlu.intents.entities import CHOICE, COLUMN, NUMBER, Entity
from nlu.intents.head import FALLBACK, Parsed, shipped

TIMEOUT_SECONDS = 2.0
RETRY_SECONDS = 30.0
"""How long a server that failed is left alone, so that not every message waits for the time-out."""
MOST_BYTES = 1_000_000

log = logging.getLogger(__name__)


class _Intent(BaseModel):
    name: str | None
    confidence: float = Field(ge=0, le=1)


class _Entity(BaseModel, coerce_numbers_to_str=True):
    entity: str
    value: str
    start: int
    end: int


class _Answer(BaseModel):
    intent: _Intent
    entities: list[_Entity] = []


class Interpreter:
    """Without an address, it is the built-in head alone."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        query = f"?{urlencode({'token': token})}" if token else ""
        self._address = url and f"{url.rstrip('/')}/model/parse{query}"
        self._retry_at = 0.0
        self._told: set[str] = set()
        self.down = False

    def parse(self, text: str) -> Parsed:
        # Rasa would take "/affirm" for the intent itself.
        readable = text.strip() and len(text) <= LONGEST_COMMAND and not text.lstrip().startswith("/")
        if self._address and readable and time.monotonic() >= self._retry_at:
            try:
                parsed = _asked(self._address, text)
            except (OSError, HTTPException, ValueError) as error:
                # The error's own text may repeat the message.
                reason = getattr(error, "reason", None) or type(error).__name__
                log.warning("The Rasa server gave no usable answer (%s), so the built-in classifier reads", reason)
                self.down, self._retry_at = True, time.monotonic() + RETRY_SECONDS
            else:
                self.down = False
                self._told.clear()
                return parsed
        return shipped().parse(text)

    def owes_notice(self, conversation_id: str) -> bool:
        """True once for each conversation in each outage."""
        if not self.down or conversation_id in self._told:
            return False
        self._told.add(conversation_id)
        return True


def _asked(address: str, text: str) -> Parsed:
    request = Request(address, json.dumps({"text": text}).encode(), {"Content-Type": "application/json"})
    # People's messages go to that server alone, not through a proxy that the environment names.
    with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
        answer = _Answer.model_validate_json(response.read(MOST_BYTES))
    # An intent that only buttons and jobs may raise is never taken from a server.
    name = answer.intent.name
    intent = name if name and name in shipped().intents else FALLBACK
    entities = [Entity(**each.model_dump()) for each in answer.entities if each.entity in (COLUMN, NUMBER, CHOICE)]
    return Parsed(intent, answer.intent.confidence, tuple(sorted(entities, key=lambda each: each.start)))
