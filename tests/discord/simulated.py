"""The simcord package's Discord, with our real client in it, driven from a test's own thread."""

import asyncio
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import Mock

import discord
import simcord

from bot.channels.discord.client import Client
from bot.channels.discord.events import PLATFORM
from bot.dialogue.catching_up import CatchingUp
from bot.dialogue.desk import Desk
from engine.core.settings import Settings
from tests.servers import wait_for
from tests.slack.person import fits

MIB = 2**20


class SimulatedDiscord:
    def __init__(self, *, reads_content=True):
        self._reads_content = reads_content
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def __enter__(self):
        self.client = Client(reads_content=self._reads_content)
        approved = discord.Intents(guilds=True, messages=True, message_content=self._reads_content)
        self.env = simcord.Env(self.client, approved_intents=approved, settle_timeout=60)
        # simcord's own clock stands still, in the past.
        self.env.backend.clock.now = lambda: datetime.now(UTC)
        self.do(self.env.start)
        self.guild = self.do(self.env.create_guild)
        self.person, self.colleague = (self.member(name) for name in ("person", "colleague"))
        return self

    def __exit__(self, *_):
        self.do(self.env.shutdown)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.env.raise_errors()

    def do(self, action, *arguments, **options):
        async def on_the_loop():
            result = action(*arguments, **options)
            return await result if asyncio.iscoroutine(result) else result

        return asyncio.run_coroutine_threadsafe(on_the_loop(), self.loop).result()

    def member(self, name):
        return self.do(lambda: self.guild.add_member(self.env.create_user(name)))

    def restart(self):
        self.client = Client(reads_content=self._reads_content)
        self.do(self.env.restart_bot, self.client)

    @contextmanager
    def unheard(self):
        """What people do meanwhile is stored, but the bot is never told."""
        desk, self.client.desk = self.client.desk, Mock()
        try:
            yield
        finally:
            self.client.desk = desk

    def thread(self, **options):
        return Conversation(self, self.do(self.guild.create_text_channel, "general", **options))

    def direct(self):
        return Conversation(self, None)

    @property
    def refused(self):
        """What simcord lets through, and Discord would not; and anything that could ping."""
        posts = [each for each in self.env.http_requests if each.method == "POST" and each.path.endswith("/messages")]
        found = [each for each in posts if (each.json or {}).get("allowed_mentions", {}).get("parse") != []]
        threads = [each.path for each in self.env.http_requests if each.path.endswith("/threads")]
        return found + [path for path in set(threads) if threads.count(path) > 1]


@contextmanager
def running_bot(simulated, home, **options):
    with Desk(Settings(home=home), simulated.client.channel, **options) as desk:
        desk.resume(PLATFORM, simulated.client.workspace)
        client = simulated.client
        with CatchingUp(desk, client.channel.history, PLATFORM, client.workspace, lambda: client.connected):
            client.desk = desk
            yield desk


class Shown:
    """One of the bot's messages, as it reads now."""

    def __init__(self, simulated, raw):
        self._simulated, self.raw = simulated, raw
        self._items = [item for row in raw.components for item in row.children]
        assert len(raw.content.encode("utf-16-le")) <= 4000
        assert len(raw.components) <= 5 and all(len(row.children) <= 5 for row in raw.components)
        sizes = [each.size for each in raw.attachments]
        assert len(sizes) <= 10 and max(sizes, default=0) <= 10 * MIB and sum(sizes) <= 25 * MIB

    @property
    def text(self):
        """As a reader sees it."""
        parts = self.raw.content.split("```")
        return "".join(
            part if at % 2 else re.sub(r"\\(\W|_)|\*\*|^-#? ", r"\1", part, flags=re.M) for at, part in enumerate(parts)
        )

    @property
    def buttons(self):
        return {item.label: item for item in self._items if isinstance(item, discord.Button)}

    @property
    def primary(self):
        return next((label for label, each in self.buttons.items() if each.style == discord.ButtonStyle.primary), None)

    @property
    def menus(self):
        return [item for item in self._items if isinstance(item, discord.SelectMenu)]

    @property
    def options(self):
        return {option.label: option for menu in self.menus for option in menu.options}

    @property
    def files(self):
        return {each.filename: self._simulated.env.backend.cdn.get(each.url) for each in self.raw.attachments}

    def __repr__(self):
        return f"Shown({self.text!r}, buttons={list(self.buttons)}, files={list(self.files)})"


class Conversation:
    """A person's side of one thread, or of a direct message of their own."""

    def __init__(self, simulated, channel):
        self.simulated, self.channel, self.opening, self._acted_at = simulated, channel, None, 0
        self.person = simulated.person if channel else simulated.do(simulated.env.create_user, "alone")

    @property
    def where(self):
        if self.channel is None:
            return self.person.dm_channel
        return next((each for each in self.channel.threads if self.opening in (None, each.id)), self.channel)

    def say(self, text, **options):
        do, text = self.simulated.do, self._markup(text)
        if self.channel is None:
            # simcord takes a direct message's files only as payloads.
            backend, where = self.simulated.env.backend, do(lambda: self.where)
            files = [
                backend.cdn.store_attachment(backend.snowflake(), where.id, *each, None)
                for each in options.get("attachments", ())
            ]
            message = do(self.person.send_dm, text, attachments=files)
        else:
            message = do(self.person.send, do(lambda: self.where), text, **options)
        self._acted_at, self.opening = message.id, self.opening or message.id
        return message

    def attach(self, path, text=""):
        return self.say(text, attachments=[(Path(path).name, Path(path).read_bytes())])

    def edit(self, message, text):
        self._acted_at = max([message.id, *(each.raw.id for each in self.messages)])
        self.simulated.do(self.person.edit, message, self._markup(text))

    def analyse(self, message):
        """Uses the command in the message's menu."""
        result = self.simulated.do(self.person.context_menu, self.channel, "Analyse this file", message)
        self.opening = result.response.id

    def _markup(self, text):
        names = {"@dawbot": self.simulated.client.user, "@colleague": self.simulated.colleague}
        return re.sub("|".join(names), lambda name: names[name[0]].mention, text)

    def delete(self, message):
        self._acted_at = max(each.raw.id for each in self.messages)
        self.simulated.do(self.person.delete, message)

    def press(self, button, ticking=()):
        shown = wait_for(lambda: [each for each in self.messages if button in each.buttons], lambda: self.messages)[-1]
        for menu in shown.menus:
            if values := [each.value for each in menu.options if each.label in ticking]:
                self.simulated.do(self.person.select, shown.raw, values, custom_id=menu.custom_id)
        self._acted_at = self.messages[-1].raw.id
        assert self.simulated.do(self.person.click, shown.raw, label=button).acknowledged

    def correct(self, picks, typed):
        """Presses Edit, picks an option in some fields, types in others, and submits."""
        do, person = self.simulated.do, self.person
        opened = do(person.click, self.wait(button="Edit").raw, label="Edit").response
        assert opened.ephemeral

        def form():
            return Shown(self.simulated, do(lambda: opened.message))

        def menu(label):
            return next((each for each in form().menus if each.placeholder == label), None)

        for label, name in picks.items():
            value = form().options[f"{label}: {name}"].value
            do(person.select, form().raw, [value], custom_id=menu(label).custom_id)
        for label, text in typed.items():
            if found := menu(label):
                shown = do(person.select, form().raw, [found.options[-1].value], custom_id=found.custom_id)
            else:
                shown = do(person.click, form().raw, label="Type a period or a value")
            [box] = [each["component"] for each in shown.modal["components"] if each["label"] == label]
            do(person.submit_modal, shown, {box["custom_id"]: text})
        self._acted_at = max(opened.id, self.messages[-1].raw.id)
        do(person.click, form().raw, label="Run")

    @property
    def messages(self):
        history = self.simulated.do(lambda: self.where.history())
        return [Shown(self.simulated, each) for each in history if each.author.bot and each.id != self.opening]

    @property
    def replies(self):
        return [each for each in self.messages if each.raw.id > self._acted_at]

    def wait(self, text="", *, button=None, file=None):
        return wait_for(
            lambda: [each for each in self.replies if fits(each, each.text, text, button, file)],
            lambda: self.messages,
            60,
        )[0]
