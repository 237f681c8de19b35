"""How long a person waits in Slack: `python -m benchmarks.slack`.

The whole bot runs against the loopback Slack, so the figures leave out the network and Slack's own delays.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from engine.wording import number
from tests.slack.loopback import LoopbackSlack
from tests.slack.whole_bot import customers, running_bot

ROUNDS = 5
READING_SECONDS = 3


def one_conversation(slack: LoopbackSlack, file: Path, mean_tenure: float) -> dict[str, float]:
    """The seconds of each wait, up to the moment that the message appears in the thread."""
    thread = slack.thread()
    asked = time.perf_counter()
    thread.attach(file, "@dawbot What drives churn?")
    waits = {"file and question to plan": thread.wait(button="Run").raw["shown_at"] - asked}

    pressed = time.perf_counter()
    thread.press("Run")
    waits["press to chart"] = thread.wait(file=".png").raw["shown_at"] - pressed

    # Nobody asks again in the same instant, and doing so would measure the pacing of posts.
    time.sleep(READING_SECONDS)
    asked = time.perf_counter()
    thread.say("What is the average tenure?")
    thread.wait(number(mean_tenure))
    waits["question to figure"] = time.perf_counter() - asked
    return waits | {"slowest acknowledgement": max(thread.ack_seconds)}


def main() -> None:
    table, waits = customers(), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, LoopbackSlack() as slack, running_bot(slack, Path(folder)):
        for seed in range(ROUNDS):
            # A new order of rows makes a new file, so that nothing stored can answer for it.
            file = Path(folder) / f"churn-{seed}.csv"
            table.sample(frac=1, random_state=seed).to_csv(file, index=False)
            for name, seconds in one_conversation(slack, file, table.tenure.mean()).items():
                waits[name].append(seconds)
        slack.until(lambda: slack.acked_at.keys() == slack.sent_at.keys(), "every event to be acknowledged")
    print(f"{len(table):,} rows, {table.shape[1]} columns, {ROUNDS} conversations; seconds")
    print("| Wait | First | Median | Worst |\n|---|---|---|---|")
    for name, times in waits.items():
        print(f"| {name} | {times[0]:.3f} | {statistics.median(times):.3f} | {max(times):.3f} |")


if __name__ == "__main__":
    main()
