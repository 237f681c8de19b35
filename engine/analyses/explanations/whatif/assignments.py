"""Changes such as `age = age + 5`: read from a sentence, made to rows, and held against what the model has seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from engine.analyses.explanations.whatif.bands import spelt
from engine.analyses.explanations.whatif.familiar import Familiar
from engine.analyses.models.collinearity import input_sets
from engine.analyses.models.using.reconciling import like
from engine.analyses.models.using.subject import Subject
from engine.core.errors import UserError, unknown
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, having, label, listing
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.syntax import Call, Constant, Name, Node, columns_in

SUMMARIES = ("mean", "median", "min", "max", "percentile")
FEW_EXAMPLES = 10
SHARE_WORTH_A_WARNING = 0.1


def assignments(changes: Sequence[Node]) -> dict[str, Node]:
    """Each changed column with the formula for its new value."""

    def read(change: Node) -> Iterator[tuple[str, Node]]:
        match change:
            case Call("and", (first, second)):
                yield from (*read(first), *read(second))
            case Call("=", (Name(name), formula)):
                yield name, formula
            case Name(name):
                yield name, Constant(True)
            case Call("not", (Name(name),)):
                yield name, Constant(False)
            case _:
                raise UserError(f'"{words(change)}" is not one new value. Give a column one, such as age = age + 5.')

    pairs = [pair for change in changes for pair in read(change)]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise UserError("Give one new value for each column that is to change, such as age = age + 5.")
    return dict(pairs)


def changed(subject: Subject, formulas: Mapping[str, Node]) -> pd.DataFrame:
    """The subject's rows with these inputs changed. Every formula reads the rows as they were."""
    learned, cells = subject.model.problem.table, {}
    for name, formula in formulas.items():
        formula = _settled(formula, learned)
        if absent := [each for each in columns_in(formula) if each not in subject.frame]:
            raise unknown("a column of these rows", absent[0], subject.table.names())
        values = evaluate(formula, subject.table)
        if (values.isna() & subject.frame[columns_in(formula)].notna().all(axis=1)).any():
            raise UserError(f"{words(formula)} has no value in some of these rows. Try another formula.")
        cells[name] = like(learned, name, values, "your question")[0]
    return pd.DataFrame({name: cells.get(name, old) for name, old in subject.frame.items()})


def _settled(formula: Node, table: Table) -> Node:
    """With the likes of mean(age) worked out on all the rows learned from, not on the few that are asked about."""
    if not isinstance(formula, Call):
        return formula
    if formula.function not in SUMMARIES:
        return replace(formula, operands=tuple(_settled(each, table) for each in formula.operands))
    value = evaluate(formula, table).iloc[0]
    return Constant(label(value) if isinstance(value, pd.Timestamp) else float(value))


def differing(before: pd.DataFrame, after: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Whether each cell of these columns has changed."""
    old, new = (frame[list(columns)].astype(object) for frame in (before, after))
    return (old != new) & (old.notna() | new.notna())


def cautions(subject: Subject, after: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Why the model's figure for the changed rows may be off."""
    problem, inputs = subject.model.problem, subject.model.inputs
    moved = differing(subject.frame, after, columns)
    columns = [name for name in columns if moved[name].any() and name not in problem.texts]
    said = [_unseen(problem.table, name, after[name][moved[name]], len(subject)) for name in columns]
    named = set(columns)
    for collinear in input_sets(subject.model):
        ours, left = (
            [name for name in collinear if name in columns],
            [name for name in collinear if name not in columns],
        )
        if ours and left:
            named |= set(left)
            said.append(
                f"{listing(left, most=3)} {'says' if len(left) == 1 else 'say'} nearly the same as {listing(ours)} but "
                "stayed the same, so the model may show only part of the move. Change them together."
            )
    clashes = Familiar(problem.table, inputs).clashes(subject.frame, after, columns).sum()
    clashes = clashes.loc[[pair[1] not in named - set(columns) for pair in clashes.index]]
    if len(clashes) and clashes.max() >= SHARE_WORTH_A_WARNING * moved.any(axis=1).sum():
        name, other = clashes.idxmax()
        said.append(
            f"{_where(int(clashes.max()), len(subject))} new {name} never occurs with such a value of {other} in the "
            "table, so the model is guessing there."
        )
    return list(filter(None, said))


def _where(count: int, out_of: int) -> str:
    return "The" if out_of == 1 else f"In {counted(count, 'row')} the"


def _unseen(table: Table, name: str, new: pd.Series, out_of: int) -> str:
    seen = table.frame[name]
    if table.kinds[name] not in (Kind.NUMBER, Kind.DATE):
        counts = seen.value_counts().reindex(new.dropna().unique().tolist(), fill_value=0)
        if counts.empty or counts.min() >= FEW_EXAMPLES:
            return ""
        rows = counted(int(counts.min()), "row") if counts.min() else "no row"
        return f"The model has seen {rows} where {having(name, counts.idxmin())}, too few to rely on."
    low, high = seen.min(), seen.max()
    if not (beyond := int(((new < low) | (new > high)).sum())):
        return ""
    return (
        f"{_where(beyond, out_of)} new {name} is outside what the model has seen ({spelt(table, name, low)} to "
        f"{spelt(table, name, high)}), so it is guessing there."
    )
