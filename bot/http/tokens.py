"""The API's tokens. Only their hashes are stored."""

import hashlib
import secrets
from ipaddress import ip_address

from sqlalchemy import select
from starlette.requests import HTTPConnection

from engine.core.settings import Settings
from engine.runtime.store.database import Store
from engine.runtime.store.models import Token, new_id

OPERATOR = "operator"
"""The owner whose tokens may register services and make other tokens. Like any owner, it sees only its own data."""


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue(store: Store, name: str, owner: str | None = None) -> tuple[Token, str]:
    """The row, and the token itself, which cannot be had again."""
    token = f"daw_{secrets.token_urlsafe(32)}"
    return store.add(Token(name=name, owner=owner or new_id(), digest=_digest(token))), token


def first_token(settings: Settings, store: Store) -> str | None:
    """A new one for the operator, if there is none."""
    with store.reading() as session:
        exists = settings.api_token or session.scalar(select(Token.id).filter_by(owner=OPERATOR).limit(1))
    return None if exists else issue(store, OPERATOR, OPERATOR)[1]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def link_token_for(host: str) -> str | None:
    """A token for a link that signs in, if only this machine can connect. It ends with the process."""
    return f"link_{secrets.token_urlsafe(24)}" if is_loopback(host) else None


def is_link_token(token: str, link_token: str | None, request: HTTPConnection) -> bool:
    """Never through a proxy, which would make the token in a log good from anywhere."""
    forwarded = any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-real-ip", "via"))
    direct = not forwarded and is_loopback(request.url.hostname or "")
    return direct and link_token is not None and secrets.compare_digest(_digest(token), _digest(link_token))


def owner_of(settings: Settings, store: Store, token: str) -> str | None:
    if settings.api_token and secrets.compare_digest(_digest(token), _digest(settings.api_token.get_secret_value())):
        return OPERATOR
    with store.reading() as session:
        return session.scalar(select(Token.owner).filter_by(digest=_digest(token)))
