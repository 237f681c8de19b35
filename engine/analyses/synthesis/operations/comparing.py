"""How alike two of a thread's files are."""

import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import counted, listing, percent
from engine.daw.registry import Goal, operation
from engine.daw.work import Scene, Work
from engine.query.joins.matching import namesakes, schema_of_file

SORTS = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.CATEGORY: "group", Kind.YES_NO: "group"}
HELD_EVERY = 3
CLOSE = 0.65


def _shared(ours: Schema, theirs: Schema, file: str) -> dict[str, str]:
    """Their column for each of ours that can be compared with it."""
    pairs = namesakes(ours.names(*SORTS), theirs.names(*SORTS))
    if shared := {name: other for name, other in pairs.items() if SORTS[ours[name].kind] == SORTS[theirs[other].kind]}:
        return shared
    raise UserError(
        f"This table and {file} have no numbers, dates or categories under the same name, so there is nothing to "
        "compare. Rename the columns to match."
    )


def _people(table: Table) -> pd.Series | None:
    from engine.analyses.synthesis.owners import owners_of

    owners = owners_of(table)
    return owners.people.set_axis(table.frame.index) if owners else None


def _check(scene: Scene, file: str) -> None:
    _shared(scene.schema, schema_of_file(scene, file), file)


@operation(
    goal=Goal.COMPARE,
    description="check how like {file} this table is",
    explanation="Compares the columns that two files share: spreads, category shares, correlations, whether a model "
    "can tell their rows apart, and whether one trained on this table works on the other. The named file counts as "
    "the real one.",
    illustration="Check whether a supplier's test data, or this year's customers, resemble your own.",
    example='likeness("more.csv")',
    check=_check,
)
def likeness(work: Work, file: str) -> Work:
    from engine.analyses.synthesis.closeness import nearer_than_usual
    from engine.analyses.synthesis.likeness import side_by_side
    from engine.analyses.synthesis.owners import one_each
    from engine.analyses.synthesis.report import judged, reported
    from engine.analyses.synthesis.synthesizer import Trial

    other = work.files.table(file)
    shared = _shared(work.table.schema, other.schema, file)
    if not len(work.table) or not len(other):
        raise UserError(f"One of the two tables has no rows{work.scope}, so there is nothing to compare.")
    groups = {name: "category" for name in shared if SORTS[work.table.kinds[name]] == "group"}
    new = work.table.frame[list(shared)].astype(groups)
    real = other.frame[list(shared.values())].set_axis(list(shared), axis=1).astype(groups)
    our_people, their_people = _people(work.table), _people(other)
    ours, theirs = one_each(new, our_people, work.seed), one_each(real, their_people, work.seed)
    shuffled, cut = theirs.sample(frac=1, random_state=work.seed), len(theirs) // HELD_EVERY
    trial = Trial(ours, shuffled.iloc[cut:], shuffled.iloc[:cut])
    independent = our_people is None and their_people is None
    judgement = judged(work, real, new, [trial], untold=False, independent=independent)
    sizes = f"this table's {counted(len(new), 'row')}{work.scope} with the {len(real):,} of {file}"
    work = reported(work.lead(f"I compared {sizes}: {judgement.verdict}."), judgement, f"rows of {file}", "rows here")

    real, new = side_by_side(real, new)
    hashes = [pd.util.hash_pandas_object(each, index=False) for each in (real, new)]
    same, nearer = int(hashes[1].isin(hashes[0]).sum()), nearer_than_usual(*side_by_side(theirs, ours)[::-1])
    work = work.note(
        f"{counted(same, 'row here is', 'rows here are')} the same as a row there, in the columns compared.",
        f"A row here is nearer to one there than those are to each other {percent(round(nearer, 2))} of the time; "
        f"separate samples give about 50%{', so these look copied' * (nearer > CLOSE)}.",
    )
    unmatched = [name for name in work.table.names() if name not in shared]
    unmatched += [name for name in other.names() if name not in {*shared.values(), *unmatched}]
    work = work.remark(f"Not compared: {listing(unmatched)}." if unmatched else "")
    return work.tell(metrics={**work.answer.metrics, "same_rows": same, "nearer_than_usual": nearer})
