"""New rows that are like a table's own, and how safe they are to share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import pandas as pd
from pydantic import Field

from engine.analyses.preparation.recipe import recipe_of
from engine.analyses.synthesis.methods import METHODS, MethodName
from engine.core.answer import Listing
from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.rare import head_count
from engine.core.wording import counted, label, listing, percent
from engine.daw.arguments import Column, Condition
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.functions import Type
from engine.daw.registry import operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import Scene, Work
from engine.query.reshaping import only

if TYPE_CHECKING:
    from engine.analyses.synthesis.maker import Quota, Wanted
    from engine.analyses.synthesis.synthesizer import Synthesizer

MOST_ROWS, MOST_CELLS = 1_000_000, 20_000_000
Rows = Annotated[int, Field(ge=1, le=MOST_ROWS)]
MOST_COLUMNS = 500
FEWEST_COMPARED = 200
TOO_NEAR = 0.58
NOT_A_GUARANTEE = (
    "This is not differential privacy: the rows keep the table's patterns, and nothing here proves that no one can "
    "learn anything about a person from them."
)


@dataclass(frozen=True)
class Safeguards:
    verdict: str
    details: tuple[str, ...]


def check_width(scene: Scene) -> None:
    if len(scene.schema.columns) > MOST_COLUMNS:
        raise UserError(
            f"I can make rows of up to {MOST_COLUMNS} columns, and this table has {len(scene.schema.columns):,}. "
            "Keep only the columns that you need, then ask again."
        )


def _check(scene: Scene, rows: int | None, method: MethodName, where: Node | None, balance: str | None) -> None:
    ignored = recipe_of(scene).excluded
    if set(scene.schema.names()) <= ignored:
        raise UserError("That leaves no column to make rows of. Leave fewer out.")
    if needed := [name for name in [*(columns_in(where) if where else []), balance] if name in ignored]:
        raise UserError(f"I can't choose rows by {listing(needed)} and leave it out too. Keep it in.")
    METHODS[method].check()
    check_width(scene)
    if balance and not has_classes(scene.schema, balance):
        raise UserError(f"{balance} has no few groups to split the rows among. Name a category or a yes/no column.")
    if (rows or 0) * len(scene.schema.columns) > MOST_CELLS:
        most = MOST_CELLS // len(scene.schema.columns)
        raise UserError(f"With this many columns I can make {most:,} rows at a time. Ask for that many or fewer.")


@operation(
    parent="synthesis",
    description="make[ {rows}] synthetic rows like these[ where {where}][, evenly split by {balance}], and check how "
    "like the real ones they are",
    explanation="Learns how the columns go together and draws new rows from that, with names, identifiers and free "
    "text made up afresh and no real row repeated. Where a person has several rows, it makes whole people. The "
    'default method is decision trees; "gan" is KAXAI\'s, and '
    '"copula", "ctgan" and "tvae" are SDV\'s. It is not differential privacy.',
    example="synthesize(rows: 200)",
    yields=[Safeguards],
    check=_check,
)
def synthesize(
    work: Work,
    rows: Rows | None = None,
    method: MethodName = "trees",
    where: Condition | None = None,
    balance: Column | None = None,
) -> Work:
    from engine.analyses.synthesis.report import judged, reported
    from engine.analyses.synthesis.synthesizer import Synthesizer

    if ignored := [name for name in work.table.names() if name in recipe_of(work).excluded]:
        kept = tuple(name for name in work.table.names() if name not in ignored)
        work = work.having(only(work.table, kept)).remark(f"Left out {listing(ignored)}, as asked.")
    rows = rows or min(len(work.table), MOST_ROWS, MOST_CELLS // len(work.table.names()))
    maker = Synthesizer(work.table, method, work.seed, last=balance or work.label or "")
    wanted = _meeting(work, maker, where) if where else None
    made = maker.make(_even(maker, balance, rows) if balance else rows, wanted)
    # Rows of a chosen kind, or very few, would differ from the table for no fault of the method's.
    typical = not (where or balance) and rows >= FEWEST_COMPARED
    shown = made if typical else maker.make(min(max(len(work.table), FEWEST_COMPARED), 3_000))
    judgement = judged(work, maker.comparable, shown.frame, maker.trials, untold=True, independent=not maker.owners)
    safeguards = _safeguards(maker)

    kind = (f" where {words(where)}" if where else "") + (f", evenly split by {balance}" if balance else "")
    source = f" from those{work.scope}" if work.scope else ""
    entities = maker.owners.entities if maker.owners else ()
    whose = "".join(f" of {each.counted(made.frame[each.key].nunique())}" for each in reversed(entities))
    work = work.lead(
        f"I made {counted(rows, 'synthetic row')}{whose}{source}{kind}. Beside real rows, {judgement.verdict}."
    )
    work = reported(work.show(Listing("Synthetic rows", made.frame, file="csv")), judgement, "real rows", "new rows")
    work = work.note(safeguards.verdict, NOT_A_GUARANTEE).remark(*safeguards.details).put(safeguards)
    work = work.remark(
        "" if typical else "The checks are of a larger, ordinary sample from the same method.",
        f"I learnt from a random {maker.sampled:,} of the rows." if maker.sampled < len(work.table) else "",
    )
    nearer = {} if maker.nearer is None else {"nearer_to_seen": maker.nearer}
    work = work.tell(metrics={**work.answer.metrics, **nearer, "rows": rows})
    what = f"The {entities[0].plural} were" if entities else "The rows were"
    within = ", and their rows by decision trees" if entities and method != "trees" else ""
    return work.used(f"{what} made by {METHODS[method].title}{within} (seed {work.seed}).").decide(rows=rows)


def _meeting(work: Work, maker: "Synthesizer", condition: Node) -> "Wanted":
    if personal := [name for name in columns_in(condition) if name in maker.personal]:
        raise UserError(f"I make {listing(personal)} up afresh, so I can't choose rows by it. Use another column.")

    def meets(frame: pd.DataFrame) -> pd.Series:
        return evaluate(condition, replace(work.table, frame=frame), Type.TRUTH).fillna(False).astype(bool)

    real = maker.table.frame
    if (heads := head_count(real[meets(real)], maker.people)) < 2 * maker.crowd:
        some = maker.counted(heads) if maker.owners else counted(heads, "real row")
        raise UserError(
            f"I have {some} where {words(condition)}, and need at least {2 * maker.crowd} to make "
            "more without giving them away. Try a wider condition."
        )
    return meets


def _even(maker: "Synthesizer", column: str, rows: int) -> "Quota":
    from engine.analyses.synthesis.maker import Quota

    values = sorted(maker.common.frame[column].dropna().unique()) if column in maker.columns else []
    if len(values) < 2:
        raise UserError(
            f"I can't split the rows by {column}: it needs two values or more that many people share, and that name no "
            "person. Name another column."
        )
    each, spare = divmod(rows, len(values))
    return Quota(column, {value: each + (place < spare) for place, value in enumerate(values)})


def _safeguards(maker: "Synthesizer") -> Safeguards:
    entity = maker.owners.entities[0] if maker.owners else None
    one, several = (entity.noun, entity.plural) if entity else ("row", "rows")
    copies = "No real row is repeated."
    if maker.maker.matcher.narrow:
        singled = f"none matches just one real {one}" if maker.maker.guarded else "some may match just one"
        copies = f"The table has so few combinations of values that new rows match real ones by chance; {singled}."
    nearness = "The table is too short to test how near the new rows sit to the real ones."
    if maker.nearer is not None:
        nearness = (
            f"In a test, {percent(round(maker.nearer, 2))} of new {several} were nearer to a real {one} I had "
            "learnt from than to one I had not; 50% is ideal"
        )
        nearness += ", so take care with whom you share them." if maker.nearer > TOO_NEAR else "."
    personal = listing(f"{name} ({label(held)})" for name, held in maker.personal.items())
    rare = listing(maker.common.hidden)
    numbers = len(maker.common.frame.select_dtypes(exclude="category").columns)
    constant = [name for name in maker.columns if entity and name in entity.constant]
    details = (
        f"Made up afresh, with no real value reused: {personal}." if personal else "",
        f"Values of {rare} that fewer than {maker.crowd} {several} have do not appear." if rare else "",
        "Each number stays inside its real range, short of the most extreme values." if numbers else "",
        f"Each made-up {one} has the same {listing(constant)} in every row." if constant else "",
    )
    return Safeguards(f"{copies} {nearness}", tuple(filter(None, details)))


@operation(
    parent="synthesis",
    confirm=False,
    needs=[Safeguards],
    description="say how safe they are to share",
    explanation="Says what was done to keep real people out of the synthetic rows, what was measured, and what that "
    "does not prove.",
    example="synthesize(rows: 200) privacyCheck",
)
def privacy_check(work: Work) -> Work:
    safeguards = work.get(Safeguards)
    advice = "If the data is sensitive, ask whoever answers for data protection before you share these rows."
    notes = (*safeguards.details, NOT_A_GUARANTEE, advice)
    return work.tell(headline=safeguards.verdict, notes=notes, remarks=(), charts=(), listings=work.answer.listings[:1])
