"""Answers that have an order, such as those of a Likert scale."""

import re
from collections.abc import Sequence

from engine.core.table import is_no_answer

# The two ends of each scale that runs from against to for.
POLES = (
    "disagree/agree dissatisfied/satisfied unsatisfied/satisfied unlikely/likely unimportant/important unhappy/happy "
    "difficult/easy hard/easy bad/good poor/good negative/positive unhelpful/helpful uncomfortable/comfortable "
    "oppose/support oppose/favor disapprove/approve worse/better low/high ineffective/effective unclear/clear "
    "unsafe/safe unfamiliar/familiar dislike/like unconfident/confident useless/useful"
)
DEGREES = {"slightly": 1, "a little": 1, "mildly": 1, "somewhat": 2, "tend to": 2, "moderately": 3, "fairly": 3}
DEGREES |= {"quite": 4, "mostly": 4, "": 5, "very": 6, "much": 6, "highly": 6, "strongly": 6}
DEGREES |= {"extremely": 7, "completely": 7, "totally": 7}
LACKING = {"not at all": -3, "not": -2, "not very": -1, "not so": -1, "not too": -1}
MIDDLE = r"neutral|neither.*|undecided|medium|moderate|average|fair|ok(?:ay)?|(?:about )?the same|no change|mixed"
LADDERS = (
    "never, almost never, very rarely, rarely, seldom, occasionally, sometimes, about half the time, often, "
    "frequently, very often, usually, most of the time, almost always, always",
    "never, yearly, less than monthly, quarterly, once a month, monthly, a few times a month, once a week, weekly, "
    "a few times a week, several times a week, daily, every day",
    "terrible, very poor, very bad, poor, bad, below average, fair, average, ok, okay, satisfactory, above average, "
    "good, very good, great, excellent, outstanding",
    "none, lowest, very low, low, medium, moderate, normal, high, very high, highest, urgent, critical",
    "none, minimal, trivial, mild, minor, moderate, major, severe, very severe, critical, blocker",
    "not at all, very little, a little, slightly, somewhat, moderately, quite a bit, very, a lot, very much, "
    "a great deal, extremely",
    "definitely not, probably not, might or might not, maybe, probably, probably yes, definitely, definitely yes",
    "beginner, novice, basic, intermediate, advanced, expert",
    "xxs, xs, extra small, s, small, m, medium, l, large, xl, extra large, xxl, xxxl",
)
NUMBERED = re.compile(r"\(?(-?\d+)\)?(?: ?[-–=.:)] ?[^\W\d].*| \([^\W\d].*| stars?)?")
FEWEST_LEVELS, MOST_LEVELS = 3, 14


def in_order(answers: Sequence[str]) -> list[str] | None:
    """The answers from the lowest up, then any such as "Don't know"; None unless all are of one scale."""
    levels = [answer for answer in answers if not is_no_answer(answer)]
    if not FEWEST_LEVELS <= len(levels) <= MOST_LEVELS:
        return None
    plain = [" ".join(level.casefold().replace("_", " ").split()) for level in levels]
    ranks = _by_number(plain) or _on_a_ladder(plain) or _by_degree(plain)
    if ranks is None or len(set(ranks)) < len(ranks):
        return None
    return [level for _, level in sorted(zip(ranks, levels, strict=True))] + [*filter(is_no_answer, answers)]


def _by_number(levels: list[str]) -> list[int] | None:
    """1 - Poor, 2, 3, 4, 5 - Excellent. Numbers alone may only list things, so the words must be of a scale too."""
    numbered = [found for level in levels if (found := NUMBERED.fullmatch(level))]
    words = set(re.findall(r"[a-z]{3,}", " ".join(levels)))
    graded = words & {"stars", *re.findall(r"[a-z]{3,}", " ".join([POLES, *LADDERS, *DEGREES]))} - {"the", "day"}
    return [int(found[1]) for found in numbered] if len(numbered) == len(levels) and graded else None


def _on_a_ladder(levels: list[str]) -> list[int] | None:
    ladders = (ladder.split(", ") for ladder in LADDERS)
    return next(([*map(rungs.index, levels)] for rungs in ladders if set(levels) <= set(rungs)), None)


def _by_degree(levels: list[str]) -> list[int] | None:
    """Strongly disagree to strongly agree, or not at all useful to extremely useful."""
    last_words = {level.rpartition(" ")[2] for level in levels}
    for low, high in [*(pair.split("/") for pair in POLES.split()), *(("", word) for word in sorted(last_words))]:
        ranks = {}
        for degree, rank in (DEGREES | LACKING).items():
            for word, sign in ((high, 1), (low, -1)) if low and rank > 0 else ((high, 1),):
                ranks[f"{degree} {word}".strip()] = ranks[f"{word} {degree}".strip()] = sign * rank
        if all(level in ranks or re.fullmatch(MIDDLE, level) for level in levels):
            return [ranks.get(level, 0) for level in levels]
    return None
