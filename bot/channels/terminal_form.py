"""A form in the terminal: numbered fields, and for each, numbered choices."""

from collections.abc import Callable

from rich.console import Console

from actions.editing.form import Field, Form, Values
from bot.channels.terminal import plain
from engine.core.errors import UserError

MOST_LISTED = 40
NextLine = Callable[[], str | None]


def filled_in(form: Form, console: Console, next_line: NextLine) -> Values | None:
    """None if the person cancels or leaves."""
    values: Values = {}
    while True:
        console.print()
        for place, field in enumerate(form.fields, 1):
            console.print(plain(f"[{place}] {field.label}: {', '.join(values.get(field.key, field.chosen)) or '-'}"))
        console.print(plain(f'{form.kept} Type a number to change that, Enter to run, or "cancel".'.strip(), "dim"))
        line = next_line()
        if line is None or line.lower() == "cancel":
            return None
        if line.lower() in ("", "run"):
            return values
        if line.isdecimal() and 1 <= int(line) <= len(form.fields):
            field = form.fields[int(line) - 1]
            try:
                if (given := _asked(field, console, next_line)) is not None:
                    values[field.key] = list(field.read(given))
            except UserError as error:
                console.print(plain(str(error), "red"))


def _asked(field: Field, console: Console, next_line: NextLine) -> list[str] | None:
    """None to leave the field as it is."""
    listed = field.first_options(MOST_LISTED)
    if listed:
        console.print(plain("   ".join(f"[{place}] {each}" for place, each in enumerate(listed, 1)), "cyan"))
    ways = {"one": "Type a number or a name", "several": "Type numbers or names, with commas", "text": field.hint}
    more = f" There are {len(field.options) - len(listed):,} more names." * (len(listed) < len(field.options))
    console.print(plain(f'{ways[field.kind]}.{more} "-" clears it, and Enter keeps it.', "dim"))
    if not (line := next_line()):
        return None
    if line == "-":
        return []
    numbered = {str(place): each for place, each in enumerate(listed, 1)}
    parts = line.replace(",", " ").split()
    return [numbered[each] for each in parts] if all(each in numbered for each in parts) else [line]
