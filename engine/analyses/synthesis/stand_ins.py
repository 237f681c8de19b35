"""Made-up values for personal columns. None is a value of the real column."""

import os
import re
import string
from collections.abc import Callable, Mapping
from itertools import count

import numpy as np
import pandas as pd
from faker import Faker

from engine.analyses.synthesis.levels import depth_of
from engine.core.personal import Personal
from engine.files.kinds import STRINGS

TRIES = 12
MOSTLY_UNIQUE = 0.9
FEWEST_SHARING_A_PREFIX = 5
LONGEST_TEXT = 40
PROPER_NAME = r"[A-Z][a-z][\w'.-]*(?:[ ,]+(?:[A-Z(][\w'.()/-]*|of|the|and|de|la|del|on|at|&)){0,6}"
MOSTLY_NAMES = 0.7
LANDMARKS = ("Hill", "Park", "Valley", "Grove", "Creek", "Ridge", "Bay", "Point", "Field", "Lake", "Cross", "Green")


def stand_ins(
    real: pd.DataFrame,
    personal: Mapping[str, Personal],
    rows: int,
    seed: int,
    ids: tuple[pd.DataFrame, pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """A column for each personal one, without gaps. Its values repeat about as often as the real ones do.

    `ids` says which person and which order each real row, and each new one, belongs to. What is constant within one
    of those in the real rows is so in the new ones.
    """
    fake, random = Faker("en_US", use_weighting=False), np.random.default_rng(seed)
    fake.seed_instance(seed)
    made: dict[str, pd.Series] = {}
    # An e-mail address is made from the name in its row, so names come first.
    for name, held in sorted(personal.items(), key=lambda item: item[1] is Personal.EMAIL):
        known, units = real[name].dropna(), np.arange(rows)
        occasions = len(known)
        if ids and (depth := depth_of(real[name], ids[0])) in ids[0]:
            occasions, units = ids[0].loc[known.index, depth].nunique(), ids[1][depth].to_numpy()
        _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
        wanted, variety = len(firsts), known.nunique() / max(occasions, 1)
        size = wanted
        if variety < MOSTLY_UNIQUE:
            size = min(max(round(variety * wanted), known.nunique()), wanted)
        if known.empty:
            values = pd.Series([None] * wanted, dtype=STRINGS)
        elif pd.api.types.is_numeric_dtype(known.dtype):
            values = pd.Series(_whole_numbers(known.to_numpy(), size, random))
        else:
            named = [each for each in made if personal[each].name.endswith("NAME")] if size == wanted else []
            maker = _maker(held, fake, known.astype(str), [made[each].iloc[firsts] for each in named])
            taken = set(known.astype(str).str.casefold())
            values = pd.Series(_unlike(maker, taken, size, unique=variety == 1 and wanted < rows), dtype=STRINGS)
        places = np.arange(wanted) if len(values) == wanted else random.permutation(wanted) % len(values)
        made[name] = values.iloc[places[units]].reset_index(drop=True)
    return pd.DataFrame(made, index=pd.RangeIndex(rows))


def _whole_numbers(real: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """As long as the real ones, or longer where too few of that length are free."""
    digits = min(len(str(int(np.abs(real).max()))), 18)
    while 9 * 10 ** (digits - 1) < 2 * (size + len(real)):
        digits += 1
    drawn = random.choice(9 * 10 ** (digits - 1), size + len(real), replace=False) + 10 ** (digits - 1)
    return drawn[~np.isin(drawn, real)][:size]


def _unlike(maker: Callable[[int], str], taken: set[str], size: int, *, unique: bool) -> list[str]:
    """Values that differ from the real ones, and from one another for as long as the maker has new ones."""
    made: dict[str, None] = {}
    values, spare = [], count(1)
    for row in range(size):
        tries = (each for _ in range(TRIES) if (each := maker(row)).casefold() not in taken)
        value = next(tries, None)
        if value in made:
            value = next(
                (each for each in tries if each not in made), value if value.isalpha() and not unique else None
            )
        while value is None or value.casefold() in taken:
            value = f"{maker(row)}{next(spare)}"
        made[value] = None
        values.append(value)
    return values


def _maker(held: Personal, fake: Faker, known: pd.Series, people: list[pd.Series]) -> Callable[[int], str]:
    if held in (Personal.CODE, Personal.TEXT) and _are_names(known):
        return _names(fake, known)
    if held is Personal.CODE:
        return _codes(fake, known)
    if held is Personal.EMAIL:
        names = [" ".join(parts) for parts in zip(*(each.fillna("") for each in people[:2]), strict=True)]

        def email(row: int) -> str:
            person = ".".join(re.findall("[a-z]+", names[row].lower())) if names else ""
            return f"{person or fake.user_name()}{fake.random_int(1, 99)}@{fake.safe_domain_name()}"

        return email
    length = int(np.clip(known.str.count(r"\s+").median() + 1, 2, LONGEST_TEXT))
    makers: dict[Personal, Callable[[], str]] = {
        Personal.NAME: lambda: f"{fake.first_name()} {fake.last_name()}",
        Personal.FIRST_NAME: fake.first_name,
        Personal.LAST_NAME: fake.last_name,
        # 555-01xx numbers, like example.com, are set aside for fiction and reach nobody.
        Personal.PHONE: lambda: fake.numerify("(%##) 555-01##"),
        Personal.ADDRESS: fake.street_address,
        Personal.CITY: fake.city,
        Personal.COMPANY: fake.company,
        Personal.USERNAME: fake.user_name,
        Personal.URL: lambda: f"https://{fake.safe_domain_name()}/{fake.word()}/{fake.random_int()}",
        Personal.IP: lambda: "10." + ".".join(str(fake.random_int(1, 254)) for _ in range(3)),
        Personal.TEXT: lambda: fake.sentence(length),
    }
    return lambda _: makers[held]()


def _are_names(known: pd.Series) -> bool:
    """Whether they are proper names, as of schools or shops, rather than codes or remarks."""
    values = known.drop_duplicates().head(1000)
    return (values.str.fullmatch(PROPER_NAME) & ~values.str.contains(r"\d|[.!?]$")).mean() >= MOSTLY_NAMES


def _names(fake: Faker, known: pd.Series) -> Callable[[int], str]:
    """Names such as "Harris Creek Elementary". Of the real ones, only a last word that many share is used."""
    last = known.drop_duplicates().str.extract(r" (\S+)$")[0].fillna("")
    endings = last.where(last.map(last.value_counts()) >= FEWEST_SHARING_A_PREFIX, "").tolist()
    return lambda _: f"{fake.last_name()} {fake.random.choice(LANDMARKS)} {fake.random.choice(endings)}".strip()


def _codes(fake: Faker, known: pd.Series) -> Callable[[int], str]:
    """Codes in the commonest shape, such as INV-0000, keeping only the letters that all of them start with."""
    values = known.unique().tolist()
    shared = os.path.commonprefix(values) if len(values) >= FEWEST_SHARING_A_PREFIX else ""  # noqa: RUF071
    prefix = re.split(r"\d", shared)[0]
    shapes = pd.Series(values[:1000], dtype=object).str[len(prefix) :]
    for pattern, mark in ((r"[^\W\d_A-Z]", "a"), ("[A-Z]", "A"), (r"\d", "0")):
        shapes = shapes.str.replace(pattern, mark, regex=True)
    shape = shapes.mode()[0] or "0000"
    choices = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "0": string.digits}
    return lambda _: prefix + "".join(fake.random.choice(choices.get(mark, mark)) for mark in shape)
