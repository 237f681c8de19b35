"""What a filter's columns hold, for when it keeps every row or none."""

from dataclasses import dataclass

from engine.core.schema import Kind
from engine.core.wording import label as written
from engine.core.wording import listing, number
from engine.daw.syntax import Call, Node, columns_in
from engine.daw.work import Work
from engine.query.periods import YEARS


@dataclass(frozen=True)
class Ranges:
    """What the columns held, by which a filter kept no row."""

    said: str


def with_ranges(work: Work, advice: str) -> str:
    """Advice for a refusal that no rows have caused, after what the filter's columns hold."""
    ranges = work.find(Ranges)
    return f"{ranges.said} {advice}" if ranges else advice


def _compared(condition: Node) -> list[str]:
    match condition:
        case Call("and" | "or" | "not", parts):
            return [name for part in parts for name in _compared(part)]
        case Call("missing", _):
            return []
    return columns_in(condition)


def ranges_in(work: Work, condition: Node) -> str:
    """The range of each number or date in the condition: one that keeps all or none often has the wrong scale."""
    table, said = work.table, []
    for name in dict.fromkeys(_compared(condition)):
        if table.kinds[name] in (Kind.NUMBER, Kind.DATE) and len(cells := table.frame[name].dropna()):
            ends = cells.agg(["min", "max"]).tolist()
            # A year takes no thousands separator.
            plain = table.kinds[name] is Kind.DATE or (not table.units.get(name) and set(ends) <= set(YEARS))
            low, high = (written(end) if plain else number(end, table.units.get(name, "")) for end in ends)
            said.append(f"{name} is always {low}" if low == high else f"{name} runs from {low} to {high}")
    return f"In the {f'rows{work.scope}' if work.scope else 'table'}, {listing(said)}." if said else ""
