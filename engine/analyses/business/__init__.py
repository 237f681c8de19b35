"""What a team asks of its orders, events and ledgers."""

from engine.daw.registry import Goal, family

family(
    "business",
    goal=Goal.QUERY,
    explanation="Answers a usual question about orders, events or accounts, with exact figures and a chart.",
    illustration="How did last month go, and why?",
)
family(
    "review",
    parent="business",
    explanation="Follows a figure, such as a total or an average, and works it out again for periods or groups that "
    "it sets against each other.",
)
