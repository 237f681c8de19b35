"""A/B tests and trials: the lift, a check of the split, and the effect by segment."""

from engine.daw.registry import Goal, family

family(
    "experiment",
    goal=Goal.COMPARE,
    explanation="Reads an A/B test or a trial, in which people were put into a control group or a variant by chance.",
    illustration="Half the visitors saw a new checkout page. Did more of them buy?",
)
