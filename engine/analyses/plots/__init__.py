"""Charts on request, and the steps that finish an answer's look."""

from engine.daw.registry import Goal, family

family(
    "plot",
    goal=Goal.PLOT,
    explanation="Draws a chart, with what it shows as its title. It changes nothing in the table.",
    illustration="A bar for each region shows at a glance which one sells most.",
)
family(
    "finish",
    explanation="Sets how the results look or are handed over. It changes none of the numbers.",
    illustration="Give a chart your own title, or get a table as a spreadsheet.",
)
