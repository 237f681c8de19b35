"""A form as a Slack modal, and what comes back from it."""

import json
from dataclasses import asdict

from actions.editing.form import Field, Form, Values, token
from bot.channels.slack.incoming import Payload
from bot.channels.slack.text import Block, clipped, plain
from bot.channels.splitting import fitted_labels
from bot.messages import NO_FORM, Event, Place

CALLBACK = "edit"
_OPTIONS, _OPTION_LABEL, _LABEL, _TEXT, _FIELDS = 100, 75, 150, 2_000, 49
_TYPED = " typed"


def modal(form: Form | None, place: Place, button: str, under: str | None) -> Block:
    view: Block = {"type": "modal", "title": plain("Edit the question"), "close": plain("Cancel")}
    if form is None:
        return view | {"blocks": [{"type": "section", "text": plain(NO_FORM)}]}
    # A field that a modal has no room for is not submitted, and so stays as it is.
    fields = [each for each in form.fields if len(each.chosen) <= _OPTIONS and len("".join(each.chosen)) <= _TEXT]
    blocks = [block for field in fields[:_FIELDS] for block in _inputs(field)]
    blocks += [{"type": "context", "elements": [plain(clipped(form.kept, _TEXT))]}] if form.kept else []
    about = json.dumps({"place": asdict(place), "button": button, "under": under})
    return view | {"blocks": blocks, "submit": plain("Run"), "callback_id": CALLBACK, "private_metadata": about}


def submitted(body: Payload) -> Event:
    view = body["view"]
    about, state = json.loads(view["private_metadata"]), view["state"]["values"]
    values: Values = {}
    # What was typed comes after what was picked, and so counts in a field that takes one.
    for block in sorted(state, key=lambda each: each.endswith(_TYPED)):
        given = state[block]["value"]
        picked = given.get("selected_options") or filter(None, [given.get("selected_option")])
        found = values.setdefault(block.removesuffix(_TYPED), [])
        found += [*(option["value"] for option in picked), given.get("value") or ""]
    place, user = Place(**about["place"]), body["user"]["id"]
    return Event(place, f"view {view['id']}", user, button=about["button"], values=values, under=about["under"])


def _inputs(field: Field) -> list[Block]:
    if field.kind == "text":
        box = {"type": "plain_text_input"} | ({"initial_value": field.chosen[0]} if field.chosen else {})
        return [_input(field.key, field.label, box) | {"hint": plain(field.hint)}]
    shown = field.first_options(_OPTIONS)
    labels = fitted_labels(shown, lambda label: clipped(label, _OPTION_LABEL))
    options = {name: {"text": plain(label), "value": token(name)} for name, label in zip(shown, labels, strict=True)}
    menu: Block = {"type": "static_select", "options": list(options.values()), "placeholder": plain("Choose")}
    if field.kind == "several":
        menu["type"] = "multi_static_select"
        menu |= {"initial_options": [options[name] for name in field.chosen]} if field.chosen else {}
    elif field.chosen:
        menu["initial_option"] = options[field.chosen[0]]
    blocks = [_input(field.key, field.label, menu)]
    if more := len(field.options) - len(shown):
        blocks.append(_input(field.key + _TYPED, f"Or type one of the other {more:,}", {"type": "plain_text_input"}))
    return blocks


def _input(key: str, label: str, element: Block) -> Block:
    return {
        "type": "input",
        "block_id": key,
        "label": plain(clipped(label, _LABEL)),
        "optional": True,
        "element": element | {"action_id": "value"},
    }
