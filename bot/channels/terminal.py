"""The terminal as a channel: replies are printed, buttons are numbered, and files are saved and named."""

import re
import shutil
import sys
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.messages import Attachment, Delivery, Place, Reply
from engine.core.errors import UnreadableFile
from engine.core.report import Grid, SavedFile
from engine.files.limits import refuse_if_too_large

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    """Text that neither Rich nor the terminal will take for a command."""
    return Text(CONTROL.sub("", text), style=style)


def grid_table(grid: Grid) -> Table:
    table = Table(
        title=plain(grid.title), title_justify="left", box=box.SIMPLE_HEAD, min_width=min(len(grid.title), 70)
    )
    for name in grid.header:
        table.add_column(plain(name), overflow="fold")
    for row in grid.rows:
        table.add_row(*map(plain, row))
    return table


def attachment(file: Path) -> Attachment:
    def fetch(path: Path) -> None:
        try:
            refuse_if_too_large(file.stat().st_size, file.name)
            shutil.copyfile(file, path)
        except OSError as error:
            raise UnreadableFile(f"I can't open {file}: {error.strerror}.") from None

    return Attachment(file.name, fetch, {"path": str(file)})


class Terminal:
    def __init__(self, out: Path | None = None, *, quiet: bool = False, numbered: bool = True) -> None:
        self.console = Console(quiet=quiet, highlight=False)
        self.progress = Console(stderr=True, quiet=quiet, highlight=False)
        self.replies: list[Reply] = []
        self.out = out
        self._numbered = numbered

    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        reply = reply.model_copy(update={"files": tuple(map(self._saved, reply.files))})
        self.replies.append(reply)
        if not (reply.outcome and reply.outcome.status == "unreadable" and not self._numbered):
            self._print(reply)
        return str(len(self.replies) - 1)

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        if reply.text != self.replies[int(handle)].text:
            self.progress.print(plain(reply.text, "dim"))
        self.replies[int(handle)] = reply.model_copy(update={"outcome": self.replies[int(handle)].outcome})

    def attachment(self, source: dict[str, Any]) -> Attachment:
        return attachment(Path(source["path"]))

    def _saved(self, file: SavedFile) -> SavedFile:
        if self.out is None:
            return file
        # Named after the run too, so that one answer never overwrites another.
        target = self.out / f"{file.path.stem}-{file.path.parent.name[:6]}{file.path.suffix}"
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.path, target)
        except OSError as error:
            print(f"I can't write to {self.out}: {error.strerror}. The file stays where it is.", file=sys.stderr)
            return file
        return SavedFile(path=target, title=file.title)

    def _print(self, reply: Reply) -> None:
        show = self.console.print
        show()
        show(plain(reply.text, "bold"))
        if reply.reading:
            show(plain(reply.reading, "italic"))
        for note in reply.notes:
            show(plain(f"• {note}"))
        for grid in reply.grids:
            show(grid_table(grid))
        for file in reply.files:
            show(plain(f"Saved {file.path}", "green"), soft_wrap=True)
        for detail in () if self._numbered else reply.details:
            show(plain(detail, "dim"))
        if reply.footer:
            show(plain(reply.footer, "dim"))
        if reply.options:
            show(plain("Name the ones you want: " + ", ".join(reply.options)))
        asks = reply.outcome is not None and reply.outcome.status == "asks"
        buttons = [each for each in reply.buttons if self._numbered or (asks and not each.form)]
        if buttons:
            show(plain("   ".join(f"[{place}] {each.label}" for place, each in enumerate(buttons, 1)), "cyan"))
