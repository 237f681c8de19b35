"""The API's tokens. Only their hashes are stored."""

import hashlib
import secrets

from sqlalchemy import select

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


def owner_of(settings: Settings, store: Store, token: str) -> str | None:
    if settings.api_token and secrets.compare_digest(_digest(token), _digest(settings.api_token.get_secret_value())):
        return OPERATOR
    with store.reading() as session:
        return session.scalar(select(Token.owner).filter_by(digest=_digest(token)))
