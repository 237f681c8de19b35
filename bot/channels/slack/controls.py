"""A reply's menu and buttons, and what comes back from them."""

from collections.abc import Sequence

from bot.channels.slack.incoming import Payload
from bot.channels.slack.text import Block, clipped, plain
from bot.channels.splitting import fitted_labels, groups, in_full
from bot.messages import Reply

BUTTON_PREFIX = "button-"
FORM_PREFIX = "form-"
MENU = "options"
_LABEL, _BUTTONS_A_BLOCK, _OPTIONS_A_GROUP = 75, 25, 100


def controls(reply: Reply) -> list[Block]:
    """The blocks for the options and the buttons. They must share a message, or a press comes without the ticks."""
    labels = fitted_labels([button.label for button in reply.buttons], _clip)
    buttons = [
        {
            "type": "button",
            "action_id": f"{FORM_PREFIX if button.form else BUTTON_PREFIX}{place}",
            "value": button.id,
            "text": plain(labels[place]),
        }
        | ({"style": "primary"} if button.primary else {})
        for place, button in enumerate(reply.buttons)
    ]
    rows = [{"type": "actions", "elements": row} for row in groups(buttons, _BUTTONS_A_BLOCK)]
    return [_menu(reply.options), *rows] if reply.options else rows


def spelled_out(reply: Reply) -> list[str]:
    """In full and numbered as they are shown, the labels that are too long for their control."""
    return in_full(reply.options, _clip) + in_full([button.label for button in reply.buttons], _clip)


def ticked(press: Payload) -> tuple[int, ...]:
    menu = press.get("state", {}).get("values", {}).get(MENU, {}).get(MENU, {})
    return tuple(sorted(int(option["value"]) for option in menu.get("selected_options") or ()))


def _menu(names: Sequence[str]) -> Block:
    options: list[Block] = [
        {"text": plain(label), "value": str(place)} for place, label in enumerate(fitted_labels(names, _clip))
    ]
    menu: Block = {"type": "multi_static_select", "action_id": MENU, "placeholder": plain("Choose")}
    if len(options) <= _OPTIONS_A_GROUP:
        menu["options"] = options
    else:
        menu["option_groups"] = [
            {"label": plain(f"{int(group[0]['value']) + 1} to {int(group[-1]['value']) + 1}"), "options": group}
            for group in groups(options, _OPTIONS_A_GROUP)
        ]
    # Slack refuses a multi-select in an actions block.
    return {"type": "section", "block_id": MENU, "text": plain("Pick any that apply:"), "accessory": menu}


def _clip(label: str) -> str:
    return clipped(label, _LABEL)
