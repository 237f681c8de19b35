"""Reads the planner's reply. It is only ever parsed, and its own words reach the thread only if they are plain."""

import re

from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from nlu.parsers.hosted.masking import TOKEN, Mask
from nlu.parsers.interface import Parsed
from nlu.verify.case import constants_in

MOST_SENTENCES = 4
LONGEST_WORDS, LONGEST_TEXT = 300, 120
LINE = re.compile(r"^[ \t*-]*(DAW|MAYBE|ASK|DECLINE|ORDINARY)\**:\**", re.MULTILINE)
LINK = re.compile(r"://|www\.|@\w|<[!@#]|\]\(|\w\.[a-z]{2,}\b", re.IGNORECASE)
CANNOT_TELL = "I can't tell that from this table."
SAY_MORE = "I need to know more to answer that. Which columns, rows and period do you mean?"


def read_reply(text: str, mask: Mask, known: str) -> Parsed:
    """Raises `UserError` if it is none of the replies that were asked for. `known` is the text that it may quote."""
    text = re.sub(r"^\s*```\w*\s*$", "", text, flags=re.MULTILINE).strip()
    if text.rstrip(".") == "NONE":
        return Parsed()
    _, *parts = LINE.split(text)
    lines = list(zip(parts[::2], map(str.strip, parts[1::2]), strict=True)) or [("DAW", text)]

    def said(kind: str) -> list[str]:
        return [content for each, content in lines if each == kind]

    def sentences(kind: str) -> list[Sentence]:
        if len(said(kind)) > MOST_SENTENCES:
            raise UserError(f"Give at most {MOST_SENTENCES} sentences.")
        return [_sentence(each, mask) for each in dict.fromkeys(said(kind))]

    if planned := sentences("DAW"):
        ordinary = tuple(mask.restored_text(each.strip('"')) for each in said("ORDINARY"))
        return Parsed((planned[0],), sure=True, further=tuple(planned[1:]), ordinary=ordinary)
    if rivals := sentences("MAYBE"):
        return Parsed(tuple(rivals))
    if said("ASK"):
        return Parsed(question=_plain(mask.restored_text(said("ASK")[0]), known) or SAY_MORE)
    if said("DECLINE"):
        return Parsed(problem=f"{CANNOT_TELL} {_plain(mask.restored_text(said('DECLINE')[0]), known)}".strip())
    raise UserError("The reply has no sentence.")


def _sentence(text: str, mask: Mask) -> Sentence:
    # What follows a blank line is comment. A bare token is a value whose quotes were forgotten.
    text = re.sub(r'"[^"]*"|`[^`]*`|(<v\d+>)', lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    sentence = mask.restored(parse(text.partition("\n\n")[0]))
    if TOKEN.search(str(sentence)):
        raise UserError("Use only the tokens that are in `hidden`.")
    return sentence


def is_plain(text: str, known: str, longest: int = LONGEST_WORDS) -> bool:
    """Whether it is short, and has no link, mention or figure of its own. A file's text may have prompted it."""
    figures = set(re.findall(r"\d+", text)) - set(re.findall(r"\d+", known))
    links = [word for word in text.split() if LINK.search(word) and word.strip("\"'`.,?()") not in known]
    return len(text) <= longest and not figures and not links


def _plain(text: str, known: str) -> str:
    text = " ".join(text.split())
    return text if is_plain(text, known) else ""


def has_plain_names(sentence: Sentence, known: str) -> bool:
    """Whether the names and titles that it makes up, which the answer will repeat, are plain."""
    texts = (each for each in constants_in(sentence.steps) if isinstance(each, str) and each not in known)
    return all(is_plain(each, f"{known} {' '.join(re.findall(r'[0-9]+', each))}", LONGEST_TEXT) for each in texts)
