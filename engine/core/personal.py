"""Finds the columns that name or locate someone, by their names and by what they hold."""

from enum import StrEnum
from functools import cache

import pandas as pd

from engine.core.names import is_code_name, words_of
from engine.core.rare import crowd_for, head_count, is_rare
from engine.core.schema import Kind
from engine.core.several import single_values
from engine.core.table import Table

SAMPLE = 300
FEW = 20


class Personal(StrEnum):
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    EMAIL = "e-mail address"
    PHONE = "phone number"
    ADDRESS = "address"
    CITY = "city"
    COMPANY = "company"
    USERNAME = "user name"
    URL = "web address"
    IP = "IP address"
    CODE = "identifier"
    TEXT = "free text"


PEOPLE = {"customer", "client", "employee", "patient", "student", "person", "contact", "manager", "owner", "member"}
PEOPLE |= {"author", "agent", "rep", "doctor", "teacher", "driver", "guest", "passenger", "full", "holder", "staff"}
PEOPLE |= {"spouse", "parent", "mother", "father", "child", "buyer", "seller", "recipient", "sender", "applicant"}
# By the last word or two of a column's name, joined.
ENDINGS = {
    Personal.FIRST_NAME: {"firstname", "givenname", "forename", "middlename", "fname", "nickname", "vorname", "prénom"},
    Personal.LAST_NAME: {"lastname", "surname", "familyname", "maidenname", "lname", "nachname", "apellido"},
    Personal.USERNAME: {"username", "login", "handle", "screenname"},
    Personal.EMAIL: {"email", "emailaddress", "mailaddress"},
    Personal.IP: {"ip", "ipaddress"},
    Personal.PHONE: {"phone", "telephone", "tel", "fax", "mobile", "cell", "phonenumber", "phoneno", "mobilenumber"},
    Personal.ADDRESS: {"address", "addr", "street", "address1", "address2", "line1", "line2", "adresse"},
    Personal.CODE: {"ssn", "iban", "passport", "password", "zip", "zipcode", "postcode", "postalcode", "cardnumber"}
    | {"creditcard", "accountnumber", "passportnumber", "securitynumber", "plate", "licence", "license", "mrn", "nino"},
}
# These also name counts, flags and plans ("phone: yes"), so the cells must look the part.
WITH_DIGITS = (Personal.PHONE, Personal.CODE, Personal.IP)
STREETS = r"st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close|terrace|square"
SHAPES = {
    Personal.EMAIL: r".*[^\s@]@[^\s@]+\.\w{2,}.*",
    Personal.URL: r"(?:https?://|www\.)\S+",
    Personal.IP: r"(?:\d{1,3}\.){3}\d{1,3}",
    Personal.CODE: r"\d{3}-\d\d-\d{4}|(?:\d{4}[ -]){3}\d{3,4}|[a-z]{2}\d\d(?: ?[a-z\d]){11,30}",
    Personal.PHONE: r"\+\d[\d ().-]{7,}|\(?\d{3,5}\)?[ .-]?\d{3}[ .-]\d{3,4}(?: ?x\d+)?|0\d{1,4}[ -]\d[\d -]{5,}",
    Personal.ADDRESS: rf"\d+\w?,? .*\b(?:{STREETS})\b.*",
}


def find_personal(table: Table, people: pd.Series | None = None) -> dict[str, Personal]:
    """The columns that must be made up afresh rather than learnt, with what each holds.

    `people` is each row's person, where a person has several rows.
    """
    found = {name: _personal(name, table.frame[name].dropna(), table.kinds[name], people) for name in table.names()}
    return {name: held for name, held in found.items() if held}


def _personal(name: str, cells: pd.Series, kind: Kind, people: pd.Series | None) -> Personal | None:
    if kind in (Kind.DATE, Kind.YES_NO) or (cells.empty and kind is not Kind.IDENTIFIER):
        return Personal.TEXT if kind is Kind.TEXT else None
    words = words_of(name)
    ends = {"".join(words[-1:]), "".join(words[-2:])}
    named = next((held for held, endings in ENDINGS.items() if ends & endings), None)
    if pd.api.types.is_numeric_dtype(cells):
        long = bool((cells.astype(float) % 1 == 0).all() and cells.astype(float).median() >= 1_000)
        coded = long and (named in WITH_DIGITS or (is_code_name(name) and cells.nunique() > FEW))
        return Personal.CODE if kind is Kind.IDENTIFIER or coded else None

    if kind is Kind.SEVERAL:
        return _personal(name, single_values(cells), Kind.CATEGORY, people)
    values = pd.Series(cells.unique()[:SAMPLE], dtype=object).astype(str).str.strip()
    shares = {held: values.str.fullmatch(shape, case=False).mean() for held, shape in SHAPES.items()}
    likeliest = max(shares, key=lambda held: shares[held])
    if kind is Kind.TEXT and named is not Personal.ADDRESS and shares[Personal.ADDRESS] < 0.5:
        return Personal.NAME if words[-1:] == ["name"] and _is_person(words, values) else Personal.TEXT
    if shares[likeliest] >= 0.3 or shares[Personal.EMAIL]:
        return likeliest
    if named in WITH_DIGITS and values.str.count(r"\d").median() < 2 and len(values) <= FEW:
        named = None
    if named is Personal.EMAIL and len(values) <= FEW:
        named = None
    if named:
        return named
    if _is_person(words, values):
        return Personal.NAME if values.str.contains(r"\s").mean() > 0.5 else Personal.FIRST_NAME
    if kind is Kind.CATEGORY and is_rare(cells, crowd_for(head_count(cells, people)), people).mean() <= 0.5:
        return None
    if {"city", "town"} & set(words):
        return Personal.CITY
    if {"company", "employer", "organisation", "organization", "supplier", "vendor"} & set(words):
        return Personal.COMPANY
    return Personal.TEXT if values.str.count(r"\s").median() >= 2 else Personal.CODE


def _is_person(words: list[str], values: pd.Series) -> bool:
    parts = values.str.lower().str.findall(r"[^\W\d_]{2,}")
    plain = ~values.str.contains(r"\d")
    first = parts.map(lambda each: bool(first_names() & set(each))) & plain
    full = parts.str.len().between(2, 5) & plain
    if "".join(words[-1:]).removesuffix("name") in PEOPLE - {"full"} and words[-1] in PEOPLE:
        # "owner" may hold "Rent" and "Own"; "manager" holds people.
        return first.mean() >= 0.3 or (full.mean() > 0.8 and len(values) > FEW)
    if "".join(words[-1:]).endswith("name") or words[-1:] == ["by"]:
        rest = "".join(words).removesuffix("name")
        return rest in {"", *PEOPLE} or bool(PEOPLE & set(words[-2:-1])) or first.mean() >= 0.3
    return (first & full).mean() >= 0.5 or (len(values) >= 5 and first.mean() >= 0.8)


@cache
def first_names() -> frozenset[str]:
    from faker.providers.person import de_DE, en_GB, en_IN, en_US, es_ES, fr_FR

    lists = (each.Provider.first_names for each in (de_DE, en_GB, en_IN, en_US, es_ES, fr_FR))
    # Months and a few places are first names too.
    return frozenset(name.lower() for names in lists for name in names) - {"april", "may", "june", "august", "san"}
