"""A form as a message that only its opener sees: menus, a page at a time, and a modal for what is typed."""

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import discord

from actions.editing.form import Field, Form, Values, token
from bot.channels.discord.text import MESSAGE, clipped, escaped
from bot.channels.splitting import groups
from bot.messages import Event, Place
from engine.runtime.store.models import new_id

PREFIX = "edit:"
EXPIRED = "This form has closed. Press Edit again."
_MENUS, _BOXES, _OPTIONS, _LABEL, _BOX_LABEL, _TEXT, _MOST_OPEN = 4, 5, 24, 100, 45, 1_000, 200
_OTHER = "other"


@dataclass
class Filling:
    """One person's form while they fill it in. A message has no room for all of that, so it is kept here."""

    form: Form
    place: Place
    button: str
    user: int
    id: str = field(default_factory=new_id)
    values: Values = field(default_factory=dict)
    page: int = 0

    def now(self, each: Field) -> list[str]:
        names = {token(option): option for option in each.options}
        return [names.get(given, given) for given in self.values.get(each.key, each.chosen) if given]

    @property
    def menus(self) -> list[list[Field]]:
        """A field with more chosen than a menu holds is not shown, and so stays as it is."""
        fields = [each for each in self.form.fields if each.kind != "text" and len(each.chosen) <= _OPTIONS]
        return [list(page) for page in groups(fields, _MENUS)]

    @property
    def boxes(self) -> list[list[Field]]:
        fields = [each for each in self.form.fields if each.kind == "text" and len("".join(each.chosen)) <= _TEXT]
        return [list(page) for page in groups(fields, _BOXES)]

    @property
    def content(self) -> str:
        said = [clipped(f"{each.label}: {', '.join(now)}", 150) for each in self.form.fields if (now := self.now(each))]
        return escaped(clipped("\n".join([*said, self.form.kept]).strip(), MESSAGE // 2)) or "…"

    @property
    def view(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for row, each in enumerate(self.menus[self.page]):
            view.add_item(self._menu(each, row))
        buttons = {"run:": "Run"}
        if len(self.menus) > 1:
            buttons["page:"] = f"More choices ({self.page + 1} of {len(self.menus)})"
        for at, page in enumerate(self.boxes[:3]):
            buttons[f"boxes:{at}"] = "Type a period or a value" if at == 0 else f"Type more ({page[0].label})"
        for action, label in buttons.items():
            style = discord.ButtonStyle.primary if label == "Run" else discord.ButtonStyle.secondary
            view.add_item(discord.ui.Button(label=clipped(label, 80), style=style, custom_id=self._id(action), row=4))
        view.stop()
        return view

    def modal(self, fields: list[Field]) -> discord.ui.Modal:
        modal = discord.ui.Modal(title="Edit the question", custom_id=self._id("typed:"))
        for each in fields:
            is_text = each.kind == "text"
            box: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
                custom_id=each.key,
                default="".join(self.now(each)) if is_text else None,
                placeholder=each.hint if is_text else "Its name",
                required=False,
                max_length=_TEXT,
            )
            modal.add_item(discord.ui.Label(text=clipped(each.label, _BOX_LABEL), component=box))
        modal.stop()
        return modal

    def _menu(self, each: Field, row: int) -> discord.ui.Select[discord.ui.View]:
        now = [name for name in self.now(each) if name in each.options][:_OPTIONS]
        shown = each.model_copy(update={"chosen": tuple(now)}).first_options(_OPTIONS)
        # A menu's placeholder is hidden once something is chosen, so each option says what it is for.
        options = [
            discord.SelectOption(
                label=clipped(f"{clipped(each.label, 40)}: {name}", _LABEL), value=token(name), default=name in now
            )
            for name in shown
        ]
        if more := len(each.options) - len(shown):
            options.append(discord.SelectOption(label=f"Type one of the other {more:,}…", value=_OTHER))
        return discord.ui.Select(
            custom_id=self._id(f"menu:{each.key}"),
            placeholder=clipped(each.label, _LABEL),
            min_values=int(each.kind == "one" and bool(each.chosen)),
            max_values=1 if each.kind == "one" else len(options),
            options=options,
            row=row,
        )

    def _id(self, action: str) -> str:
        return f"{PREFIX}{self.id}:{action}"


class Forms:
    def __init__(self) -> None:
        self._open: OrderedDict[str, Filling] = OrderedDict()

    async def open(self, interaction: discord.Interaction, form: Form, place: Place, button: str) -> None:
        filling = Filling(form, place, button, interaction.user.id)
        self._open[filling.id] = filling
        if len(self._open) > _MOST_OPEN:
            self._open.popitem(last=False)
        await interaction.response.send_message(filling.content, view=filling.view, ephemeral=True)

    async def take(self, interaction: discord.Interaction, data: dict[str, Any]) -> Event | None:
        """Answers a choice or a press in a form. Returns the submission, if that is what it was."""
        key, action, detail = data["custom_id"].removeprefix(PREFIX).split(":", 2)
        filling = self._open.get(key)
        if filling is None or filling.user != interaction.user.id:
            await interaction.response.send_message(EXPIRED, ephemeral=True)
            return None
        fields = {each.key: each for each in filling.form.fields}
        if action == "run":
            del self._open[key]
            await interaction.response.edit_message(content=filling.content, view=None)
            return Event(filling.place, f"form {key}", str(filling.user), button=filling.button, values=filling.values)
        if action == "boxes":
            await interaction.response.send_modal(filling.modal(filling.boxes[int(detail)]))
            return None
        if action == "menu":
            picked = [each for each in data["values"] if each != _OTHER]
            if picked or _OTHER not in data["values"] or fields[detail].kind == "several":
                filling.values[detail] = picked
            if _OTHER in data["values"]:
                await interaction.response.send_modal(filling.modal([fields[detail]]))
                return None
        elif action == "page":
            filling.page = (filling.page + 1) % len(filling.menus)
        else:
            for box in (each["component"] for each in data["components"]):
                _type(filling, fields[box["custom_id"]], box["value"] or "")
        await interaction.response.edit_message(content=filling.content, view=filling.view)
        return None


def _type(filling: Filling, each: Field, text: str) -> None:
    if each.kind == "several":
        filling.values[each.key] = [*filling.now(each), text]
    elif text or each.kind == "text":
        filling.values[each.key] = [text]
