"""Notices the words that matter and did not go into the sentence. It is a check on the network, so it uses none."""

import re
from itertools import takewhile

from engine.core.schema import Kind
from engine.daw.syntax import Sentence
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.comparisons import column_called
from nlu.translator.building.contradictions import contradicts
from nlu.translator.building.cues import CONDITIONS, is_degree
from nlu.translator.building.mentions import PLAIN
from nlu.translator.linking.amounts import UNITS, amount
from nlu.translator.linking.links import GENERIC
from nlu.translator.words import SLIGHT, stem

NEGATION = re.compile(r"not|no|non|never|neither|without|except|excluding|!=|\w+n't|(do|did|is|are|have|has|was)nt")
EXCLUSION = re.compile(r"other|outside|apart|but|ignor\w+|leav\w+|exclude|lack\w*|zero|besides|minus|nor")
HIGHER = {"over", "above", "more", "greater", "higher", "exceeding", ">", ">=", "+", "after", "since"}
LOWER = {"under", "below", "less", "fewer", "lower", "<", "<=", "before", "until"}
STOPS = {".", ",", "?", ":", ";", "!", "-", "and", "but"}
IDLE_NUMBERS = {"one", "first", "second", "half", "once", "grand"}
PREDICATE = re.compile(
    r"\b(many (\S+ ){0,3}|(of|for|among) (\S+ ){1,3})(who |that )?(have|has|had|are|were|with|own)( an?| the)?$"
)
IDLE = {"there", "we", "you", "i", "here", "left", "listed", "recorded", "included", "this", "total", "all", "that"}
IDLE |= {"me", "us", "everyone", "general", "percent", "order", "detail", *UNITS}
BETWEEN_CUE_AND_NUMBER = {"than", "$", "£", "€", "the", "age", "of"}
COMPARATIVE = re.compile(r"\b(more|less|fewer|better|worse|higher|lower|longer|older|bigger)\b")
NARROWING = {"only", "just", "except", "excluding", "ignore", "without", "leave", "focus", "restrict", "limit"}


def leaves_out(attempt: Attempt, sentence: Sentence) -> bool:
    """Whether a number, a negation, a comparison, or one of the table's values or columns was lost or turned round."""
    if contradicts(attempt, sentence) or (str(sentence) == "count" and _counts_something_else(attempt)):
        return True
    for place, word in enumerate(attempt.linker.words):
        if place in attempt.used:
            if _unfounded(attempt, place):
                return True
        elif word not in SLIGHT and (
            _is_lost_number(attempt, place, sentence)
            or _is_lost_negation(attempt, place)
            or _is_lost_alternative(attempt, place)
            or _is_lost_predicate(attempt, place)
            or _is_lost_scope(attempt, place)
            or _is_lost_name(attempt, place, sentence)
        ):
            return True
    return False


def names_no_columns(attempt: Attempt, sentence: Sentence) -> bool:
    """As "do older shops earn more?", which is about two columns, when none was found."""
    words = attempt.linker.words
    return str(sentence) == "pearson" and words[0] in ("do", "does") and bool(COMPARATIVE.search(" ".join(words)))


def _counts_something_else(attempt: Attempt) -> bool:
    """As "how many vegans": every row is counted only for a word that is known to mean the rows."""
    counted = re.search(r"\b(?:many|number of|count of) (?:the |our )?(\w+)", " ".join(attempt.linker.words))
    if not counted or counted[1] in SLIGHT | {"do", "did"}:
        return False
    # Each row may hold a number of them, as a school's does of pupils.
    held = column_called(attempt, counted[1], lambda each: each.facts.kind is Kind.NUMBER and len(each.words) == 1)
    return bool(held) or not attempt.means_rows(counted[1])


def _is_lost_scope(attempt: Attempt, place: int) -> bool:
    """As "muffins" in "total revenue for muffins", where the table has no such value."""
    words = attempt.linker.words
    follows = place - 2 in attempt.used and words[place - 1] in ("for", "in", "at", "from", "among")
    ends = set(words[place + 1 : place + 2]) <= STOPS
    return follows and ends and words[place] not in IDLE and not attempt.means_rows(words[place])


def _is_lost_number(attempt: Attempt, place: int, sentence: Sentence) -> bool:
    word, before = attempt.linker.words[place], attempt.linker.words[place - 1]
    # "The two figures" and "those three" count things already named.
    if (
        word in IDLE_NUMBERS
        or amount([word]) is None
        or (word.isalpha() and before in ("the", "those", "these", "all"))
    ):
        return False
    limits = {before, *attempt.linker.words[place + 1 : place + 2]} & {*HIGHER, *LOWER, "than", "least", "or", "top"}
    if _is_background(attempt, place) and not limits and not re.fullmatch(r"(19|20)\d\d", word):
        return False
    return not re.search(rf"\b{re.escape(word)}\b", str(sentence))


def _is_background(attempt: Attempt, place: int) -> bool:
    """Whether the word is in an earlier sentence that only sets the scene for the question."""
    words = attempt.linker.words
    ends = [at for at, word in enumerate(words[:-1]) if word in (".", "!")]
    if not (end := next((at for at in ends if at > place), None)):
        return False
    own = range(max((at for at in ends if at < place), default=0), end)
    if re.search(r"\b(in|for|of|from|among) (those|these|both)\b", " ".join(words[end:])):
        return False
    return len(own) > 5 and not any(at in attempt.used or words[at] in NARROWING for at in own)


def _is_lost_negation(attempt: Attempt, place: int) -> bool:
    words = attempt.linker.words
    if not NEGATION.fullmatch(words[place]) or words[place + 1 : place + 2] == ["."]:
        return False
    reach = takewhile(lambda later: words[later] not in STOPS - {"-"}, range(place + 1, min(place + 8, len(words))))
    governed = [attempt.used[later] for later in reach if later in attempt.used]
    return any(role in CONDITIONS for role, _ in governed) and all(relation == PLAIN for _, relation in governed)


def _unfounded(attempt: Attempt, place: int) -> bool:
    """Whether a condition's relation goes against the words around it."""
    words, (role, relation) = attempt.linker.words, attempt.used[place]
    if role not in CONDITIONS:
        return False
    if relation == "not":
        return not any(NEGATION.fullmatch(word) or EXCLUSION.fullmatch(word) for word in words[: place + 1])
    if amount([words[place]]) is None:
        return False
    before = [word for word in words[max(place - 4, 0) : place] if word not in BETWEEN_CUE_AND_NUMBER][-1:]
    cues = {*before, *(word for word in words[place + 1 : place + 2] if word == "+")}
    near = " ".join(words[max(place - 7, 0) : place]).replace("or not", "").split()[-6:]
    if any(map(NEGATION.fullmatch, near)) or "leaving" in words[:place]:
        return relation == PLAIN and bool(cues & (HIGHER | LOWER))
    if cues & HIGHER or (before == ["least"]):
        return relation not in ("gt", "ge")
    return bool(cues & LOWER) and relation not in ("lt", "le")


def _is_lost_alternative(attempt: Attempt, place: int) -> bool:
    """As "Legal" in "for Sales and Legal", where the table has no such value."""
    words = attempt.linker.words
    listed = place > 1 and words[place - 1] in ("or", "and") and attempt.used.get(place - 2, ("",))[0] in CONDITIONS
    ends = not {*words[place + 1 : place + 3]} - {"?", "."} or bool({*words[place + 1 : place + 3]} & {"only", ","})
    return listed and ends and amount(words[place - 2 : place - 1]) is None and words[place] not in HIGHER | LOWER


def _is_lost_predicate(attempt: Attempt, place: int) -> bool:
    """As "dog" in "how many customers have a dog": something said of the rows, right after them, and not used."""
    words = attempt.linker.words
    opening = " ".join(word if at not in attempt.used else "_" for at, word in enumerate(words[:place]))
    rest = takewhile(lambda later: words[later] not in STOPS, range(place, len(words)))
    unused = not any(later in attempt.used for later in rest)
    unused &= not {"true", "real", "actual"} & {words[place]}
    return unused and words[place].isalpha() and words[place] not in IDLE and bool(PREDICATE.search(opening))


def _is_lost_name(attempt: Attempt, place: int, sentence: Sentence) -> bool:
    linker = attempt.linker
    if stem(linker.words[place]) in GENERIC or {"included", "regardless"} & set(linker.words):
        return False
    if is_degree(linker.words, place):
        return False
    links = linker.matches([place], lambda target: True)
    used = [link.target for link in links if link.target.facts.name in sentence.columns]
    if not links or any(target.value is None or str(target.value) in str(sentence) for target in used):
        return False
    target, word = links[0].target, linker.words[place]
    # "How many runners" is about every row, though one club is called Moor Runners.
    counted = word.endswith("s") and linker.words[place - 1] in ("many", "most", "fewest")
    if links[0].score < 0.95 and (counted or attempt.means_rows(word)):
        return False
    if _is_background(attempt, place) and (target.value is None or links[0].score < 0.95):
        return False
    if target.value is None and links[0].score < 0.9 and word not in target.words and "." in linker.words[place:-1]:
        # A loose likeness to a part of a name, in a sentence that leads up to the question.
        return False
    if target.value is not None:
        return links[0].score > 0.7 and len(linker.words[place]) > 2
    if target.facts.kind is Kind.YES_NO:
        return links[0].score > 0.7 and linker.words[place] not in HIGHER | LOWER
    return links[0].score > 0.9 and target.facts.kind in (Kind.NUMBER, Kind.CATEGORY)
