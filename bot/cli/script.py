"""`ask` and `run`: a conversation in which nobody is there to press the buttons."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from actions.outcome import Outcome
from actions.warm import TRANSLATOR
from bot.channels.terminal import Terminal, plain
from bot.cli.session import attachments, session
from bot.dialogue.unattended import as_text, outcome_in, through_to_the_end
from bot.messages import Reply
from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.runtime.jobs.warmup import seconds_warming, warm


@dataclass(frozen=True)
class Script:
    file: Path
    target: str | None
    out: Path | None
    as_json: bool
    plan_only: bool
    agreeing: bool

    def ask(self, questions: list[str], *, separately: bool) -> int:
        """Returns the exit status."""
        return self._play("text", questions, separately=separately)

    def run(self, daw: str) -> int:
        parse(daw)
        return self._play("daw", [daw], separately=False)

    def _play(self, field: str, questions: list[str], *, separately: bool) -> int:
        terminal = Terminal(self.out, quiet=self.as_json, numbered=False)
        failed = False
        with session(terminal, plan_only=self.plan_only) as person:
            if field == "text":
                warm(TRANSLATOR)
            for place, question in enumerate(questions):
                message: dict[str, Any] = {field: question}
                if separately or place == 0:
                    person.new_thread()
                    message |= {"attachments": attachments(self.file), "target": self.target}
                terminal.console.print(plain(f"\n> {question}", "cyan"))
                started = time.perf_counter() - seconds_warming()
                replies = (
                    person.send(**message)
                    if self.plan_only
                    else through_to_the_end(person.send, message, agreeing=self.agreeing)
                )
                seconds = time.perf_counter() - seconds_warming() - started
                outcome = outcome_in(replies)
                if outcome.status == "unreadable":
                    raise UserError(replies[-1].text)
                failed |= outcome.status == "failed"
                if self.as_json:
                    print(json_line(question, outcome, replies, seconds), flush=True)
        return int(failed)


def json_line(question: str, outcome: Outcome, replies: list[Reply], seconds: float) -> str:
    fields = {
        "question": question,
        **outcome.model_dump(),
        "text": "\n".join(map(as_text, replies)),
        "files": [file.path for reply in replies for file in reply.files],
        "seconds": round(seconds, 3),
    }
    return to_json(fields, inf_nan_mode="null").decode()
