"""One question on a fresh conversation through each interface, timed from the question to the whole answer."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil

from engine.runtime.store.models import new_id
from tests.api.client import OPERATOR_TOKEN, Client
from tests.discord import simulated
from tests.servers import DAWBOT, dawbot, free_port, wait_for, workers_of
from tests.slack import whole_bot
from tests.slack.loopback import LoopbackSlack

LONGEST_SECONDS = 90


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    problem: str = ""


Asking = Callable[[Path, Sequence[str]], Iterator[Timing]]


@contextmanager
def watching(processes: Callable[[], Sequence[psutil.Process]]) -> Iterator[list[float]]:
    """The largest of these processes, in megabytes, fifty times a second."""
    sizes, done = [0.0], Event()

    def watch() -> None:
        with suppress(psutil.Error):
            watched = processes()
            while not done.wait(0.02):
                sizes.append(max(each.memory_info().rss for each in watched) / 1e6)

    Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


@contextmanager
def command_line(home: Path) -> Iterator[Asking]:
    def ask(file: Path, questions: Sequence[str]) -> Iterator[Timing]:
        command = [DAWBOT, "ask", file, *questions, "--separately", "--json"]
        with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"DAWBOT_HOME": str(home)}) as process:
            for _ in questions:
                with watching(lambda: [process]) as sizes:
                    reply = json.loads(process.stdout.readline())
                yield Timing(reply["seconds"], max(sizes), "" if reply["status"] == "answered" else reply["text"])

    yield ask


def _in_chat(platform: Any, file: Path, questions: Sequence[str]) -> Iterator[Timing]:
    for question in questions:
        talk, pressed = platform.direct(), set()

        def next_step(talk: Any = talk, pressed: set[str] = pressed) -> Any:
            """The answer, or else a message with a recommended button that is new."""
            shown = talk.messages
            return next(
                (each for each in shown if "Read as: " in each.text or (each.primary and each.text not in pressed)),
                None,
            )

        with watching(lambda: workers_of(psutil.Process())) as sizes:
            started = time.perf_counter()
            talk.attach(file, question)
            while (
                "Read as: "
                not in (message := wait_for(next_step, lambda talk=talk: talk.messages, LONGEST_SECONDS)).text
            ):
                pressed.add(message.text)
                talk.press(message.primary)
        yield Timing(time.perf_counter() - started, max(sizes))


@contextmanager
def slack(home: Path) -> Iterator[Asking]:
    with LoopbackSlack() as platform, whole_bot.running_bot(platform, home):
        yield lambda file, questions: _in_chat(platform, file, questions)


@contextmanager
def discord(home: Path) -> Iterator[Asking]:
    with simulated.SimulatedDiscord() as platform, simulated.running_bot(platform, home):
        yield lambda file, questions: _in_chat(platform, file, questions)


@contextmanager
def http(home: Path) -> Iterator[Asking]:
    def ask(file: Path, questions: Sequence[str]) -> Iterator[Timing]:
        for question in questions:
            with watching(lambda: workers_of(server)) as sizes:
                started = time.perf_counter()
                reply = client.sent(
                    "questions", dataset=client.upload(file.name, file.read_bytes(), new_id()), question=question
                )
                for each in reply["files"]:
                    client.get(each["url"])
            yield Timing(
                time.perf_counter() - started, max(sizes), "" if reply["status"] == "answered" else reply["text"]
            )

    with dawbot(
        "serve", "--port", (port := free_port()), home=home, settings={"DAWBOT_API_TOKEN": OPERATOR_TOKEN}
    ) as server:
        server.until_it_says("listening")
        client = Client(f"http://127.0.0.1:{port}", OPERATOR_TOKEN)
        yield ask
