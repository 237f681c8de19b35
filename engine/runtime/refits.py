"""Says what has changed between two fits of the same thing."""

from engine.core.digests import is_same
from engine.core.estimates import rounded
from engine.core.report import Fit
from engine.core.wording import counted, listing

SCORES = {"roc_auc": "ranking score (AUC)", "accuracy": "accuracy", "mae": "average miss"}
TOP = 20


def what_changed(before: Fit, now: Fit) -> str:
    """Empty if they are the same fit, or of different things."""
    same = (before.rows, before.inputs, before.figures.keys()) == (now.rows, now.inputs, now.figures.keys())
    same = same and all(is_same(figure, now.figures[name]) for name, figure in before.figures.items())
    if same or (before.kind, before.subject) != (now.kind, now.subject):
        return ""
    gone, new = (
        [name for name in one.inputs if name not in other.inputs] for one, other in ((before, now), (now, before))
    )
    how = [f"{word} {listing(names, most=4)}" for word, names in (("with", gone), ("without", new)) if names]
    if before.rows != now.rows:
        how.append(f"on {counted(before.rows, 'row')}, not {now.rows:,}")
    if not (found := _figures(before, now)):
        return ""
    said = f"Before{f' ({listing(how)})' if how else ''}, {found}."
    if before.rows != now.rows and (gone or new):
        said += " The rows changed as well as the columns, so either may be the cause."
    if (top := min(len(before.ranking), len(now.ranking), TOP)) and before.rows == now.rows:
        said += f" Of the top {top} rows, {len(set(now.ranking[:top]) - set(before.ranking[:top]))} changed."
    return said


def _figures(before: Fit, now: Fit) -> str:
    shared = [name for name in now.figures if name in before.figures]

    def pair(name: str, unit: str = "") -> str:
        return f"{rounded(before.figures[name], unit)} (now {rounded(now.figures[name], unit)})"

    if now.kind == "clusters":
        return f"the groups had {listing(f'{size:,.0f}' for size in before.figures.values())} rows"
    if now.kind == "model":
        score = next((name for name in SCORES if name in shared), None)
        return f"the {SCORES[score]} was {pair(score, now.unit * (score == 'mae'))}" if score else ""
    if not shared:
        return ""
    if now.kind == "forecast":
        return f"the forecast for the period from {shared[-1]} was {pair(shared[-1], now.unit)}"
    return f"the hazard ratio was {listing((f'{pair(name)} for {name}' for name in shared), most=3)}"
