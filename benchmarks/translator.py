"""Measures the translator on the held-out questions, and times it: `python benchmarks/translator.py [--misses]`."""

import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator

from daw_corpus.files import FOLDER, sections
from daw_corpus.tables import InventedTable, invented
from engine.daw.parser import parse
from engine.daw.syntax import Sentence, conjuncts
from engine.daw.work import Scene
from nlu.translator.translate import Translation, translate

WIDE = 1000
COLD_START = """
import time
from benchmarks.translator import Scene, cases, translate
table = next(cases())[0]
start = time.process_time()
translate("how many rows", Scene(table.schema))
print(time.process_time() - start)
"""


def cases() -> Iterator[tuple[InventedTable, Sentence | None, str, list[Sentence]]]:
    """The table, the sentence before, the question, and its right sentences: none if it has no answer."""
    for path in sorted((FOLDER / "held_out").glob("*.txt")):
        layout, *groups = sections(path)
        for heading, lines in groups:
            for question, _, daw in (line.partition(" => ") for line in lines):
                right = [parse(each) for each in daw.split(" || ") if each != "?"]
                yield invented(*layout), None if heading == "new" else parse(heading), question, right


def essence(sentence: Sentence) -> list[object]:
    """The sentence without the order of its conditions, or of a correlation's columns."""
    return [
        {part for argument in step.arguments for part in conjuncts(argument)}
        if step.name in ("filter", "pearson")
        else (step.name, step.arguments, dict(step.options))
        for step in sentence.steps
    ]


def verdict(found: Translation, right: list[Sentence]) -> str:
    matches = [essence(each) in map(essence, right) for each in found.readings]
    if not right:
        return "unanswerable, answered" if found.sure else "unanswerable, not answered"
    if found.sure:
        return "sure and right" if matches[0] else "sure and wrong"
    return "unsure, right one offered" if any(matches) else "unsure or declined, right one not offered"


def milliseconds(extra_columns: int) -> list[float]:
    """CPU time for each question. The first on each table includes indexing it."""
    padding = invented("row", [f"num {('probe', 'gauge', 'signal')[n % 3]}_{n}" for n in range(extra_columns)])
    times = []
    for table, last, question, _ in cases():
        scene = Scene(table.schema.plus(*padding.schema.columns))
        start = time.process_time()
        translate(question, scene, last)
        times.append(1000 * (time.process_time() - start))
    return times


def main() -> None:
    translate("how many rows", Scene(next(cases())[0].schema))
    for name, extra in (("a dozen", 0), (f"{WIDE:,}", WIDE)):
        times = milliseconds(extra)
        middle, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{name} columns: median {middle:.0f} ms, 95th percentile {high:.0f} ms, slowest {max(times):.0f} ms")
    cold = subprocess.run([sys.executable, "-c", COLD_START], cwd=FOLDER.parent, capture_output=True, check=True)
    print(f"first question in a new process: {1000 * float(cold.stdout):.0f} ms")
    verdicts: Counter[str] = Counter()
    for table, last, question, right in cases():
        found = translate(question, Scene(table.schema), last)
        verdicts[said := verdict(found, right)] += 1
        if "--misses" in sys.argv and said not in ("sure and right", "unanswerable, not answered"):
            print(f"{said}: {question} -> {found.problem or [*map(str, found.readings)]}")
    for said, count in sorted(verdicts.items()):
        print(f"{count:4} {said}")


if __name__ == "__main__":
    main()
