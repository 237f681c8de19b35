"""Calls to Discord from any thread of ours, and what their errors mean."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

import aiohttp
import discord

from bot.messages import Gone, Unreachable
from engine.core.errors import Fault

Value = TypeVar("Value")


def wait(client: discord.Client, work: Coroutine[Any, Any, Value]) -> Value:
    try:
        return asyncio.run_coroutine_threadsafe(work, client.loop).result()
    except discord.HTTPException as error:
        passing = error.status in (401, 429) or error.status >= 500
        kind = Unreachable if passing else Gone if error.status in (403, 404) else Fault
        raise kind(f"Discord answered {error.status}, code {error.code}") from error
    except (OSError, aiohttp.ClientError, discord.RateLimited, TimeoutError) as error:
        raise Unreachable("Discord cannot be reached") from error
