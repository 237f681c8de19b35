"""The difference between two runs, in words."""

from engine.core.wording import counted, listing, number
from engine.runtime.provenance.comparison import difference
from engine.runtime.provenance.graph import Node, graph_of
from engine.runtime.provenance.record import Record

MOST_FIGURES = 4
LONGEST_FIGURE = 80
FINE_DIGITS = 10


def _written(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return number(value)
    return listing(map(_written, value), most=3) if isinstance(value, list) else str(value)


def _move(name: str, old: object, new: object) -> str:
    was, now = _written(old), _written(new)
    if was == now and isinstance(old, float) and isinstance(new, float):
        was, now = f"{old:,.{FINE_DIGITS}g}", f"{new:,.{FINE_DIGITS}g}"
    if old is None or new is None or was == now or len(was) > LONGEST_FIGURE:
        return ""
    return f"{name.replace('_', ' ')} from {was} to {now}"


def figures_in_words(before: Record, after: Record) -> str:
    found = difference(before, after)
    rows = ""
    if found.rows[0] != found.rows[1]:
        rows = f" They are from {counted(found.rows[1], 'row')}, where there were {found.rows[0]:,}."
    if not found:
        return f"The figures are the same as in run {before.run.id}.{rows}"
    moved = [said for name, pair in found.figures.items() if (said := _move(name, *pair))]
    where = f": {listing(moved, most=MOST_FIGURES)}" if moved else ""
    if found.results and not moved:
        where = f", in {listing((each[0].lower() + each[1:] for each in found.results if each), most=2)}"
    return f"The figures differ from those of run {before.run.id}{where}.{rows}"


def libraries_in_words(before: Record, after: Record) -> str:
    old, new = before.run.versions, after.run.versions
    updated = [f"{name} {old[name]} to {version}" for name, version in new.items() if old.get(name, version) != version]
    return f"The software changed: {listing(updated)}." if updated else ""


def _change(node: Node) -> str:
    if node.kind == "dataset":
        return f"{node.was} became {node.label}" if node.was else f"{node.label} was added"
    if node.was is None:
        return f'the table was changed ("{node.words}")' if node.kind == "change" else f'"{node.words}" was added'
    if node.was == node.label:
        return f'the service behind "{node.words}" was registered anew'
    if node.was_words == node.words:
        return f"{node.was} became {node.label}"
    return f'"{node.was_words}" became "{node.words}"'


def changes_in_words(before: Record, after: Record) -> list[str]:
    """The first says what was changed, and the rest what came of it."""
    graph = graph_of(after, before)
    changed = [_change(each) for each in graph.nodes if each.state == "changed"]
    changed += [f'"{words}" was taken out' for words in graph.removed_words]
    affected = sum(each.state == "affected" and each.kind == "step" for each in graph.nodes)
    reused = sum(each.reused for each in after.steps)
    said = [
        f"Between the two runs, {listing(changed, most=5)}."
        if changed
        else "The two runs had the same data and steps.",
        figures_in_words(before, after),
        f"The change affects {counted(affected, 'later step')}." if affected else "",
        f"I reused {counted(reused, 'stored result')} that did not depend on it." if reused and changed else "",
        libraries_in_words(before, after),
    ]
    return list(filter(None, said))
