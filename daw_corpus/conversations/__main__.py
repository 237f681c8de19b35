"""Lists the lines whose sentence cannot run, and counts the questions, the tables and the steps."""

import sys
from collections import Counter
from pathlib import Path

from daw_corpus.conversations import FILES, NO_SENTENCE, lines_of
from engine.daw.parser import parse

lines = [line for path in map(Path, sys.argv[1:] or FILES) for line in lines_of(path)]
faults = [(line, fault) for line in lines if (fault := line.fault())]
for line, fault in faults:
    print(f"{line.question} => {line.meaning}\n    {fault}")
sound = {line.meaning for line in lines} - {line.meaning for line, _ in faults} - set(NO_SENTENCE)
steps = Counter(step.name for meaning in sound for step in parse(meaning).steps)
print(", ".join(f"{name} {count}" for name, count in steps.most_common()))
print(
    f"{len(lines):,} lines, {len({line.question.casefold() for line in lines}):,} different questions, "
    f"{sum(line.before is not None for line in lines):,} follow-ups, {len({id(line.scene) for line in lines}):,} "
    f"schemas, {len(faults):,} faults"
)
sys.exit(bool(faults))
