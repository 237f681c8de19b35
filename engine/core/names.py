"""What a column's name says of its contents."""

import re
from collections.abc import Collection

CODE_WORDS = {"id", "uuid", "guid", "key", "code", "sku", "ref", "zip", "zipcode", "postcode", "isbn", "ean", "upc"}
CODE_WORDS |= {"phone", "telephone", "tel", "fax", "ssn", "iban", "fips", "identifier", "rownames", "rowid"}
NUMBERING_WORDS = {"no", "nr", "number", "num", "#"}
# What is numbered, as against counted: "order number", but "page number" or "clicks num".
NUMBERED_THINGS = {"account", "acct", "order", "invoice", "customer", "client", "employee", "serial", "ticket", "row"}
NUMBERED_THINGS |= {"phone", "mobile", "card", "part", "item", "case", "policy", "reference", "member", "patient"}
NUMBERED_THINGS |= {"transaction", "record", "receipt", "student", "tracking", "check", "cheque", "sl", "sr", "s"}
# Alone and in the singular, these name who or where a row is. A count of them would be in the plural.
ENTITIES = {"district", "school", "store", "shop", "branch", "site", "centre", "center", "clinic", "county", "state"}
ENTITIES |= {"prof", "professor", "teacher", "instructor", "student", "subject", "participant", "respondent", "person"}
ENTITIES |= {"customer", "client", "patient", "employee", "member", "user", "player", "driver", "team", "firm"}
JOINED_ID = re.compile(r"(?:user|cust|customer|order|product|item|emp|employee|patient|movie|client|session|object)id")
REMARK_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "feedback", "review", "description"}
DATE_WORDS = {"date", "datetime", "timestamp", "dt", "dob", "birthday", "birthdate", "datum", "fecha", "datekey"}


def words_of(name: str) -> list[str]:
    """The name's words in lower case, however they were joined: orderDate, order_date or Order Date."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_code_name(name: str) -> bool:
    words = words_of(name)
    if not words or is_date_name(name) or {"per", "by", "of", "lines"} & set(words):
        return False
    numbered = words[-1] in NUMBERING_WORDS and len(words) > 1 and words[-2] in NUMBERED_THINGS
    return numbered or words[-1] in CODE_WORDS or words[0] == "id" or bool(JOINED_ID.fullmatch(words[-1]))


def is_date_name(name: str) -> bool:
    words = words_of(name)
    if "to date" in " ".join(words) or {"days", "since", "per", "by"} & set(words):
        return False
    return bool(DATE_WORDS & set(words)) or words[-1:] == ["at"] or words in (["day"], ["created"], ["updated"])


def is_birth_name(name: str) -> bool:
    return bool({"birth", "dob", "born", "birthday", "birthdate"} & set(words_of(name)))


def unused(name: str, taken: Collection[str]) -> str:
    """The name, numbered if need be so that it overwrites nothing."""
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
