"""Measures the translator on held-out tables: `python -m benchmarks.translator [--misses] [--gpt2 DIR]`."""

import argparse
import math
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from daw_corpus.files import FOLDER, sections
from daw_corpus.tables import invented
from daw_corpus.threads import written
from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.syntax import Sentence
from engine.daw.work import Scene
from nlu.gpt2 import writing
from nlu.gpt2.holding import LEXEME
from nlu.translator.building.attempt import Thread
from nlu.translator.building.sketches import NO_SENTENCE
from nlu.translator.marking import essence, thread_of
from nlu.translator.translate import Translation, translate

WIDE = 1000
LONGEST_GRAM = 4


@dataclass(frozen=True)
class Case:
    question: str
    thread: Thread
    right: list[Sentence]
    """Empty if the question has no answer."""


def cases() -> Iterator[Case]:
    for path in sorted((FOLDER / "held_out").glob("*.txt")):
        layout, *groups = sections(path)
        for heading, lines in groups:
            thread = Thread(Scene(invented(*layout).schema), None if heading == "new" else parse(heading))
            for question, _, daw in (line.partition(" => ") for line in lines):
                yield Case(question, thread, [parse(each) for each in daw.split(" || ") if each != "?"])
    for each in written("held_out/threads"):
        right = [parse(each.daw)] if each.answerable and each.daw not in NO_SENTENCE else []
        yield Case(each.question, thread_of(each), right)


def built_in(case: Case) -> Translation:
    return translate(case.question, case.thread.scene, case.thread.last, earlier=case.thread.earlier)


def verdict(found: Translation, right: list[Sentence]) -> str:
    matches = [essence(each) in map(essence, right) for each in found.readings]
    if not right:
        return "unanswerable, answered" if found.sure else "unanswerable, not answered"
    if found.sure:
        return "sure and the same" if matches[0] else "sure and different"
    return "unsure, right one offered" if any(matches) else "unsure or declined, right one not offered"


def bleu(pairs: Sequence[tuple[str, str]]) -> float:
    """Corpus BLEU-4 of each written sentence against the right one, over DAW's tokens."""
    tokens = [[LEXEME.findall(text) for text in pair] for pair in pairs]
    logs = []
    for size in range(1, LONGEST_GRAM + 1):
        grams = [[Counter(zip(*(each[at:] for at in range(size)), strict=False)) for each in pair] for pair in tokens]
        hits, total = sum((ours & right).total() for ours, right in grams), sum(ours.total() for ours, _ in grams)
        logs.append(math.log(hits / total) if hits else -math.inf)
    said, wanted = (sum(len(pair[side]) for pair in tokens) for side in (0, 1))
    return math.exp(statistics.mean(logs) + min(0, 1 - wanted / max(said, 1)))


def scored(name: str, translator: Callable[[Case], Translation]) -> None:
    answerable, started = [each for each in cases() if each.right], time.perf_counter()
    firsts = [next(iter(translator(each).readings), Sentence(())) for each in answerable]
    seconds = (time.perf_counter() - started) / len(answerable)
    pairs = list(zip(firsts, answerable, strict=True))
    exact = statistics.mean(essence(first) in map(essence, each.right) for first, each in pairs)
    score = bleu([(str(first), str(each.right[0])) for first, each in pairs])
    print(f"{name}: BLEU {score:.2f}, exact match {exact:.0%} of {len(pairs)}, {1000 * seconds:.0f} ms a question")


def milliseconds(extra_columns: int) -> list[float]:
    """From each question to its enriched plan. The first on each table includes indexing it."""
    padding = invented("row", [f"num {('probe', 'gauge', 'signal')[n % 3]}_{n}" for n in range(extra_columns)])
    times = []
    for case in cases():
        scene = replace(case.thread.scene, schema=case.thread.scene.schema.plus(*padding.schema.columns))
        start = time.perf_counter()
        found = built_in(replace(case, thread=replace(case.thread, scene=scene)))
        with suppress(UserError):
            for reading in found.readings[:1]:
                make_plan(reading, scene, frozenset())
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the misses, and time nothing")
    parser.add_argument("--gpt2", type=Path, help="score this fine-tuned GPT-2 too")
    options = parser.parse_args()
    verdicts: Counter[str] = Counter()
    for case in cases():
        found = built_in(case)
        verdicts[said := verdict(found, case.right)] += 1
        if options.misses and said not in ("sure and the same", "unanswerable, not answered"):
            print(f"{said}: {case.question}\n  {found.problem or ' ;; '.join(map(str, found.readings))}")
            print(f"  wanted {' || '.join(map(str, case.right))}")
    for said, count in sorted(verdicts.items()):
        print(f"{count:4} {said}")
    scored("built in", built_in)
    if options.gpt2:
        scored(
            "GPT-2", lambda case: writing.translate(options.gpt2, case.question, case.thread.scene, case.thread.last)
        )
    for name, extra in () if options.misses else (("a dozen", 0), (f"{WIDE:,}", WIDE)):
        times = milliseconds(extra)
        middle, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{name} columns: median {middle:.0f} ms, 95th percentile {high:.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
