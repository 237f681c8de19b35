"""What a column's name says of whether it is a key, and of what."""

from dataclasses import dataclass

from engine.core.names import is_date_name, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _words(
    "patient subject participant respondent person individual customer client member user visitor employee student "
    "pupil child player driver guest donor borrower applicant volunteer athlete worker resident subscriber buyer "
    "shopper passenger learner candidate woman man mother infant baby account teacher instructor professor doctor "
    "physician nurse therapist rater agent seller author reviewer"
)
GROUPINGS = _words(
    "order invoice receipt basket cart purchase transaction bill booking session ticket claim policy loan contract "
    "admission encounter household family school classroom hospital clinic practice site centre center store shop "
    "branch firm company village farm herd litter animal mouse rat dog cow pig chick bird tree plant plot batch lot "
    "machine device sensor vehicle station cluster pair"
)
ORDINARY = _words(
    "product item sku article model brand make category subcategory type kind class group segment plan tier grade "
    "level status region country state province county city town district area zone zip zipcode postcode postal "
    "department dept role title job occupation industry sector channel source campaign language currency colour color "
    "diagnosis icd reason error event action page url method payment promo coupon discount size tag genre species "
    "origin destination dest neighborhood neighbourhood location question variant arm treatment"
)
TIMES = _words("year yr quarter month week day hour minute time period wave visit round occasion age date trial")
SHORT = {"cust": "customer", "emp": "employee", "acct": "account", "subj": "subject", "pat": "patient"}
SHORT |= {"pt": "patient", "hh": "household", "txn": "transaction", "prof": "professor", "usubj": "subject"}
SHORT |= {"mrn": "patient", "email": "person", "username": "user", "ssn": "person", "resp": "respondent"}
IDENTIFYING = _words("id uuid guid key identifier")
NUMBERING = _words("no nr number num # code ref name")
PERSONAL = _words("age sex gender dob birth born birthdate birthday race ethnicity female male bmi")


@dataclass(frozen=True)
class KeyName:
    noun: str
    """What the column would be the key of."""
    known: bool
    """Whether that is something that rows usually belong to, such as a patient or a school."""
    marked: bool
    """Whether the name says "id", or "number" after a known noun."""
    ordinary: bool
    """Whether it names a way to sort rows, such as a region or a product."""

    @property
    def bare(self) -> bool:
        return self.noun == "ID"


def key_name(name: str) -> KeyName:
    words = words_of(name)
    if len(words) == 1:
        words = _split(words[0])
    marked = bool(words) and (words[-1] in IDENTIFYING or words[0] == "id")
    numbered = len(words) > 1 and words[-1] in NUMBERING
    words = [SHORT.get(word, word) for word in words[: -1 if numbered else None] if word not in IDENTIFYING]
    if not words:
        return KeyName("ID" if marked else name, known=False, marked=marked, ordinary=False)
    # "YearsAtCompany" and "visits per patient" are measurements.
    known = words[-1] in PEOPLE | GROUPINGS and (marked or numbered or len(words) == 1)
    return KeyName(
        words[-1] if known else " ".join(words),
        known=known,
        marked=marked or (known and numbered and words_of(name)[-1] != "name"),
        ordinary=words[-1] in ORDINARY,
    )


def _split(word: str) -> list[str]:
    """Two words for "patientid", but one for "paid" or "fluid"."""
    for ending in ("id", "no"):
        stem = word.removesuffix(ending)
        if stem != word and (stem in SHORT or stem in PEOPLE | GROUPINGS | ORDINARY):
            return [stem, ending]
    return ["id"] if word in ("pid", "uid", "sid") else [word]


def is_time_name(name: str) -> bool:
    return is_date_name(name) or any(word.removesuffix("s") in TIMES for word in words_of(name))


def describes_a_person(name: str) -> bool:
    return bool(PERSONAL & set(words_of(name)))
