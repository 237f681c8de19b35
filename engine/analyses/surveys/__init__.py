"""Surveys: the Net Promoter Score, scales of agreement, questions with several answers, and comments."""

from engine.daw.registry import Goal, family

family(
    "survey",
    goal=Goal.QUERY,
    explanation="Sums up the answers to a survey's questions, overall or by group, and says how sure that is.",
    illustration="Would customers recommend you, and what do they complain of?",
)
