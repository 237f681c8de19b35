"""Reads the arguments that only a model's steps take: a class, a time budget, the models to compare."""

from collections.abc import Sequence

from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.daw.syntax import Constant, Name, Node, node
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import SIGNS, call
from nlu.translator.building.mentions import Mention
from nlu.translator.building.steps import latest
from nlu.translator.linking.amounts import UNITS, amount, tidy

LOOSE_COUNTS = {"couple": 2, "few": 3}


def named_class(attempt: Attempt, mentions: Sequence[Mention], label: str) -> list[Node]:
    """The class that the words for the outcome name, unless it is the usual yes: "stay" is the no of `churned`."""
    facts = attempt.scene.schema[label]
    links = attempt.find(mentions, lambda target: target.facts.name == label) if mentions else []
    if not links:
        return []
    turned = links[0].opposite != any(each.relation == "not" for each in mentions)
    named = facts.yes if links[0].target.value is None else links[0].target.value
    if not turned:
        return [] if named == facts.yes else [node(named)]
    others = [value for value in facts.values if value != named]
    attempt.doubtful |= len(others) != 1
    return [node(others[0])] if len(others) == 1 else []


def predicted_as(attempt: Attempt, mentions: Sequence[Mention], label: str) -> Node:
    """The condition for "those predicted to leave"."""
    facts, named = attempt.scene.schema[label], named_class(attempt, mentions, label)
    if not named and facts.kind is not Kind.YES_NO:
        raise Misfit
    return call("=", Name("prediction"), named[0] if named else facts.yes)


def chance_limit(mention: Mention) -> Node:
    if (number := amount(mention.words)) is None or mention.relation not in SIGNS:
        raise Misfit
    percent = number > 1 or "%" in mention.words
    return call(SIGNS[mention.relation], Name("probability"), tidy(number / 100) if percent else number)


def seconds(mentions: Sequence[Mention]) -> Node:
    words = [word for each in mentions for word in each.words]
    measure, size = next((UNITS[word] for word in words if word in UNITS), ("", 0))
    if measure != "time":
        raise Misfit
    count = amount(words) or next((LOOSE_COUNTS[word] for word in words if word in LOOSE_COUNTS), 1)
    return Constant(round(count * size))


def entrant(attempt: Attempt, mention: Mention, label: str) -> Node:
    """A model's name for a leaderboard. A forest is a classifier or a regressor as the outcome demands."""
    classes = has_classes(attempt.scene.schema, label)
    return Constant(mention.relation if classes else mention.relation.replace("Classifier", "Regressor"))


def updates(attempt: Attempt, named: str | None, label: str) -> list[Node]:
    """The files that update a model: earlier ones, then the one named or the latest. The model stays with its own."""
    files = attempt.scene.files
    new = named or ["", *files][-1]
    homes = [name for name, schema in files.items() if name != new and label in schema]
    if not homes:
        raise UserError("To update a model I need a second file with the same columns. Attach it, then ask again.")
    if files[new] == attempt.scene.schema:
        attempt.file = attempt.guess(homes)
    last = latest([each for each in attempt.before if label in each.columns], "prediction")
    earlier = getattr(dict(last.options).get("updates"), "items", ()) if last else ()
    return list(dict.fromkeys([*earlier, Constant(new)]))
