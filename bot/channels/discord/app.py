"""The connection to Discord, on an event loop of its own."""

import asyncio
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
import discord
from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.channels.discord.client import Client
from bot.messages import Receiver
from engine.core.errors import UserError

MEND_TOKEN = "Set DISCORD_TOKEN to the token under Bot in your application at https://discord.com/developers."
NO_CONTENT_INTENT = (
    "The Message Content intent is off, so people must mention the bot in every message or use /ask. To change that, "
    "switch it on under Bot in your application's settings, and restart."
)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    create_public_threads=True,
    send_messages_in_threads=True,
    attach_files=True,
    embed_links=True,
    read_message_history=True,
)


class DiscordSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DISCORD_", env_ignore_empty=True)

    token: SecretStr = SecretStr("")


class Discord:
    """Logged in for the length of its block. Replies can be sent from then on, whether or not it is listening."""

    def __init__(self, settings: DiscordSettings) -> None:
        if not settings.token:
            raise UserError(f"The Discord token is missing. {MEND_TOKEN} docs/discord.md has the steps.")
        self._token = settings.token.get_secret_value()
        self._loop = asyncio.new_event_loop()
        self._connection: Future[None] | None = None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __enter__(self) -> Self:
        self.client = Client(reads_content=self.may_read_content(), proxy=_proxy())
        with _explaining_refusal():
            self._start(self.client.login(self._token)).result()
        return self

    def __exit__(self, *_: object) -> None:
        self._start(self.client.close()).result()

    def may_read_content(self) -> bool:
        """Asked first, since Discord closes a connection that wants an intent which is off."""

        async def ask() -> bool:
            async with discord.Client(intents=discord.Intents.none(), proxy=_proxy()) as bare:
                await bare.login(self._token)
                flags = bare.application_flags
                return flags.gateway_message_content or flags.gateway_message_content_limited

        with _explaining_refusal():
            return self._start(ask()).result()

    def invitation(self) -> str:
        assert self.client.application_id is not None
        return discord.utils.oauth_url(self.client.application_id, permissions=PERMISSIONS)

    def listen(self, desk: Receiver, ended: threading.Event) -> None:
        """Goes on while the desk drains: Discord does not send again what nobody was there to hear."""
        self.client.desk = desk
        self._connection = self._start(self.client.connect())
        self._connection.add_done_callback(lambda _: ended.set())

    def is_connected(self) -> bool:
        return self.client.connected and not self.client.is_closed()

    def raise_any_failure(self) -> None:
        if self._connection and self._connection.done():
            with _explaining_refusal():
                self._connection.result()

    def _start(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _proxy() -> str | None:
    """discord.py does not look at the environment, and takes one proxy for all of Discord's hosts."""
    proxy = getproxies().get("https")
    if not proxy or proxy_bypass("discord.com"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@contextmanager
def _explaining_refusal() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise UserError(f"Discord refused the token. {MEND_TOKEN}") from None
    except discord.PrivilegedIntentsRequired:
        raise UserError(
            "The Message Content intent has been switched off. Start me again to go on without it."
        ) from None
    except (OSError, aiohttp.ClientError, discord.DiscordException) as error:
        raise UserError(f"I can't reach Discord ({type(error).__name__}). Check the network and any proxy.") from error
