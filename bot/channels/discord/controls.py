"""A reply's menus and buttons. All their state is in the message itself, so they outlive the process."""

from collections.abc import Sequence

import discord

from bot.channels.discord.text import clipped
from bot.channels.splitting import fitted_labels, groups, in_full
from bot.messages import Button, Reply

BUTTON, FORM, MENU = "button:", "form:", "menu:"
_ROWS, _BUTTONS_A_ROW, _OPTIONS_A_MENU, _LABEL = 5, 5, 25, 80


class _Controls(discord.ui.View):
    def is_finished(self) -> bool:
        """Or discord.py would keep it in memory for ever, to wait for presses."""
        return True


def views(reply: Reply) -> list[discord.ui.View]:
    """One for each message. The menus share the first with the buttons whose press brings their ticks."""
    labels = fitted_labels([each.label for each in reply.buttons], _clip)
    buttons = [_button(each, label) for each, label in zip(reply.buttons, labels, strict=True)]
    rows: list[Sequence[discord.ui.Item[discord.ui.View]]] = [[menu] for menu in _menus(reply)]
    found: list[discord.ui.View] = []
    for shared in groups(rows + groups(buttons, _BUTTONS_A_ROW), _ROWS):
        found.append(view := _Controls(timeout=None))
        for place, row in enumerate(shared):
            for item in row:
                item.row = place
                view.add_item(item)
    return found


def spelled_out(reply: Reply) -> list[str]:
    """What the controls have no room for: long labels, and the options past the last menu."""
    listed = _listed(reply)
    said = in_full(listed, _clip) + in_full([each.label for each in reply.buttons], _clip)
    more = len(reply.options) - len(listed)
    return said + [f"The menus leave off {more:,} more. To choose any of those, type the names."] * bool(more)


def ticked(message: discord.Message) -> tuple[int, ...]:
    menus = [item for row in message.components for item in getattr(row, "children", ())]
    return tuple(int(each.value) for menu in menus for each in getattr(menu, "options", ()) if each.default)


def with_ticks(message: discord.Message, menu_id: str, values: Sequence[str]) -> discord.ui.View:
    """The message's controls with these options of one menu ticked. Discord itself keeps no ticks."""
    view = discord.ui.View.from_message(message, timeout=None)
    for item in view.children:
        if isinstance(item, discord.ui.Select) and item.custom_id == menu_id:
            for option in item.options:
                option.default = option.value in values
    view.stop()
    assert isinstance(view, discord.ui.View)
    return view


def _listed(reply: Reply) -> Sequence[str]:
    return reply.options[: max(_ROWS - len(groups(reply.buttons, _BUTTONS_A_ROW)), 1) * _OPTIONS_A_MENU]


def _menus(reply: Reply) -> list[discord.ui.Select[discord.ui.View]]:
    options = [
        discord.SelectOption(label=label, value=str(at))
        for at, label in enumerate(fitted_labels(_listed(reply), _clip))
    ]
    return [
        discord.ui.Select(
            custom_id=f"{MENU}{place}",
            placeholder="Pick any that apply"
            if len(run) == len(options)
            else clipped(f"{run[0].label} to {run[-1].label}", 150),
            min_values=0,
            max_values=len(run),
            options=list(run),
        )
        for place, run in enumerate(groups(options, _OPTIONS_A_MENU))
    ]


def _button(button: Button, label: str) -> discord.ui.Button[discord.ui.View]:
    style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
    return discord.ui.Button(style=style, label=label, custom_id=(FORM if button.form else BUTTON) + button.id)


def _clip(label: str) -> str:
    return clipped(label, _LABEL)
