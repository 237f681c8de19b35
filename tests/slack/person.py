"""A conversation in the loopback Slack, as a person has it."""

from pathlib import Path
from xml.sax.saxutils import escape, unescape

from bot.messages import Place
from tests.slack import block_kit
from tests.slack.web_api import BOT_USER, MANIFEST, TEAM, StoredFile

PERSON = "U0PERSON"


def fits(message, words, text, button, file):
    return (
        text.lower() in words.lower()
        and (button is None or any(button in ("", label) for label in message.buttons))
        and (file is None or any(name.endswith(file) for name in message.files))
    )


def _is_control(block):
    return block["type"] == "actions" or "accessory" in block


def _markup(text):
    return escape(text).replace("@dawbot", f"<@{BOT_USER}>").replace("@colleague", "<@U0OTHER>")


class Shown:
    """One of the bot's messages, as it reads now."""

    def __init__(self, slack, raw):
        self._slack, self.raw = slack, raw

    def _nodes(self, *types):
        return list(block_kit.nodes(self.raw.get("blocks", []), *types))

    @property
    def text(self):
        if not self.raw.get("blocks"):
            return unescape(self.raw.get("text", ""))
        prose = [block for block in self.raw["blocks"] if block["type"] != "table" and not _is_control(block)]
        return "\n".join(block_kit.texts(prose))

    @property
    def buttons(self):
        return {block_kit.seen(button["text"]): button for button in self._nodes("button")}

    @property
    def primary(self):
        return next((label for label, button in self.buttons.items() if button.get("style") == "primary"), None)

    @property
    def options(self):
        return {block_kit.seen(option["text"]): option for option in block_kit.options(self.raw.get("blocks", []))}

    @property
    def table(self):
        return [block_kit.texts(row) for table in self._nodes("table") for row in table["rows"]]

    @property
    def files(self):
        """Name -> content."""
        return {file["name"]: self._slack.files[file["id"]].content for file in self.raw.get("files", ())}

    def __repr__(self):
        return f"Shown({self.text!r}, buttons={list(self.buttons)}, files={list(self.files)})"


class Conversation:
    """What a person sends is acknowledged by the time the method returns; `ack_seconds` lists how long each took."""

    def __init__(self, slack, channel):
        self.slack, self.channel, self.thread_ts = slack, channel, None
        self.ack_seconds = []
        self._acted_at = ""

    @property
    def place(self):
        return Place("slack", TEAM, self.channel, "" if self.channel.startswith("D") else self.thread_ts)

    def say(self, text, **more):
        """Sends the text as typed, in which "@dawbot" is a mention. Returns the message."""
        return self.send(_markup(text), **more)

    def attach(self, path, text="", **more):
        file = StoredFile(self.slack, Path(path).name, Path(path).read_bytes())
        return self.say(text, subtype="file_share", files=[file.details], **more)

    def send(self, markup, copies=("app_mention", "message"), **more):
        """Sends Slack's own markup. A mention comes as the given copies, and the `app_mention` one has no files."""
        direct = self.channel.startswith("D")
        message = {"channel": self.channel, "user": PERSON, "text": markup}
        message = self.slack.show(message | ({"thread_ts": self.thread_ts} if self.thread_ts else {}) | more)
        self._acted_at = message["ts"]
        if not direct:
            self.thread_ts = self.thread_ts or message["ts"]
        for copy in copies if f"<@{BOT_USER}>" in markup and not direct else ["message"]:
            left_out = ("files", "attachments", "subtype") if copy == "app_mention" else ()
            event = {key: value for key, value in message.items() if key not in left_out}
            self.ack_seconds.append(self.slack.event(event | {"type": copy}))
        return message

    def edit(self, message, text):
        before, self._acted_at = dict(message), self.slack.new_ts()
        message |= {"text": _markup(text), "edited": {"user": message["user"], "ts": self._acted_at}}
        after = {key: value for key, value in message.items() if key != "channel"}
        change = {"type": "message", "subtype": "message_changed", "channel": self.channel, "ts": self._acted_at}
        self.slack.event(change | {"message": after, "previous_message": before})

    def analyse(self, message):
        """Uses the shortcut in the message's menu."""
        [shortcut], self._acted_at = MANIFEST["features"]["shortcuts"], self.slack.new_ts()
        self.slack.interact(
            {
                "type": "message_action",
                "callback_id": shortcut["callback_id"],
                "action_ts": self._acted_at,
                "team": {"id": TEAM},
                "user": {"id": PERSON},
                "channel": {"id": self.channel},
                "message": {key: value for key, value in message.items() if key != "channel"},
                "response_url": f"{self.slack.url}/respond/1",
            }
        )

    def delete(self, message):
        self._acted_at = self.slack.new_ts()
        if any(each.get("thread_ts") == message["ts"] for each in self.slack.messages):
            self.slack.messages[self.slack.messages.index(message)] = message | {"subtype": "tombstone", "files": []}
        else:
            self.slack.messages.remove(message)
        for file in message.get("files", ()):
            del self.slack.files[file["id"]]
            self.slack.event({"type": "file_deleted", "file_id": file["id"]})
        deleted = {
            "type": "message",
            "subtype": "message_deleted",
            "channel": self.channel,
            "deleted_ts": message["ts"],
        }
        self.slack.event(deleted | {"ts": self._acted_at})

    def press(self, button, ticking=(), user=PERSON):
        """Presses the newest button with this label, once there is one, after ticking options of its message.

        Returns the press. Pass that back to press the same button again, even if it has since been taken away.
        """
        if isinstance(button, str):
            shown = self._until(lambda: [m for m in self.messages if button in m.buttons], f"a {button} button")[-1]
            ticks = {"type": "multi_static_select", "selected_options": [shown.options[label] for label in ticking]}
            menus = [block for block in shown.raw["blocks"] if "accessory" in block]
            state = {menu["block_id"]: {menu["accessory"]["action_id"]: ticks} for menu in menus}
            press = {"message": dict(shown.raw), "state": {"values": state}, "actions": [shown.buttons[button]]}
            for menu in menus if ticking else ():
                self._interact(press, ticks | {"action_id": menu["accessory"]["action_id"]}, user)
        else:
            press = button
        self._interact(press, press["actions"][0], user)
        return press

    def correct(self, picks, typed):
        """Presses Edit, picks an option in some fields, types in others, and submits."""
        opened = len(self.slack.views)
        self.press("Edit")
        [view] = self._until(lambda: self.slack.views[opened:], "a modal")
        state = {}
        for block in (each for each in view["blocks"] if each["type"] == "input"):
            label, element = block_kit.seen(block["label"]), block["element"]
            options = {block_kit.seen(each["text"]): each for each in element.get("options", ())}
            if element["type"] == "plain_text_input":
                last = block_kit.seen(view["blocks"][view["blocks"].index(block) - 1]["label"])
                given = {"value": typed.get(last if label.startswith("Or") else label, element.get("initial_value"))}
            elif element["type"] == "static_select":
                given = {"selected_option": options[picks[label]] if label in picks else element.get("initial_option")}
            else:
                now = element.get("initial_options", [])
                given = {"selected_options": [options[picks[label]]] if label in picks else now}
            state[block["block_id"]] = {element["action_id"]: given | {"type": element["type"]}}
        self._acted_at = self.slack.new_ts()
        view = view | {"id": f"V{self._acted_at}", "state": {"values": state}}
        self.slack.interact({"type": "view_submission", "team": {"id": TEAM}, "user": {"id": PERSON}, "view": view})

    @property
    def messages(self):
        """All that the bot has said here. In a direct message, that includes its threads."""
        return [
            Shown(self.slack, message)
            for message in list(self.slack.messages)
            if message["user"] == BOT_USER
            and message["channel"] == self.channel
            and (self.channel.startswith("D") or message.get("thread_ts") == self.thread_ts)
        ]

    @property
    def replies(self):
        """What the bot has said since the person last wrote or pressed."""
        return [message for message in self.messages if message.raw["ts"] > self._acted_at]

    def wait(self, text="", *, button=None, file=None):
        """The first of `replies` with the text, a button so labelled ("" for any), and a file name so ending."""

        def found():
            shown = ((each, "\n".join([each.text, *map("\t".join, each.table)])) for each in self.replies)
            return [each for each, words in shown if fits(each, words, text, button, file)]

        return self._until(found, f"{text=}, {button=}, {file=}")[0]

    def _until(self, found, what):
        return self.slack.until(found, lambda: f"{what} among {self.messages}")

    def _interact(self, press, action, user):
        self._acted_at = self.slack.new_ts()
        who = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": user}, "channel": {"id": self.channel}}
        payload = press | who | {"trigger_id": self._acted_at, "actions": [action | {"action_ts": self._acted_at}]}
        self.ack_seconds.append(self.slack.interact(payload))
