"""The difference between two runs, in words."""

from engine.core.wording import counted, listing, number
from engine.runtime.provenance.graph import graph_of
from engine.runtime.provenance.record import Record, differing_figures

MOST_FIGURES = 4


def _written(value: object) -> str:
    return (
        number(value)
        if isinstance(value, int | float)
        else listing(value, most=3)
        if isinstance(value, list)
        else str(value)
    )


def figures_in_words(before: Record, after: Record) -> str:
    differing = differing_figures(before, after)
    if not differing:
        return f"The figures are the same as in run {before.run.id}."
    moved = [
        f"{name.replace('_', ' ')} from {_written(old)} to {_written(new)}"
        for name, (old, new) in differing.items()
        if old is not None and new is not None and _written(old) != _written(new) and len(_written(old)) < 80
    ]
    return f"The figures differ from those of run {before.run.id}" + (
        f": {listing(moved, most=MOST_FIGURES)}." if moved else "."
    )


def libraries_in_words(before: Record, after: Record) -> str:
    old, new = before.run.versions, after.run.versions
    updated = [f"{name} {old[name]} to {version}" for name, version in new.items() if old.get(name, version) != version]
    return f"The software changed: {listing(updated)}." if updated else ""


def changes_in_words(before: Record, after: Record) -> list[str]:
    """The first says what was changed, and the rest what came of it."""
    graph = graph_of(after, before)
    changed = [
        f"{each.label} was added"
        if each.was is None
        else f"the service behind {each.label} was registered anew"
        if each.was == each.label
        else f"{each.was} became {each.label}"
        for each in graph.nodes
        if each.state == "changed"
    ] + [f"{step} was taken out" for step in graph.removed]
    affected = [
        each.label.partition("(")[0] for each in graph.nodes if each.state == "affected" and each.kind == "step"
    ]
    reused = sum(each.reused for each in after.steps)
    said = [
        f"Between the two runs, {listing(changed, most=5)}."
        if changed
        else "The two runs had the same data and steps.",
        f"That affects {listing(affected)}." if affected else "",
        f"I reused {counted(reused, 'stored result')} that did not depend on it." if reused and changed else "",
        libraries_in_words(before, after),
        figures_in_words(before, after),
    ]
    return list(filter(None, said))
