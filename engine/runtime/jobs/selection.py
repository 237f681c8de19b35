"""Counts the rows that a plan is about, without fitting its model."""

from dataclasses import replace
from itertools import takewhile

from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence
from engine.daw.work import Work
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles

SINGLE = ("row", "forRow", "forId", "forValues")
NARROWING = ("filter", "among", *SINGLE)


def count_selected(store: Store, file_ids: dict[str, str], name: str, daw: str) -> int | None:
    """None where that depends on a decision, on another file, or on the model's predictions."""
    sentence = parse(daw)
    if any(step.name in SINGLE for step in sentence.steps):
        return 1
    files = StoredFiles(store, file_ids)
    scene = files.scene(name)
    if any(
        symbol(step.name).is_a("subject")
        and not (step.name == "among" and all(c in scene.schema for c in step.columns))
        for step in sentence.steps
    ):
        return None
    # A filter after a figure chooses among groups, not rows.
    on_rows = takewhile(lambda step: not symbol(step.name).is_a("figure"), sentence.steps)
    steps = tuple(
        replace(step, name="filter") if step.name in NARROWING else step
        for step in on_rows
        if step.name in NARROWING or symbol(step.name).is_a("tableChange", "reading", "reshape", "sortBy")
    )
    ran = execute(check(Sentence(steps), scene), Work(files.table(name), files))
    return len(ran.work.table) if isinstance(ran, Finished) else None
