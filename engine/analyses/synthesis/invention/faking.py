"""Makes up a table from its columns' names, so that each row agrees with itself."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from engine.analyses.synthesis.invention import amounts, days, hints, people, records, texts
from engine.analyses.synthesis.invention.catalogue import Sort, meanings, names_in
from engine.analyses.synthesis.invention.columns import Column
from engine.analyses.synthesis.invention.meaning import meaning_of, subject_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import label, listing, number, upper_first
from engine.files.kinds import table_of

PRICES = ("price", "product price", "price per night")
YEARS_UNDATED = 12
PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


@dataclass(frozen=True)
class Faked:
    table: Table
    notes: tuple[str, ...]
    dated: bool
    """Whether it depends on today's date."""


def fake(rows: int, columns: list[Column], about: str, today: date, seed: int) -> Faked:
    subject, random = subject_of(about), np.random.default_rng(seed)
    linked = records.draw([each for each in columns if each.holds(Sort.RECORD)], rows, subject, random)
    fakers = people.Fakers([records.HOME] * rows if linked.countries is None else list(linked.countries), random)
    persons = [each for each in columns if each.holds(Sort.PERSON, "gender") or _is_free(each, Sort.PERSON)]
    made: dict[str, object] = {**linked.columns, **people.draw(persons, fakers, subject, random)}
    for column in columns:
        if _is_free(column, Sort.TEXT):
            made[column.name] = texts.cells(column, fakers, subject, random)
        elif column.name not in made and not _is_free(column, Sort.DATE, Sort.PERIOD):
            made[column.name] = _on_its_own(column, rows, random)
    frame = pd.DataFrame(made, index=pd.RangeIndex(rows))
    dated = [each for each in columns if _is_free(each, Sort.DATE, Sort.PERIOD)]
    if dated:
        _add_dates(frame, columns, subject, today, random)
    if times := [each.name for each in columns if _is_free(each, Sort.TEXT) and each.meaning.key == "time"]:
        frame[times] = np.sort(frame[times].to_numpy(), axis=1)
    worked_out = _add_up(frame, columns)
    counts = {each.name: Kind.NUMBER for each in columns if _is_free(each, Sort.NUMBER)}
    table = table_of(frame[[each.name for each in columns]], counts)
    return Faked(table, (*_assumptions(table, columns, worked_out), *linked.notes), bool(dated))


def _is_free(column: Column, *sorts: Sort) -> bool:
    """Whether it is of such a sort, and does not list its own values."""
    return column.meaning.sort in sorts and not column.asked.options


def _on_its_own(column: Column, rows: int, random: np.random.Generator) -> np.ndarray:
    asked, meaning = column.asked, column.meaning
    if _is_free(column, Sort.CHOICE):
        asked = hints.weighed(asked, names_in(meaning.detail))
    if asked.options:
        numeric = all(map(PLAIN_NUMBER.fullmatch, asked.options))
        return random.choice(np.array(asked.options, float if numeric else object), rows, p=asked.weights)
    if meaning.sort is Sort.FLAG:
        return np.where(random.permutation(rows) < round(meaning.detail * rows), "yes", "no")
    if meaning.sort is Sort.NUMBER and meaning.key == "id":
        first = int(hints.amount(asked.low or "1"))
        return first + np.arange(rows) % (max(1, int(hints.amount(asked.high)) - first + 1) if asked.high else rows)
    if meaning.sort is Sort.NUMBER:
        return amounts.numbers(column, rows, random)
    if meaning.key == "name":
        return np.array([f"{meaning.detail.capitalize()} {row + 1}" for row in range(rows)], object)
    return random.choice([f"{upper_first(column.name)} {letter}" for letter in "ABCD"], rows)


def _add_dates(
    frame: pd.DataFrame, columns: list[Column], subject: str, today: date, random: np.random.Generator
) -> None:
    rows, dates = len(frame), [each for each in columns if _is_free(each, Sort.DATE)]
    periods = [each for each in columns if _is_free(each, Sort.PERIOD)]
    of_birth = [each for each in dates + periods if {"birth", "born"} & {each.meaning.key, *each.words}]
    age = next((each for each in columns if _is_free(each, Sort.NUMBER) and "age" in each.meaning.key.split()), None)
    born = None
    for column in of_birth:
        usual = Column(hints.Asked("age"), meaning_of("age", subject))
        ages = frame[age.name].to_numpy() if age else amounts.numbers(usual, rows, random)
        own = born if born is not None and column in periods else days.births(column, ages, today, random)
        frame[column.name], born = days.period(column, own) if column in periods else own, own if born is None else born
    if age and born is not None and not age.is_hinted:
        frame[age.name] = days.ages_on(today, born)
    events = [each for each in dates if each not in of_birth]
    events += [Column(each.asked, meanings()["date"]) for each in periods if each.is_hinted and each not in of_birth]
    events = events or [Column(hints.Asked("", low=str(today.year - YEARS_UNDATED)), meanings()["date"])]
    made = days.events(events, rows, today, random, born)
    for column in (each for each in dates + periods if each not in of_birth):
        own = made.get(column.name, made[events[0].name])
        frame[column.name] = days.period(column, own) if column in periods else own


def _add_up(frame: pd.DataFrame, columns: list[Column]) -> list[str]:
    """Works out the numbers that follow from others, unless they have a hint of their own, and names them."""
    first = {each.meaning.key: each for each in columns[::-1] if frame[each.name].dtype.kind in "ifM"}
    cells = {key: frame[each.name] for key, each in first.items()}
    done = []

    def settle(key: str, values: pd.Series) -> None:
        if key in first and not first[key].is_hinted:
            frame[first[key].name] = cells[key] = values
            done.append(first[key].name)

    arrival = cells.get("start", cells.get("date"))
    if arrival is not None and "check out" in cells:
        if "nights" in first and first["nights"].is_hinted and not first["check out"].is_hinted:
            settle("check out", arrival + pd.to_timedelta(cells["nights"].clip(0, 10_000), unit="D"))
        settle("nights", (cells["check out"].dt.normalize() - arrival.dt.normalize()).dt.days)
    price, count = (
        next((cells[key] for key in PRICES if key in cells), None),
        cells.get("quantity", cells.get("nights")),
    )
    if price is not None and count is not None:
        settle(next((key for key in ("total", "revenue") if key in first), "amount"), (price * count).round(2))
    if {"height", "weight"} <= cells.keys() and cells["height"].between(50, 250).all():
        settle("bmi", (cells["weight"] / (cells["height"] / 100) ** 2).round(1))
    return done


def _assumptions(table: Table, columns: list[Column], worked_out: list[str]) -> list[str]:
    free = [
        each for each in columns if not each.is_hinted and each.name not in worked_out and not each.holds(Sort.PERIOD)
    ]
    ranged = [each.name for each in free if each.name in table.names(Kind.NUMBER, Kind.DATE) and len(table) > 1]
    ranges = [f"{name} from {_told(table.frame[name].min())} to {_told(table.frame[name].max())}" for name in ranged]
    unknown = [each.name for each in free if each.holds(Sort.LABEL)]
    notes = []
    if unknown:
        notes.append(
            f"I don't know what belongs in {listing(unknown)}, so I used placeholders. List the values, as in "
            f'"{unknown[0]} (first, second, third)", or give a range, as in "{unknown[0]} 1 to 10".'
        )
    if ranges:
        notes.append(f'I chose {listing(ranges)}. For another range, name it with the column, as in "age 18 to 65".')
    return notes


def _told(end: float | pd.Timestamp) -> str:
    return label(end.normalize()) if isinstance(end, pd.Timestamp) else number(end)
