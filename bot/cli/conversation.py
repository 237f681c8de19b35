"""`chat`: the conversation in a terminal."""

from pathlib import Path

from bot.channels.terminal import Terminal, attachment, plain
from bot.channels.terminal_form import filled_in
from bot.cli.session import Session, attachments, session
from bot.messages import NO_FORM, Button

LEAVING = {"quit", "exit", "/quit", "/exit"}


def converse(file: Path, out: Path | None) -> None:
    terminal = Terminal(out)
    terminal.console.print(
        plain('Ask in your own words, or type a number to choose. "/attach FILE" adds a file; "quit" ends.', "dim")
    )
    with session(terminal) as person:
        person.send(attachments=attachments(file))
        while (line := _next_line(terminal)) is not None:
            buttons: tuple[Button, ...] = next((each.buttons for each in terminal.replies[::-1] if each.buttons), ())
            if line.isdecimal() and 1 <= int(line) <= len(buttons):
                _press(person, terminal, buttons[int(line) - 1])
            elif line.startswith("/attach "):
                person.send(attachments=(attachment(Path(line.removeprefix("/attach ").strip()).expanduser()),))
            elif line:
                person.send(text=line)


def _press(person: Session, terminal: Terminal, button: Button) -> None:
    if not button.form:
        person.send(button=button.id)
    elif (form := person.form(button.id)) is None:
        terminal.console.print(plain(NO_FORM))
    elif (values := filled_in(form, terminal.console, lambda: _next_line(terminal))) is not None:
        person.send(button=button.id, values=values)


def _next_line(terminal: Terminal) -> str | None:
    try:
        line = terminal.console.input("\n> ").strip()
    except EOFError:
        return None
    return None if line.lower() in LEAVING else line
