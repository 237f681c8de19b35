"""A run's provenance as a graph, in which another run's differences can be marked."""

from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel

from engine.core import overview
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.daw.syntax import Constant, Step
from engine.runtime.provenance.record import Record
from engine.runtime.store.datasets import NO_FILE, profile_of
from engine.runtime.store.models import Dataset

State = Literal["same", "changed", "affected"]


class Node(BaseModel):
    id: str
    kind: Literal["dataset", "change", "setting", "step", "output"]
    """A change is one that was made to the table before the run."""
    label: str
    words: str = ""
    """What a step or a change does, in plain words."""
    inputs: list[str] = []
    """The nodes that it directly depends on."""
    dataset: str | None = None
    """A dataset's id."""
    place: int
    """The step that it is, or that it feeds or comes from, among those that are not settings."""
    state: State = "same"
    """Against another run: changed itself, or depending on a node that is."""
    was: str | None = None
    """What a changed node was there. None if it is new."""
    was_words: str = ""


class Graph(BaseModel):
    nodes: list[Node]
    removed: list[str] = []
    """The other run's steps that this one lacks."""
    removed_words: list[str] = []


def graph_of(record: Record, since: Record | None = None) -> Graph:
    """Each node comes after those that it depends on."""
    earlier, removed = _matched(record, since) if since else ({}, [])
    nodes = _history(record, since or record) if record.dataset.name != NO_FILE else []
    feeding, place = [each.id for each in nodes[-1:]], len(record.earlier_changes)
    for at, (ran, step) in enumerate(zip(record.steps, parse(record.run.daw).steps, strict=True)):
        for number, (name, other) in enumerate(record.other_files.items()):
            if str(Constant(name)) in ran.step:
                nodes.append(_dataset(f"file{at}-{number}", other, (since or record).other_files.get(name), place))
                feeding.append(nodes[-1].id)
        is_setting = symbol(step.name).is_a("setting")
        node = Node(
            id=f"step{at}",
            kind="setting" if is_setting else "step",
            label=ran.step,
            words=record.words[at],
            place=place,
        )
        if since and (at not in earlier or not _is_same(record, at, since, earlier[at])):
            node.state, node.was = "changed", since.steps[earlier[at]].step if at in earlier else None
            node.was_words = since.words[earlier[at]] if at in earlier else ""
        nodes.append(node)
        if is_setting:
            feeding.append(node.id)
            continue
        node.inputs, feeding = feeding, [node.id]
        if any(gone <= at for gone, _ in removed) and node.state == "same":
            node.state = "affected"
        made = [*ran.artifacts, *([f"Answer: {record.report.headline}"] if at == len(record.steps) - 1 else [])]
        nodes += [
            Node(id=f"output{at}-{n}", kind="output", label=each, inputs=[node.id], place=place)
            for n, each in enumerate(made)
        ]
        place += 1
    states: dict[str, State] = {}
    for node in nodes:
        if node.state == "same" and any(states[each] != "same" for each in node.inputs):
            node.state = "affected"
        states[node.id] = node.state
    lacking = []
    if since:
        changes = zip(since.earlier_changes, since.earlier_words, strict=True)
        lacking = [(change, words) for change, words in changes if change not in record.earlier_changes]
        lacking += [(since.steps[was].step, since.words[was]) for _, was in removed]
    return Graph(nodes=nodes, removed=[step for step, _ in lacking], removed_words=[words for _, words in lacking])


def _history(record: Record, since: Record) -> list[Node]:
    """From the file that was sent to the table that the run started from, which is the last node."""
    if not (record.earlier_changes or since.earlier_changes):
        return [_dataset("dataset", record.dataset, since.dataset, 0)]
    nodes = [_dataset("source" if record.earlier_changes else "dataset", record.source, since.source, 0)]
    for place, change in enumerate(record.earlier_changes):
        feeding = [nodes[-1].id]
        for number, (name, other) in enumerate(record.files_taken_in.items()):
            if str(Constant(name)) in change:
                nodes.append(_dataset(f"taken{place}-{number}", other, since.files_taken_in.get(name, other), place))
                feeding.append(nodes[-1].id)
        state: State = "same" if change in since.earlier_changes else "changed"
        nodes.append(
            Node(
                id=f"change{place}",
                kind="change",
                label=change,
                words=record.earlier_words[place],
                inputs=feeding,
                place=place,
                state=state,
            )
        )
    if record.earlier_changes:
        nodes.append(_dataset("dataset", record.dataset, record.dataset, nodes[-1].place))
        nodes[-1].inputs = [nodes[-2].id]
    if nodes[-1].state == "same" and record.dataset.content_hash != since.dataset.content_hash:
        nodes[-1].state = "affected"
    return nodes


def _dataset(node_id: str, dataset: Dataset, before: Dataset | None, place: int) -> Node:
    def words(each: Dataset) -> str:
        return f"{each.name}, {overview.size(profile_of(each).layout)} ({each.content_hash[:8]})"

    node = Node(id=node_id, kind="dataset", label=words(dataset), dataset=dataset.id, place=place)
    if before is None or before.content_hash != dataset.content_hash:
        node.state, node.was = "changed", words(before) if before else None
    return node


def _matched(record: Record, since: Record) -> tuple[dict[int, int], list[tuple[int, int]]]:
    """For each step, the place of its counterpart; and the places of the others, each after where it would stand."""

    def names(steps: tuple[Step, ...]) -> list[str]:
        return [each.name for each in steps]

    pairs, removed = dict[int, int](), []
    matcher = SequenceMatcher(None, names(since.planned), names(record.planned), autojunk=False)
    for _, start, end, own_start, own_end in matcher.get_opcodes():
        pairs |= dict(zip(range(own_start, own_end), range(start, end), strict=False))
        removed += [(own_end, was) for was in range(start + own_end - own_start, end)]
    return pairs, removed


def _is_same(record: Record, at: int, since: Record, was: int) -> bool:
    """A step that only decided otherwise, on other input, has not itself been changed."""
    now, before = record.steps[at], since.steps[was]
    if any(before.services.get(name, registration) != registration for name, registration in now.services.items()):
        return False
    return now.step == before.step or record.planned[at] == since.planned[was]
