"""Works out what a column is to hold from its name, and from what the table is about."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from engine.analyses.synthesis.invention.catalogue import Meaning, Sort, first_names, meanings, roles
from engine.core.names import words_of

ASKING = {"is", "has", "was", "did", "does", "can", "will", "are", "have", "had", "whether", "would", "needs", "owns"}
COUNTING = re.compile(r"(?:total )?(?:(?:number|no|count|#) of|num|n|how many) (.+)|(.+) count")
LINKS = {"of", "per", "in", "for", "to", "from", "since", "at", "on", "with", "until", "before", "after"}
DATING = {"date", "timestamp", "datetime", "dt"}
KINDS = {"type", "category", "kind", "class", "group", "method", "variety", "option", "preference"}
HAPPENINGS = {"username", "name", "amount", "review", "hobby"}
TAGS = {"level", "reading", "kg", "cm", "usd", "eur", "gbp", "dollars", "euros"}
"""After an amount, these add nothing to what it is."""
WORDY = (Sort.TEXT, Sort.CHOICE, Sort.RECORD)
SHORTEST_MISSPELT = 5
OF_PEOPLE = re.compile(r"\w{2,}(er|or|ist|ant|ent|ian|ee|m[ae]n)$")


def singular(word: str) -> str:
    return re.sub(r"(?<=ss|sh|ch)es$|(?<![su])(?<!si)s$", "", re.sub(r"(?<!mov)ies$", "y", word)) or word


def subject_of(about: str) -> str:
    """The catalogue's word for what the rows are, or else the person's own."""
    words = [singular(word) for word in _head(words_of(about))]
    known = first_names("subjects")
    return known.get(words[-1], words[-1]) if words else ""


def meaning_of(name: str, subject: str) -> Meaning:
    words = words_of(name)
    return _meaning([_respelt(word) for word in words], subject, name) or _guess(words)


def _meaning(words: list[str], subject: str, name: str = "") -> Meaning | None:
    known, text = meanings(), " ".join(words)
    if not words:
        return None
    if name.endswith("?") or words[-1] == "flag" or (words[0] in ASKING and len(words) > 1):
        flag = _within(words, "")
        return flag if flag and flag.sort is Sort.FLAG else Meaning(Sort.FLAG, "", 0.5)
    if whole := _entry(text, subject):
        return whole
    if words[-1] in TAGS and (measured := _meaning(words[:-1], subject)) and _is_amount(measured):
        return measured
    if words[-1] in ("name", "names"):
        return _named(words[:-1], subject)
    if counted := COUNTING.fullmatch(text):
        thing = _entry(counted[1] or f"{counted[2]}s", subject)
        return thing if thing and thing.sort is Sort.NUMBER and thing.detail[3] == 0 else known["count"]
    head = _head(words)
    if head == ["name"]:
        return _named(words[2:], subject)
    if DATING & {head[0], head[-1]} or (words[-1] in ("at", "on") and len(words) > 1):
        dates = [each for each in _matches(words, "") if each.sort is Sort.DATE]
        return max(dates, key=lambda each: (each.key == "birth", each.detail[0]), default=known["date"])
    if words[0] in ("last", "latest", "next"):
        rest = _within(words[1:], "")
        # A last visit, login or payment is a day; a last price is a price.
        return (
            rest if rest and rest.key not in HAPPENINGS and rest.sort not in (Sort.FLAG, Sort.DATE) else known[words[0]]
        )
    if words[-1] in ("by", "to") and len(words) > 1:
        return Meaning(Sort.PERSON, "name")
    if head[-1] in KINDS and not _entry(" ".join(head[-2:]), subject):
        thing = _within([word for word in words if word not in KINDS | LINKS], subject)
        fits = thing and thing.sort in (Sort.CHOICE, Sort.RECORD)
        return thing if fits else Meaning(Sort.LABEL, head[-1])
    return _within(head, subject) or (None if head != words and head[-1].endswith("s") else _within(words, subject))


def _is_amount(meaning: Meaning) -> bool:
    return meaning.sort is Sort.NUMBER or meaning.key in ("salary", "product price", "pet weight")


def _head(words: list[str]) -> list[str]:
    """What comes before "of" or "per": a price per night is a price."""
    return words[: next((place for place, word in enumerate(words) if place and word in LINKS), len(words))]


def _entry(text: str, subject: str) -> Meaning | None:
    if text == "name":
        return _named([], subject)
    known = meanings()
    forms = [text, singular(text)]
    found = next((known[key] for form in forms for key in (f"{subject} {form}", form) if key in known), None)
    return found or (known["name"] if singular(text) in roles() else None)


def _matches(words: list[str], subject: str) -> list[Meaning]:
    """The meaning of each run of words: those that end last come first, and of those the longest."""
    runs = [" ".join(words[start:end]) for end in range(len(words), 0, -1) for start in range(end)]
    return [found for run in runs if (found := _entry(run, subject))]


def _within(words: list[str], subject: str) -> Meaning | None:
    found = _matches(words, subject)
    if not found:
        return None
    number = next((each for each in found if each.sort is Sort.NUMBER), None)
    if number and (found[0].sort in (Sort.FLAG, Sort.DATE) or found[0].key == "time"):
        return number  # As in "amount paid" and "hours booked".
    # The last word is what a column holds: "customer mood" is no customer. Only a tag may follow it.
    ends = any(_entry(" ".join(words[start:]), subject) for start in range(len(words)))
    tagged = len(words[-1]) <= 3 or words[-1].isdigit() or words[-1].endswith(("ed", "en", "ght"))
    return found[0] if ends or tagged or found[0].sort is Sort.NUMBER else None


def _named(words: list[str], subject: str) -> Meaning:
    """What the name of such a thing is; with no words, of the table's subject."""
    words = words or ([subject] if subject else [])
    known, thing = meanings(), singular(words[-1]) if words else "person"
    if exact := known.get(f"{thing} name"):
        return exact
    if thing in roles():
        return known["name"]
    found = _within(words, "")
    if found and found.sort in WORDY and found.key != "id":
        return found
    # The name on an order or a booking is a person's.
    if OF_PEOPLE.fullmatch(thing) or (thing in first_names("subjects") and thing not in ("house", "flight")):
        return known["name"]
    return Meaning(Sort.LABEL, "name", thing)


def _respelt(word: str) -> str:
    """A known word one slip away. A slip seldom changes the first or the last letter, as another word would."""
    known = meanings()
    if len(word) < SHORTEST_MISSPELT or {word, singular(word)} & (known.keys() | roles()):
        return word
    alike = [each for each in known if (each[0], each[-1]) == (word[0], word[-1])]
    nearest = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1)
    if nearest is None or (len(word) == len(nearest[0]) == SHORTEST_MISSPELT and sorted(word) != sorted(nearest[0])):
        return word
    return nearest[0]


def _guess(words: list[str]) -> Meaning:
    last = _head(words)[-1] if words else ""
    if re.fullmatch(r"\w{2,}(?<!e)ed|\w{3,}[ai]ble|free", last) or words[:1] in (["over"], ["under"]):
        return Meaning(Sort.FLAG, "", 0.5)
    if singular(last) != last or words[:1] in (["total"], ["average"], ["avg"], ["max"], ["min"]):
        return meanings()["count"]
    return Meaning(Sort.LABEL, "")
