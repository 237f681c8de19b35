"""The words of a comment that can carry a theme."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
GRAMMAR = _words(
    "a about above after again against all almost already also always am an and another any anyone anything are "
    "around as at back be because been before being between both but by can cannot could did do does doing done down "
    "during each either else enough even ever every everyone everything few for from had has have having he her here "
    "him his how however i if in into is it its just least less many may me might more most much must my never no "
    "nobody none nor not nothing now of off often on once one only onto or other our out over own per quite rather "
    "same she should since so some someone something sometimes still such than that the their them then there these "
    "they this those though through to too two under until up upon us very via was we well were what when where "
    "whether which while who why will with within without would yet you your dont cant wont didnt doesnt isnt im ive"
)
FILLER = _words(
    "actually absolutely basically honestly frankly really overall generally personally anyway please thanks thank "
    "fyi ok okay yes na lately recently today currently think feel find found get got getting give go going went make "
    "made take took taking keep want need needed like use used using say said see seem thing things stuff lot bit way "
    "time day week month year good great nice bad poor fine love hate happy unhappy awesome excellent terrible awful "
    "amazing best better worse worst comment comments product company app experience"
)
"""Words that any comment may have, whatever it is about. Praise and blame are among them: a theme is a subject."""
SAME_SUBJECT = {
    "price": "price pricing priced pricey cost costly expensive cheap cheaper overpriced affordable fee",
    "speed": "slow slowly slowness sluggish lag laggy speed latency",
    "crash": "crash bug buggy glitch freeze",
    "delivery": "delivery deliver shipping shipment courier",
    "pay": "salary wage underpaid compensation",
    "support": "support helpdesk",
}


def _stem(word: str) -> str:
    """Enough for "crashes", "crashed" and "crashing" to count as one. It is never shown."""
    for ending in ("ies", "ing", "ed", "s"):
        if word.endswith(ending) and not word.endswith("ss") and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + "y" * (ending == "ies")
            break
    return re.sub(r"(?<=...)e$|(?<=([bdgmnprt]))\1$", "", word)


SUBJECTS = {_stem(word): subject for subject, words in SAME_SUBJECT.items() for word in words.split()}
IDLE = {_stem(word) for word in FILLER}


def words_in(comment: str) -> list[str]:
    return WORD.findall(comment.casefold())


@lru_cache(100_000)
def term_of(word: str) -> str:
    """What the word counts as, or "" if it says nothing of a comment's subject."""
    word = re.sub(r"n['’]t$|['’]\w+$", "", word)
    stem = _stem(word)
    if len(word) < 2 or word in GRAMMAR or word in ("ca", "wo") or stem in IDLE:
        return ""
    return SUBJECTS.get(stem, stem)
