"""Conversations with the real dialogue, through a channel that only records."""

from itertools import count

from bot.dialogue.unattended import as_text
from bot.messages import Attachment, Event, Place
from engine.runtime.store.models import new_id
from tests.samples import customers_frame

_ids = count()


class Recorder:
    def __init__(self):
        self.posts = []
        self.edits = []
        self.places = []

    def post(self, place, reply, delivery):
        self.places.append(place)
        self.posts.append(reply)
        return str(len(self.posts) - 1)

    def update(self, place, handle, reply):
        self.edits.append((int(handle), reply))

    def attachment(self, source):
        return file(source["name"], source["text"])


class Heard(list):
    """The replies to one event."""

    @property
    def text(self):
        return "\n".join(map(as_text, self))

    @property
    def labels(self):
        return [button.label for button in self[-1].buttons]

    @property
    def outcome(self):
        return self[-1].outcome

    @property
    def files(self):
        return [file.path for reply in self for file in reply.files]


def file(name, content):
    data = (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else content.to_csv(index=False)).encode()
    )
    return Attachment(
        name, lambda path: path.write_bytes(data), {"name": name, "text": data[:100_000].decode("latin-1")}
    )


def customers_file():
    return file("customers.csv", customers_frame())


class Thread:
    def __init__(self, desk, channel, *, shared=False):
        self.desk, self.channel = desk, channel
        self.place = Place("test", "W", f"C{next(_ids)}", "T" * shared)

    def send(self, *, id=None, user="A", wait=True, **fields):
        seen = len(self.channel.posts)
        self.desk.receive(Event(self.place, id or new_id(), user, **fields))
        if wait:
            self.desk.settle()
        return Heard(self.channel.posts[seen:])

    def say(self, text="", *attachments, **fields):
        return self.send(text=text, attachments=attachments, **fields)

    @property
    def heard(self):
        """All that has been posted in this thread."""
        return Heard(reply for place, reply in zip(self.channel.places, self.channel.posts) if place == self.place)  # noqa: B905

    def button(self, label):
        """The id of the latest button whose label starts so."""
        buttons = [button for reply in self.channel.posts[::-1] for button in reply.buttons]
        return next(button.id for button in buttons if button.label.startswith(label))

    def press(self, label, **fields):
        return self.send(button=self.button(label), **fields)
