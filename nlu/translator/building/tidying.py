"""What a filled sketch says in a roundabout way, or cannot mean."""

from dataclasses import replace

from engine.daw.syntax import Constant, Step, conjuncts
from nlu.translator.building.attempt import Misfit
from nlu.translator.building.comparisons import equality
from nlu.translator.building.steps import has


def tidied(steps: list[Step]) -> list[Step]:
    named = {each.name: each for each in steps}
    if "filter" in named and "groupBy" in named and has(steps, "combine"):
        limits = filter(None, map(equality, conjuncts(named["filter"].arguments[0])))
        pinned = [subject for subject, values in limits if len(values) == 1]
        if set(named["groupBy"].arguments) <= set(pinned):
            # One group cannot be set against another that was filtered away.
            raise Misfit
    order, shown = named.get("sortBy"), named.get("showRows")
    if not (order and shown and shown.arguments == order.arguments):
        return steps
    if dict(shown.options).get("limit") == Constant(1):
        # One cell of the sorted column is a figure.
        end = Step("max" if dict(order.options).get("descending") else "min", order.arguments)
        return [end if each is shown else each for each in steps if each is not order]
    # A list of the sorted column alone would not say whose the values are.
    return [replace(each, arguments=()) if each is shown else each for each in steps]
