"""How long until something happens, when for some rows it has not happened yet."""

from engine.analyses.survival.follow_up import FollowUp
from engine.daw.registry import Goal, family

family(
    "survival",
    goal=Goal.SURVIVAL,
    choose="kaplanMeier",
    yields=[FollowUp],
    explanation="Works out how long it takes for something to happen when, for some rows, it has not happened yet. "
    "Those rows count for as long as they were followed, which a plain average of the times would get wrong.",
    illustration="How long do subscribers stay, given that many of them are still with us?",
)
