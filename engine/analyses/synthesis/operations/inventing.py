"""Tables made from nothing: from a list of columns, or as a classic teaching set."""

import re
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from engine.analyses.synthesis.invention import teaching
from engine.analyses.synthesis.invention.columns import columns_for
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.registry import family, operation
from engine.daw.work import ChartPlan, NewFile, Scene, Work

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Noise = Annotated[float, Field(ge=0, le=10)] | Literal["low", "medium", "high"]


def _start_afresh(scene: Scene, **_: object) -> Scene:
    return replace(scene, schema=Schema(rows=0, columns=()), label=None)


family("invention", parent="synthesis", yields=[NewFile], check=_start_afresh)


def handed_over(work: Work, table: Table, subject: str) -> Work:
    """The work with the table as a file, which joins the thread under a name that says it is invented."""
    words = ["invented", *(re.findall(r"[a-z0-9]+", subject.lower())[:4] or ["table"])]
    work = replace(work, table=table, label=None).put(NewFile("-".join(words)[:60] + ".csv", table))
    work = work.show(Listing(" ".join(words).capitalize(), table.frame, file="csv"))
    return work.tell(metrics={"rows": len(table), "columns": len(table.frame.columns)})


def _day(text: str | None) -> date:
    try:
        day = date.fromisoformat(text) if text else date.today()
    except ValueError:
        day = date.min
    if not 1900 <= day.year <= 2200:
        raise UserError(f'I can\'t take "{text}" as today\'s date. Write it like "2025-06-30".')
    return day


def _check_columns(scene: Scene, columns: tuple[str, ...], about: str, today: str | None, **_: object) -> None:
    _day(today)
    columns_for(columns, about)


@operation(
    parent="invention",
    description="make up {rows} rows[ of {about}][ with {columns}]",
    explanation="Fills each column by what its name means, and keeps each row consistent: the e-mail address fits the "
    "name, the city lies in the country, and the end comes after the start. A name may carry a hint, such as "
    '"age 18 to 65" or "plan (basic, pro, team)". No file is needed, and nothing leaves the conversation.',
    illustration="Get 200 made-up customers to try a new dashboard on, before there are any real ones.",
    example='invent(rows: 200, columns: ["name", "city", "signup date", "spend"], about: "customers")',
    check=_check_columns,
)
def invent(
    work: Work,
    rows: Annotated[int, Field(ge=1, le=100_000)] = 100,
    columns: tuple[str, ...] = (),
    about: str = "",
    today: str | None = None,
    seed: Seed | None = None,
) -> Work:
    from engine.analyses.synthesis.invention.faking import fake

    day = _day(today)
    made = fake(rows, columns_for(columns, about), about, day, work.seed if seed is None else seed)
    if made.dated:
        work = work.decide(today=day.isoformat())
    work = handed_over(work, made.table, about)
    work = work.lead(
        f"I made up {counted(rows, 'row')}{f' of {about}' if about else ''}, with {listing(made.table.names())}."
    )
    return work.note(*made.notes).remark(
        "Nothing here is real, and a pattern in these rows says nothing about the world."
    )


def _check_teaching(scene: Scene, shape: str, noise: tuple[Noise, ...], features: int, **_: object) -> Scene:
    levels = len(teaching.levels_of(noise))
    if features > 1 and shape != "line":
        raise UserError(f'Only shape: "line" takes more features; {shape} always has two. Leave features out.')
    if levels > teaching.MOST_PANELS or (features > 1 and levels > 1):
        raise UserError(
            f"The plot has a panel for each of up to {teaching.MOST_PANELS} noise levels, or else for each feature. "
            "Ask for fewer."
        )
    return scene.put(ChartPlan(kind="scatter", columns=teaching.columns_of(shape, features)))


@operation(
    parent="invention",
    description="make a teaching set ({shape}) of {rows} points[ with noise {noise}], and plot it",
    explanation="Makes one of the classic practice tables, whose true pattern is known: two moons, two circles, three "
    "blobs, two overlapping classes, or a straight line. Noise is how far the points stray from the pattern: 0.1 is "
    "low, 0.2 medium and 0.4 high. Several levels are drawn side by side.",
    illustration="Show a class why a straight boundary fails on two interlocking moons.",
    example='teachingSet(shape: "moons", rows: 300, noise: 0.2)',
    check=_check_teaching,
)
def teaching_set(
    work: Work,
    shape: Literal["moons", "circles", "blobs", "classes", "line"] = "moons",
    rows: Annotated[int, Field(ge=10, le=100_000)] = 300,
    noise: tuple[Noise, ...] = (),
    features: Annotated[int, Field(ge=1, le=teaching.MOST_PANELS)] = 1,
    seed: Seed | None = None,
) -> Work:
    lesson = teaching.lesson(shape, rows, teaching.levels_of(noise), features, work.seed if seed is None else seed)
    return handed_over(work, lesson.table, shape).show(lesson.chart).lead(lesson.headline).note(*lesson.notes)
