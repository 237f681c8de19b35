"""The dialogue intent of a typed message: the head's reading, unless the message carries more than a command."""

import re

from engine.core.schema import Schema
from nlu.intents.grammar import NOT, is_question, marked
from nlu.intents.head import FALLBACK, Parsed, shipped
from nlu.translator.words import SLIGHT, spelt, stem

ASK, ASIDE = "ask", "aside"
COSTLY = frozenset({"affirm", "cancel", "undo"})
PLEASANT = frozenset({"greet", "thanks"})
LIKELY, SURE = 0.6, 0.9
LONGEST_COMMAND = 2_000
PAUSE = re.compile(r"\s*(?:[,;:.!(–—]|\s-)+\s*|\s+(?=(?:because|since|cos|i|we)\b)", re.IGNORECASE)
STATEMENT = re.compile(
    r"^(?:because|since|cos|sorry|oops|wrong|my|i|we|you|it|they|that|those)\b"
    r"|\b(?:is|are|was|were|has|have|had|needs?|needed|matters?|should|must|looks?|belongs?)(?:n['’]?t)?\b",
    re.IGNORECASE,
)
NO_REASON = re.compile(
    r"\?|^(?:and|then|but|or|only|just|now|show|plot|give|tell|list|what|which|how|who|no|not|wait|actually)\b"
    r"|\b(?:if|unless|when|once|later|tomorrow|kidding|don['’]?t undo|do not undo)\b|[.;!]\s+\w",
    re.IGNORECASE,
)


def classify(text: str, schema: Schema | None, parsed: Parsed | None = None) -> str:
    """One of the typed intents of domain.yml; "ask" when unsure. Rasa's reading, if given, meets the same checks."""
    if len(text) > LONGEST_COMMAND or not text.strip():
        return ASK
    intent, probability = (parsed.intent, parsed.probability) if parsed else shipped().read(text)
    if intent not in (ASK, FALLBACK, ASIDE) and _stands(intent, probability, text, schema):
        return intent
    if _is_undo_with_reason(text, schema):
        return "undo"
    return ASIDE if intent == ASIDE and _stands(intent, probability, text, schema) else ASK


def _is_undo_with_reason(text: str, schema: Schema | None) -> bool:
    """Whether this is "undo that, I still need the ages": a reason may name anything, and asks for nothing."""
    pause = PAUSE.search(text)
    if pause is None:
        return False
    command, reason = text[: pause.start()], text[pause.end() :]
    if not STATEMENT.search(reason) or NO_REASON.search(reason):
        return False
    intent, probability = shipped().read(command)
    return intent == "undo" and probability >= SURE and _stands(intent, probability, command, schema)


def _stands(intent: str, probability: float, text: str, schema: Schema | None) -> bool:
    words = marked(text)
    if intent == ASIDE:
        # An aside gets no reply, so a question about the table must not pass for one.
        return probability >= (SURE if schema and _names_column(words, schema) else LIKELY)
    if schema and _is_about_column(words, intent, schema):
        return False
    familiar = shipped().vocabulary(intent)
    extra = [word for word in words if word not in familiar]
    if intent in COSTLY and (is_question(text) or not _is_safe(intent, probability, words, extra)):
        return False
    return not extra or not _is_content([word.removeprefix(NOT) for word in extra], intent, schema)


def _is_safe(intent: str, probability: float, words: list[str], extra: list[str]) -> bool:
    """Whether a costly command may be obeyed: it negates nothing new, and is more than an unknown sign."""
    if any(word.startswith(NOT) for word in extra) or (extra == words and not "".join(words).isalpha()):
        return False
    return probability >= (SURE if extra and intent == "undo" else LIKELY)


def _is_content(extra: list[str], intent: str, schema: Schema | None) -> bool:
    """Whether the words that the intent's examples never use say something of their own."""
    if any(word.isdecimal() for word in extra):
        return True
    if schema and (_names_column(extra, schema) or (intent not in PLEASANT and _names_value(extra, schema))):
        return True
    alone, strength = shipped().read(" ".join(extra))
    if alone == ASIDE:
        # "yes, later" is no yes, but "ugh, stop" must stop.
        return intent in COSTLY - {"cancel"} and strength >= SURE
    return alone == ASK and strength >= (LIKELY if intent in COSTLY else SURE)


def _is_about_column(words: list[str], intent: str, schema: Schema) -> bool:
    """Whether this is "explain steps" or "change in steps" on a table with that column. "plan" is the bot's word."""
    subject = tuple(word for word in words[1:] if word not in ("in", "by", "per"))
    commands = words[:1] in ([intent], ["explain"])
    return commands and subject not in ((), ("plan",)) and subject in map(spelt, schema.names())


def _names_column(words: list[str], schema: Schema) -> bool:
    stems = {stem(part) for word in words for part in spelt(word) if part not in SLIGHT}
    return any(stem(part) in stems for name in schema.names() for part in spelt(name))


def _names_value(words: list[str], schema: Schema) -> bool:
    runs = {" ".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)} - SLIGHT
    return any(str(value).lower() in runs for column in schema.columns for value in column.values)
