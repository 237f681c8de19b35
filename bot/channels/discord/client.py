"""Discord's messages, commands and presses, handed on as events in the order that they came."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

import discord
from discord import app_commands

from bot.channels.discord import controls, forms
from bot.channels.discord.channel import DiscordChannel
from bot.channels.discord.events import PLATFORM, event_of, is_from_a_person, place_of, sources_of, workspace_of
from bot.channels.discord.incoming import files_of, name_of
from bot.channels.discord.text import MESSAGE, clipped, escaped
from bot.channels.typography import straightened
from bot.messages import NO_FILE_THERE, NO_FORM, Event, Receiver
from engine.core.wording import listing

NOT_INSTALLED = (
    "I'm not a member of this server, so I can't answer here. Ask an admin to add me, or message me directly."
)
NOT_IN_THREAD = "I can't see this private thread. Mention me in a message here, which lets me in."
_JUST_NOW = timedelta(minutes=5)
_NEEDED = {
    "view_channel": "View Channel",
    "read_message_history": "Read Message History",
    "send_messages_in_threads": "Send Messages in Threads",
}


class Client(discord.Client):
    def __init__(self, *, reads_content: bool, proxy: str | None = None) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=reads_content)
        super().__init__(
            intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None, proxy=proxy
        )
        self.connected = False
        self.channel = DiscordChannel(lambda: self)
        self.desk: Receiver | None = None
        self._forms = forms.Forms()
        self._in_order = ThreadPoolExecutor(1, "discord-inbox")
        # Installed for a person, the commands would be offered in servers and chats that the bot is not in.
        self.tree = app_commands.CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
        )

        @self.tree.command(description="Ask about a table, in your own words")
        @app_commands.describe(question="What you want to know", file="A CSV or Excel file, or pictures")
        async def ask(interaction: discord.Interaction, question: str, file: discord.Attachment | None = None) -> None:
            await self._on_command(interaction, question, [file] if file else [])

        @self.tree.context_menu(name="Analyse this file")
        async def analyse(interaction: discord.Interaction, message: discord.Message) -> None:
            if files := files_of(message):
                await self._on_command(interaction, "", files, message)
            else:
                await interaction.response.send_message(NO_FILE_THERE, ephemeral=True)

    @property
    def workspace(self) -> str:
        return workspace_of(self)

    async def setup_hook(self) -> None:
        await self.tree.sync()

    async def on_ready(self) -> None:
        self.connected = True

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_disconnect(self) -> None:
        """`is_ready` stays true for as long as discord.py tries to connect again."""
        self.connected = False

    async def on_message(self, message: discord.Message) -> None:
        if is_from_a_person(message):
            await self._hand_on(event_of(message, self, self.channel.attachment))

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        """Pins and link previews come this way too. The desk knows whether the message has been answered."""
        message = edit.message
        if is_from_a_person(message) and message.edited_at and discord.utils.utcnow() - message.edited_at < _JUST_NOW:
            event = event_of(message, self, self.channel.attachment)
            if event.addressed:
                await self._hand_on(event)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        custom_id, message = data.get("custom_id", ""), interaction.message
        if message and custom_id.startswith(controls.MENU):
            await interaction.response.edit_message(view=controls.with_ticks(message, custom_id, data["values"]))
        elif message and custom_id.startswith(controls.BUTTON):
            place, button = place_of(self, interaction.channel, message.id), custom_id.removeprefix(controls.BUTTON)
            user = str(interaction.user.id)
            await self._hand_on(
                Event(place, str(interaction.id), user, button=button, selected=controls.ticked(message))
            )
            await interaction.response.defer()
        elif message and custom_id.startswith(controls.FORM):
            await self._open_form(interaction, message, custom_id.removeprefix(controls.FORM))
        elif custom_id.startswith(forms.PREFIX) and (submission := await self._forms.take(interaction, data)):
            await self._hand_on(submission)

    async def _open_form(self, interaction: discord.Interaction, message: discord.Message, button: str) -> None:
        """Not in turn with the messages, as Discord waits only three seconds."""
        assert self.desk is not None
        place = place_of(self, interaction.channel, message.id)
        if form := await asyncio.to_thread(self.desk.form, place, button):
            await self._forms.open(interaction, form, place, button)
        else:
            await interaction.response.send_message(NO_FORM, ephemeral=True)

    async def on_raw_message_delete(self, deleted: discord.RawMessageDeleteEvent) -> None:
        await self._withdraw(deleted.message_id)

    async def on_raw_bulk_message_delete(self, deleted: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in deleted.message_ids:
            await self._withdraw(message_id)

    async def _on_command(
        self,
        interaction: discord.Interaction,
        question: str,
        files: Sequence[discord.Attachment],
        holder: discord.Message | None = None,
    ) -> None:
        """Others do not see a command's words, so they are posted, and in a channel the thread starts from them."""
        if obstacle := self._obstacle(interaction):
            await interaction.response.send_message(obstacle, ephemeral=True)
            return
        about = f" ({', '.join(map(name_of, files))})" if files else ""
        shown = escaped(clipped(f"{question or 'Analyse this file'}{about}", MESSAGE // 2))
        await interaction.response.send_message(shown, suppress_embeds=True)
        posted = await interaction.original_response()
        attachments = tuple(map(self.channel.attachment, sources_of(files, holder or posted)))
        place, user = place_of(self, interaction.channel, posted.id), str(interaction.user.id)
        await self._hand_on(Event(place, str(posted.id), user, straightened(question), attachments))

    def _obstacle(self, interaction: discord.Interaction) -> str | None:
        """Why no answer could follow. A command works even where the bot cannot see or write."""
        if interaction.guild_id is None:
            return None
        if self.is_ready() and self.get_guild(interaction.guild_id) is None:
            return NOT_INSTALLED
        thread = interaction.channel if isinstance(interaction.channel, discord.Thread) else None
        needed = _NEEDED if thread else _NEEDED | {"create_public_threads": "Create Public Threads"}
        if lacking := [label for name, label in needed.items() if not getattr(interaction.app_permissions, name)]:
            return (
                f"I can't answer in this channel. Ask an admin to give me {listing(lacking)}, or message me directly."
            )
        if thread and thread.is_private() and self.get_channel(thread.id) is None:
            return NOT_IN_THREAD
        return None

    async def _hand_on(self, event: Event) -> None:
        await self._off_the_loop(lambda desk: desk.receive(event))

    async def _withdraw(self, message_id: int) -> None:
        await self._off_the_loop(lambda desk: desk.withdraw(PLATFORM, self.workspace, str(message_id)))

    async def _off_the_loop(self, work: Callable[[Receiver], None]) -> None:
        """The database may keep us waiting, and a blocked loop would miss Discord's heartbeats."""
        assert self.desk is not None
        await asyncio.get_running_loop().run_in_executor(self._in_order, work, self.desk)
