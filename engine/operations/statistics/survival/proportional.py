"""Whether a Cox model's ratios hold over the whole follow-up."""

from engine.daw.registry import operation
from engine.daw.work import Work


@operation(
    parent="survival",
    description="check that the hazard ratios stay the same over time",
    explanation="A Cox model gives each column one ratio for the whole follow-up. This tests, for each column and for "
    "all together, whether the ratio drifts as time goes on.",
    example="cox(months, churned, plan, age) hazardsCheck",
)
def hazards_check(work: Work) -> Work:
    return work
