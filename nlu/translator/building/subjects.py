"""Builds the steps that say which rows a model is asked about, such as "row 17" or "the top one"."""

import re
from collections.abc import Sequence

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.daw.syntax import Name, Step, step
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import call
from nlu.translator.building.mentions import Mention
from nlu.translator.building.steps import PICKED, has, is_a
from nlu.translator.linking.amounts import amount
from nlu.translator.words import split

RANKS = {"top": "forTop", "bottom": "forBottom"}
SEVERAL = {"them", "those", "these"}
OF_ONE_ROW = ("explainRow", "counterfactual")
WHICH_ROW = 'Tell me which row you mean, as in "why row 17?" or "why is the top one so high?"'


def records(attempt: Attempt, mentions: Sequence[Mention]) -> list[Step]:
    """The steps for rows that the question singles out, or points back to."""
    named = [each for each in mentions if each.relation != "same"]
    if not named:
        earlier = _earlier(attempt) if mentions else []
        if mentions and not earlier and not SEVERAL & set(mentions[0].words):
            raise UserError(WHICH_ROW)
        return earlier
    if ranks := [each for each in named if each.relation in RANKS]:
        return _ranked(attempt, ranks[-1])
    found = list(dict.fromkeys(_named(attempt, each) for each in named))
    if len(found) > 1:
        raise UserError("I look at one named row at a time. Ask about each in turn.")
    return found


def implied(attempt: Attempt, steps: Sequence[Step]) -> list[Step]:
    """The rows that a question with no subject goes on about: "why?", or "what if age were 30?" after one row."""
    if has(steps, "subject"):
        return []
    earlier = _earlier(attempt)
    if has(steps, *OF_ONE_ROW) and not earlier:
        raise UserError(WHICH_ROW)
    goes_on = has(earlier, *PICKED) or attempt.linker.words[0] == "and" or "instead" in attempt.linker.words
    return earlier if has(steps, *OF_ONE_ROW) or (has(steps, "whatIf") and goes_on) else []


def in_the_table(attempt: Attempt, subject: Step) -> Step:
    """The same row for a question that is about no model."""
    if subject.name == "forRow":
        return Step("row", subject.arguments)
    if subject.name != "forId" or not (facts := _id_column(attempt)):
        raise Misfit
    return step("filter", call("=", Name(facts.name), subject.arguments[0]))


def _earlier(attempt: Attempt) -> list[Step]:
    steps = attempt.last.steps if attempt.last else ()
    shown = [Step("forRow", each.arguments) for each in steps if each.name == "row"]
    return shown or [each for each in steps if is_a(each, "subject")]


def _ranked(attempt: Attempt, mention: Mention) -> list[Step]:
    """The step for "the top one": the first of the list just shown, whichever rows and order that had."""
    count = amount(mention.words) or 1
    name, steps = RANKS[mention.relation], attempt.last.steps if attempt.last else ()
    listed = next((each for each in steps if each.name in ("rankRows", "predictions")), None)
    if listed is None:
        return [step(name, *[count] * (count > 1))]
    options = dict(listed.options)
    if "lowest" in options and mention.words[0] in ("top", "first"):
        name = "forBottom"
    ranked = step(name, *[count] * (count > 1), **({"of": options["of"]} if "of" in options else {}))
    earlier = _earlier(attempt)
    return [*([] if has(earlier, *PICKED) else earlier), ranked]


def _id_column(attempt: Attempt) -> ColumnFacts | None:
    columns = attempt.scene.schema.columns
    return next((each for each in columns if each.kind is Kind.IDENTIFIER or each.name.lower() == "id"), None)


def _named(attempt: Attempt, mention: Mention) -> Step:
    """By place for "row 17" and by id for "id 17". "Customer 17" is an id if the table has ids that are numbers."""
    first = split(attempt.question)[mention.places[0]]
    token = next(each for each in re.finditer(r"\w[\w-]*", attempt.question) if each.end() > first.start)[0]
    token = re.sub(r"^(\d+)s$", r"\1", token)
    number, facts = amount(token.lower().split("-")), _id_column(attempt)
    before = set(attempt.linker.words[max(mention.places[0] - 3, 0) : mention.places[0]])
    if number is None and not re.search(r"\d", token):
        raise Misfit
    if number is not None and "id" not in before:
        by_place = not token.isdigit() or bool(before & {"row", "line"})
        if by_place or facts is None or not facts.numeric:
            attempt.doubtful |= not by_place and facts is not None
            return step("forRow", number)
    named = {"column": Name(facts.name)} if facts and facts.kind is not Kind.IDENTIFIER else {}
    return step("forId", number if number is not None and facts and facts.numeric else token, **named)
