"""How far a forecast can be trusted, going by how its method did on the past."""

from engine.daw.registry import Goal, operation
from engine.daw.work import Work


@operation(
    goal=Goal.FORECAST,
    description="say how far that forecast can be trusted",
    explanation="Makes the same forecast from earlier dates, using only what was known then, and compares it with what "
    'happened and with simply assuming "no change".',
    illustration="Had we forecast sales this way a year ago, how far out would we have been?",
    example='forecast(spend, over: signed_up, every: "month", combine: "sum", periods: 6) backtest',
)
def backtest(work: Work) -> Work:
    return work
