"""The family of the operations that make rows."""

from engine.daw.registry import Goal, family

family(
    "synthesis",
    goal=Goal.SYNTHESIZE,
    confirm=True,
    explanation="Makes new rows that belong to nobody, for testing, teaching or sharing in place of real ones.",
    illustration="A supplier builds your dashboard on 5,000 made-up customers, and never sees a real one.",
)
