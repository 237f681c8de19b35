"""Made-up codes, addresses and names of things. Those that could reach somebody are from ranges kept for fiction."""

from collections.abc import Callable, Sequence

import numpy as np
from faker import Faker

from engine.analyses.synthesis.invention.columns import Column
from engine.analyses.synthesis.invention.people import Fakers

FIRST_ID = 1001
NOT_INITIALS = {"id", "identifier", "code", "number", "no", "nr", "ref", "reference", "key"}
FEW = 12
"""How many brands or venues the rows share, unless the table is about them."""


def _title(fake: Faker) -> str:
    return f"The {fake.word(part_of_speech='adjective')} {fake.word(part_of_speech='noun')}".title()


LOCAL: dict[str, Callable[[Faker], str]] = {
    "address": lambda fake: " ".join(fake.street_address().split()),
    "postcode": lambda fake: fake.postcode(),
    "company": lambda fake: fake.company(),
}
ANYWHERE: dict[str, Callable[[Faker], str]] = {
    "uuid": lambda fake: str(fake.uuid4()),
    "phone": lambda fake: fake.numerify("(%##) 555-01##"),
    "brand": lambda fake: f"{fake.last_name()} {fake.company_suffix()}",
    "venue": lambda fake: fake.last_name(),
    "title": _title,
    "website": lambda fake: f"https://{fake.domain_word()}.example.com",
    "ip": lambda fake: fake.ipv4_private(),
    "plate": lambda fake: fake.bothify("???-####").upper(),
    "isbn": lambda fake: fake.isbn13(),
    "barcode": lambda fake: fake.ean13(prefixes=("2",)),
    "card number": lambda fake: fake.numerify("**** **** **** ####"),
    "ssn": lambda fake: fake.numerify("000-##-####"),
    "iban": lambda fake: fake.numerify("XX00 #### #### #### ####"),
    "password": lambda fake: fake.password(special_chars=False),
    "file": lambda fake: fake.file_name(category="image"),
    "time": lambda fake: f"{fake.random_int(7, 20):02}:{fake.random_int(0, 59):02}",
}


def cells(column: Column, fakers: Fakers, subject: str, random: np.random.Generator) -> Sequence[str]:
    key, rows = column.meaning.key, len(fakers.of_row)
    own = column.words == ["name"]
    if key == "id":
        word = next((word for word in column.words if word not in NOT_INITIALS), subject or "id")
        return [f"{word[:3].upper()}-{FIRST_ID + row}" for row in range(rows)]
    if key in LOCAL:
        return fakers.each(LOCAL[key])
    fake = Fakers(["United States"], random).of_row[0]
    shared = key in ("brand", "venue") and not own
    made = [ANYWHERE[key](fake) for _ in range(FEW if shared else rows)]
    if key == "venue":
        kind = subject if own else next(word for word in [*column.words[::-1], "hall"] if word != "name")
        made = [f"{each} {kind.title()}" for each in made]
    return random.choice(made, rows).tolist() if shared else made
