"""Calls to a service: never twice for one input, paced, tried again when it is busy, and capped.

No error quotes a reply or an address, since either could hold a secret.
"""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any

from engine.core.errors import UserError
from engine.core.wording import counted
from engine.services.description import Service
from engine.services.outside import Outside, digest

if TYPE_CHECKING:
    import httpx

TRIES, AT_ONCE = 5, 4
FIRST_PAUSE, LONGEST_PAUSE, TIMEOUT_SECONDS = 0.5, 30.0, 60.0
MOST_REPLY_BYTES = 50_000_000
MEND = "Whoever runs me can check its registration."


class Busy(Exception):
    """The call may succeed later."""

    def __init__(self, why: str, seconds: float = 0) -> None:
        super().__init__(why)
        self.seconds = seconds


def require_within_cap(service: Service, calls: int) -> None:
    if calls > service.most_calls:
        raise UserError(
            f"That takes up to {counted(calls, 'call')} to {service.name}, and one question may make "
            f"{service.most_calls:,}. Ask about fewer rows or pictures."
        )


def replies(
    outside: Outside,
    service: Service,
    asking: str,
    items: Sequence[bytes],
    send: Callable[[list[bytes]], list[Any]],
    batch: int = 1,
) -> list[Any]:
    """The service's reply to each item. `send` makes one call for a batch; `asking` stands for the rest of it."""
    keys = [digest(service.id, asking, each) for each in items]
    missing = list(outside.missing(dict(zip(keys, items, strict=True))).items())
    batches = [dict(missing[start : start + batch]) for start in range(0, len(missing), batch)]
    book(outside, service, len(batches))

    def call(inputs: dict[str, bytes]) -> None:
        found = persistently(outside, service, lambda: send(list(inputs.values())))
        if len(found) != len(inputs):
            raise off_contract(service)
        # At once, so that a job that is cut short does not pay for it again.
        outside.keep(list(inputs), [json.dumps(each).encode() for each in found])

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        # One by itself first: a wrong key or a stopped model then costs one call.
        for part in (batches[:1], batches[1:]):
            list(pool.map(call, part))
    finally:
        pool.shutdown(cancel_futures=True)
    return [json.loads(each) for each in outside.results(keys)]


def book(outside: Outside, service: Service, calls: int) -> None:
    """Counts calls that are about to be made, unless they may not be."""
    if calls and outside.replaying:
        raise UserError(f"I no longer have all that {service.name} replied, so I can't repeat that run. Ask it afresh.")
    with outside.lock:
        require_within_cap(service, outside.calls[service.name] + calls)
        outside.calls[service.name] += calls
        outside.asked[service.name] = service.id


def persistently(outside: Outside, service: Service, call: Callable[[], Any]) -> Any:
    for attempt in range(TRIES):
        with outside.lock:
            due = max(outside.next_call.get(service.name, 0), time.monotonic())
            outside.next_call[service.name] = due + 1 / service.calls_a_second
        time.sleep(max(0, due - time.monotonic()))
        try:
            return call()
        except Busy as busy:
            why = str(busy)
            with outside.lock:
                pause = min(max(busy.seconds, FIRST_PAUSE * 2**attempt), LONGEST_PAUSE)
                outside.next_call[service.name] = max(outside.next_call[service.name], time.monotonic() + pause)
        except (ValueError, KeyError, TypeError):
            raise off_contract(service) from None
    raise UserError(
        f"{service.name} {why}, {TRIES} times running. What it had answered is kept, so asking again later "
        "costs only the rest."
    )


def off_contract(service: Service) -> UserError:
    return UserError(f"{service.name} replied with something that I can't use. {MEND}")


def refusal(service: Service, status: int) -> UserError:
    meanings = {
        401: "refused its key",
        403: "refused its key, or its quota is spent",
        404: "has no such thing",
        413: "found that too large",
    }
    return UserError(f"{service.name} {meanings.get(status, 'refused the request')} (HTTP {status}). {MEND}")


@cache
def _client() -> "httpx.Client":
    import httpx

    # No redirect is followed, so the secret and the rows go only to the address that was registered.
    return httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=False)


def post(service: Service, path: str, most_bytes: int = MOST_REPLY_BYTES, **request: Any) -> bytes:
    import httpx

    try:
        with _client().stream("POST", str(service.url).rstrip("/") + path, **request) as response:
            if response.status_code in (408, 429) or response.status_code >= 500:
                wait = response.headers.get("Retry-After", "")
                raise Busy(f"was busy or failed (HTTP {response.status_code})", float(wait) if wait.isdecimal() else 0)
            if response.status_code != 200:
                raise refusal(service, response.status_code)
            content = bytearray()
            for piece in response.iter_bytes():
                content += piece
                if len(content) > most_bytes:
                    raise off_contract(service)
            return bytes(content)
    except httpx.RequestError:
        raise Busy("could not be reached") from None


def secret_of(service: Service) -> str:
    return service.secret.get_secret_value() if service.secret else ""


def post_json(service: Service, path: str, body: str | bytes, most_bytes: int = MOST_REPLY_BYTES) -> bytes:
    """To a service that speaks our contract."""
    bearer = {"Authorization": f"Bearer {secret_of(service)}"} if service.secret else {}
    return post(service, path, most_bytes, content=body, headers={"Content-Type": "application/json", **bearer})
