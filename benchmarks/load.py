"""A team's worth of load, with faults: `python -m benchmarks.load`.

`dawbot slack` runs as a process of its own against the loopback Slack. Each of 50 people has a thread and a table
whose figures no other table has, and asks ten questions, reading each answer before the next. Meanwhile workers and
the bot itself are killed, and Slack answers 429. At first, Slack drops the events for the dead bot, so those
questions must be found in the history.
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from engine.core.wording import number
from tests.servers import Process, busiest, dawbot, workers_of
from tests.slack.loopback import LoopbackSlack
from tests.slack.person import Conversation
from tests.slack.whole_bot import customers

RETRY_SECONDS = 3
"""Slack sends an event again if it is not acknowledged within this time."""
UNHEARD_SECONDS = 10


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    expected: Callable[[pd.DataFrame], str]


QUESTIONS = [
    Question("figure", "What is the average tenure?", lambda table: number(table.tenure.mean())),
    Question("figure", "what is the sum of tenure?", lambda table: number(table.tenure.sum())),
    Question("figure", "median tenure", lambda table: number(table.tenure.median())),
    Question("figure", "what's the highest tenure?", lambda table: number(table.tenure.max())),
    Question("figure", "what is the minimum tenure?", lambda table: number(table.tenure.min())),
    Question(
        "figure", "average tenure where churn is Yes", lambda table: number(table.tenure[table.churn == "Yes"].mean())
    ),
    Question("figure", "total tenure where churn is No", lambda table: number(table.tenure[table.churn == "No"].sum())),
    Question("chart", "average tenure by churn", lambda table: number(table.tenure[table.churn == "No"].mean())),
    Question("chart", "histogram of tenure", lambda table: number(table.tenure.median())),
    Question("model", "predict churn", lambda table: "churn"),
]


@dataclass
class Record:
    waits: list[tuple[str, float, float]] = field(default_factory=list)
    """Each question's kind, and when it was asked and answered."""
    faults: list[str] = field(default_factory=list)
    outages: list[tuple[float, float]] = field(default_factory=list)
    """From each kill of the bot until it listens again."""
    worker_kills: int = 0
    unheard: int = 0
    """Questions of which Slack never told the bot."""
    memory: list[tuple[float, float]] = field(default_factory=list)
    """Megabytes in the bot and in its workers, once a second."""


def answers(thread: Conversation) -> list[str]:
    """Each whole answer, which ends with its small print."""
    found, words = [], ""
    for message in thread.messages:
        words += message.text
        if "Read as: " in message.text:
            found, words = [*found, words], ""
    return found


def person(slack: LoopbackSlack, folder: Path, place: int, pause: float, record: Record) -> None:
    rng, thread, table = random.Random(place), slack.thread(), customers()
    table["tenure"] += 1000 * (place + 1)
    table.to_csv(file := folder / f"table-{place}.csv", index=False)
    who, questions = {"user": f"U{place}"}, rng.sample(QUESTIONS, len(QUESTIONS))
    time.sleep(rng.uniform(0, pause))
    thread.attach(file, "@dawbot", **who)
    thread.wait("I read")
    for count, question in enumerate(questions, 1):
        time.sleep(rng.uniform(0.5, 1.5) * pause)
        asked = time.perf_counter()
        record.unheard += not slack.sends_events
        thread.say(question.text, **who)
        if question.kind == "model":
            thread.wait(button="Run")
            thread.press("Run", **who)
        while len(answers(thread)) < count:
            if time.perf_counter() - asked > 120:
                record.faults.append(f"lost: {question.text}")
                return
            time.sleep(0.25)
        shown = [each for each in thread.messages if "Read as: " in each.text][count - 1]
        record.waits.append((question.kind, asked, shown.raw["shown_at"]))
    time.sleep(2)
    found = answers(thread)
    if len(found) != len(questions) or sum(bool(each.files) for each in thread.messages) != 3:
        record.faults.append(f"repeated in thread {place}")
    for question, answer in zip(questions, found, strict=False):
        if question.expected(table) not in answer or file.name not in answer:
            record.faults.append(f"wrong in thread {place}: {question.text}: {answer}")


def trouble(
    slack: LoopbackSlack,
    bot: list[Process],
    start: Callable[[], Process],
    kill_at: int,
    done: threading.Event,
    record: Record,
) -> None:
    """Each second: a 429, and a look at memory. A worker is killed every 30 seconds, and the bot once."""
    second = 0
    while not done.wait(1):
        second += 1
        slack.rate_limited["chat.postMessage" if second % 4 else "files.getUploadURLExternal"] += second % 2 == 0
        with suppress(psutil.Error, ValueError):
            workers = workers_of(bot[-1])
            record.memory.append(
                (bot[-1].memory_info().rss / 1e6, sum(each.memory_info().rss for each in workers) / 1e6)
            )
            if second % 30 == 0:
                busiest(workers).kill()
                record.worker_kills += 1
        if second == kill_at:
            killed = time.perf_counter()
            bot[-1].kill()
            with slack.unheard():
                time.sleep(UNHEARD_SECONDS)
            bot.append(start())
            record.outages.append((killed, time.perf_counter()))


def report(record: Record, slack: LoopbackSlack, seconds: float) -> None:
    print(f"{len(record.waits)} questions answered in {seconds:.0f} s; faults: {record.faults or 'none'}")
    outages = ", ".join(f"{end - start:.1f} s" for start, end in record.outages)
    print(f"{record.worker_kills} workers killed; the bot was away for {outages}; {slack.turned_away} calls got a 429")
    print(f"{record.unheard} questions were sent while the bot was down, and never delivered")
    acks = [slack.acked_at[key] - sent for key, sent in slack.sent_at.items() if key in slack.acked_at]
    print(f"{len(acks):,} acknowledgements: median {statistics.median(acks):.3f} s, slowest {max(acks):.3f} s")
    print("| Questions | Count | Median | 95th percentile | Slowest |\n|---|---|---|---|---|")
    for name, kinds in {
        "Figures": ["figure"],
        "Charts": ["chart"],
        "Quick": ["figure", "chart"],
        "Models": ["model"],
    }.items():
        for up in (False, True):
            waits = [
                end - start
                for kind, start, end in record.waits
                if kind in kinds and not (up and any(start < back and end > gone for gone, back in record.outages))
            ]
            figures = " | ".join(f"{each:.2f}" for each in np.percentile(waits, [50, 95, 100]))
            print(f"| {name}{', bot up' * up} | {len(waits)} | {figures} |")
    for name, column in zip(("bot", "workers"), np.array(record.memory).T, strict=True):
        print(
            f"Memory of the {name}, MB, by fifth of the run:",
            *(f"{np.median(part):.0f}" for part in np.array_split(column, 5)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument(
        "--pause", type=float, default=15, help="the mean seconds between an answer and the next question"
    )
    parser.add_argument("--kill-at", type=int, default=45, help="the second at which the bot is killed")
    options, record, done = parser.parse_args(), Record(), threading.Event()
    with tempfile.TemporaryDirectory() as folder, LoopbackSlack() as slack:
        slack.retry_seconds = RETRY_SECONDS

        def start() -> Process:
            return dawbot("slack", home=Path(folder, "home"), settings=slack.environment).until_it_says("listening")

        bot, began = [start()], time.perf_counter()
        troubling = threading.Thread(target=trouble, args=(slack, bot, start, options.kill_at, done, record))
        troubling.start()
        try:
            with ThreadPoolExecutor(options.people) as pool:
                list(pool.map(lambda at: person(slack, Path(folder), at, options.pause, record), range(options.people)))
        finally:
            done.set()
            troubling.join()
            for each in bot:
                each.kill_all()
        report(record, slack, time.perf_counter() - began)


if __name__ == "__main__":
    main()
