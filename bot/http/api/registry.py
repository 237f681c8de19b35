"""What only the operator may change: outside services, and tokens."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from bot.http import tokens
from bot.http.api.centre import Centre, IdInPath
from engine.runtime.store import services
from engine.runtime.store.models import Token
from engine.services.description import NAME, Described, Registering, Service, Words

router = APIRouter()


class Registered(Described, frozen=True):
    id: str = Field(description="Of this registration, as provenance names it")
    url: str | None = Field(description="Shown to the operator alone")


class NewToken(BaseModel, extra="forbid"):
    name: Words
    owner: str | None = Field(
        default=None, pattern=r"^(operator|[0-9a-f]{16})$", description="That of another token, to see the same data"
    )


class TokenOut(BaseModel):
    id: str
    name: str
    owner: str
    created_at: datetime
    token: str | None = Field(default=None, description="Shown once, when it is made")


def _shown(centre: Centre, service: Service) -> Registered:
    url = str(service.url) if centre.owner == tokens.OPERATOR else None
    return Registered(**service.model_dump(include={"id", *Described.model_fields}), url=url)


@router.get("/services", tags=["services"])
def list_services(centre: Centre) -> list[Registered]:
    return [_shown(centre, each) for each in services.registered(centre.store).values()]


@router.post("/models", status_code=201, tags=["models"], name="Register a model")
@router.post("/services", status_code=201, tags=["services"])
def register_service(centre: Centre, given: Registering) -> Registered:
    """Everyone who can talk to the bot can then use it. It replaces any of the same name. Nothing is called yet."""
    centre.require_operator()
    return _shown(centre, services.register(centre.store, given))


@router.delete("/services/{name}", status_code=204, tags=["services"])
def remove_service(centre: Centre, name: Annotated[str, Path(pattern=NAME, max_length=40)]) -> None:
    """Its secret is erased. Earlier runs can still be repeated from their stored replies."""
    centre.require_operator()
    if not services.retire(centre.store, name):
        raise HTTPException(404, "No service has that name.")


@router.post("/tokens", status_code=201, tags=["tokens"])
def create_token(centre: Centre, given: NewToken) -> TokenOut:
    centre.require_operator()
    row, token = tokens.issue(centre.store, given.name, given.owner)
    return TokenOut(id=row.id, name=row.name, owner=row.owner, created_at=row.created, token=token)


@router.get("/tokens", tags=["tokens"])
def list_tokens(centre: Centre) -> list[TokenOut]:
    centre.require_operator()
    with centre.store.reading() as session:
        rows = session.scalars(select(Token).order_by(Token.created_at))
        return [TokenOut(id=row.id, name=row.name, owner=row.owner, created_at=row.created) for row in rows]


@router.delete("/tokens/{id}", status_code=204, tags=["tokens"])
def revoke_token(centre: Centre, id: IdInPath) -> None:
    """Its owner's data stays, for a new token of the same owner."""
    centre.require_operator()
    with centre.store.transaction() as session:
        if not session.scalar(delete(Token).filter_by(id=id).returning(Token.id)):
            raise HTTPException(404, "There is no token with that id.")
