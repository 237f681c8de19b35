"""Reads the mentions of each role as the arguments that fill a sketch's slots."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

from engine.core.errors import UserError, closest, unknown
from engine.daw.syntax import Constant, Name, Node, columns_in, node
from engine.daw.work import Scene
from nlu.translator.building import defaults, outcomes
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.columns import Groups, expression, groups, key
from nlu.translator.building.comparisons import column_called, is_operand
from nlu.translator.building.conditions import condition
from nlu.translator.building.mentions import FAINT, Clause, Mention
from nlu.translator.building.suppositions import changes
from nlu.translator.linking.amounts import amount, tidy
from nlu.translator.linking.targets import Target
from nlu.translator.network import NO_ROLE

STYLE = ("title", "xLabel", "yLabel", "xUnit", "yUnit", "colours", "greyscale", "format", "xLog", "yLog")
LIMITS = ("xMin", "xMax", "yMin", "yMax")
ANYWHERE: tuple[str, ...] = (
    NO_ROLE,
    "where",
    "without",
    "using",
    "export",
    "file",
    "everyone",
    "also",
    *STYLE,
    *LIMITS,
)
ANYWHERE += ("record", "chance", "search", "trials", "folds", "earlier")
"""The roles that any sentence can take, as steps of their own."""
ALSO_FILLED_BY = {
    "by": ("group", "colour", "facet"),
    "colour": ("by", "group"),
    "target": ("x",),
    "labels": ("group",),
    "periods": ("horizon",),
}
"""Where a sketch has no slot of a role's own name, these slots take its mentions."""
SHARES = ("support", "confidence", "recall", "precision")
NUMBERS = ("n", "trials", "folds", "missCost", "alarmCost", *SHARES, *LIMITS)
TEXTS = ("text", "title", "xLabel", "yLabel", "xUnit", "yUnit", "colours", "unit", "about")
COLUMNS: tuple[str, ...] = (
    "x",
    "target",
    "shown",
    "without",
    "using",
    "time",
    "status",
    "date",
    "day",
    "column",
    "fixed",
    "per",
)
COLUMNS += ("balance",)
OF_OUTCOME = ("of", "reach", "predicted", "models", "updates")
KEYS = ("by", "colour", "facet", "also")
PEOPLE = ("head", "capita", "person", "resident", "inhabitant")
SPARE = 0.3
BEFORE_A_VERB = {"to", "will", "would", "they", "them", "who", "be", "not", "won't", "they'll", "might", "people", "we"}
Fits = Callable[[Target], bool]


class Slots:
    def __init__(self, attempt: Attempt, mentions: Sequence[Mention], names: Collection[str]) -> None:
        """Gives each mention one of the roles that a sketch with these slots can use."""
        self.attempt, self.names = attempt, names
        self.clauses: dict[str, list[Clause]] = defaultdict(list)
        self._read: dict[str, list[Node]] = {}
        self._assumed: dict[str, Node] = {}
        usable = {*ANYWHERE, *names, *(role for name in names for role in ALSO_FILLED_BY.get(name, ()))}
        before = None
        for mention in mentions:
            chances = {role: chance for role, chance in mention.roles.items() if role in usable}
            named = attempt.linker.matches(mention.places, lambda target: True)
            if not is_operand(mention) and not named:
                # Words that name nothing in the table, in a role that the sketch lacks, are only talk.
                chances[NO_ROLE] = chances.get(NO_ROLE, 0) + SPARE * max(0, 1 - sum(chances.values()))
            if "periods" in names and mention.words[-1] in ("count", "number", "figure") and not named:
                chances = {NO_ROLE: 1}
            if "by" in chances and _names_a_habit(attempt, mention):
                chances |= {"by": chances["by"] + chances["where"], "where": 0}
            role = attempt.choose([*chances.items()])
            if role == NO_ROLE:
                continue
            relations = [(name, chance) for name, chance in mention.relations.items() if chance > FAINT]
            mention = replace(mention, relation=attempt.choose(relations))
            attempt.used |= dict.fromkeys(mention.places, (role, mention.relation))
            if mention.join == "same" and role == before:
                self.clauses[role][-1].append(mention)
            else:
                self.clauses[role].append([mention])
            before = role

    @cached_property
    def groups(self) -> Groups:
        return groups(self.attempt, self.clauses["group"])

    def read(self, slot: str, fits: Fits = lambda target: True) -> list[Node]:
        """The slot's arguments: none, one or several. `fits` says which columns the step could take."""
        if slot not in self._read:
            self._read[slot] = self._fresh(slot, fits)
        return self._read[slot]

    def default(self, slot: str) -> Node:
        if slot not in self._assumed:
            self._assumed[slot] = defaults.default(self.attempt, slot, self.read)
        return self._assumed[slot]

    def mentions(self, role: str) -> list[Mention]:
        return [mention for clause in self.clauses[role] for mention in clause]

    def _of_outcome(self, slot: str) -> list[Node]:
        """The slots whose arguments depend on what is predicted."""
        attempt, said = self.attempt, self.mentions("x")
        label = columns_in(*self.read("target") or [self.default("target")])[0]
        match slot:
            case "predicted":
                return [outcomes.predicted_as(attempt, said, label)]
            case "models":
                return list(dict.fromkeys(outcomes.entrant(attempt, each, label) for each in self.mentions(slot)))
            case "updates":
                named = [file_named(each.text, attempt.scene) for each in self.mentions("file")]
                return outcomes.updates(attempt, next(iter(named), None), label)
            case "reach" if self.mentions(slot) or attempt.scene.schema[label].distinct == 2:
                return [self._constant("value", each) for each in self.mentions(slot)]
        return outcomes.named_class(attempt, said, label)

    def _fresh(self, slot: str, fits: Fits) -> list[Node]:
        if slot in OF_OUTCOME:
            return self._of_outcome(slot)
        if slot == "change":
            return changes(self.attempt, self.clauses[slot])
        if slot == "seconds":
            return [outcomes.seconds(self.mentions(slot))] if self.clauses[slot] else []
        if slot == "labels":
            return self.groups.labels
        if slot in ("periods", "every"):
            return defaults.horizon(self.attempt, self.clauses["horizon"], self.clauses["every"]).get(slot, [])
        if slot == "at":
            return defaults.moment(self.attempt, self.clauses["at"], (self.read("time") or [self.default("time")])[0])
        borrowed = [role for role in ALSO_FILLED_BY.get(slot, ()) if role not in self.names]
        roles = [slot, *borrowed]
        if slot in KEYS:
            read = [
                self.groups.keys if role == "group" else [key(self.attempt, each) for each in self.clauses[role]]
                for role in roles
            ]
            return list(dict.fromkeys(each for keys in read for each in keys))
        clauses = [clause for role in roles for clause in self.clauses[role]]
        if slot == "target" and clauses and self._speaks_of_outcome(clauses, fits):
            clauses = []
        if slot in ("where", "when"):
            return [condition(self.attempt, clauses)] if clauses else []
        if slot in ("without", "using"):
            return [each for clause in clauses for mention in clause for each in self._family(mention)]
        if slot == "per" and clauses and clauses[0][0].words[-1] in PEOPLE and not self.attempt.find(clauses[0], fits):
            return [each.node for each in column_called(self.attempt, "population", fits)[:1]]
        if slot in COLUMNS:
            upright = sorted(clauses, key=lambda clause: clause[0].relation == "vertical")
            return list(dict.fromkeys(expression(self.attempt, clause, fits) for clause in upright))
        return [self._constant(slot, mention) for clause in clauses for mention in clause]

    def _speaks_of_outcome(self, clauses: Sequence[Clause], fits: Fits) -> bool:
        """As in "why was row 3 turned down" and "who is likely to go": words for the outcome that name no column."""
        attempt, said = self.attempt, [mention for clause in clauses for mention in clause]
        if attempt.find(said, fits):
            return False
        if attempt.scene.label and self.clauses["record"]:
            return True
        verb = attempt.linker.words[said[0].places[0] - 1] in BEFORE_A_VERB
        attempt.doubtful |= verb
        return verb

    def _family(self, mention: Mention) -> list[Node]:
        """The column named, or all that share the word, as in "without the charge columns"."""
        links = self.attempt.find([mention], lambda target: target.value is None and isinstance(target.node, Name))
        sharing = [link.target.node for link in links if link.said > 0.95]
        following = self.attempt.linker.words[mention.places[-1] + 1 :][:1]
        if len(sharing) > 1 and links[0].score < 0.95 and (mention.text.endswith("s") or following == ["columns"]):
            return sharing
        return [Name(self.attempt.link([mention], lambda target: True).target.facts.name)]

    def _constant(self, slot: str, mention: Mention) -> Node:
        number = amount(mention.words)
        if slot in NUMBERS:
            if number is None:
                raise Misfit
            return Constant(tidy(number / 100) if slot in SHARES and number > 1 else number)
        if slot == "noise" and number is not None:
            return Constant(tidy(number / 100) if number > 1 else number)
        if slot == "field":
            return Constant(mention.text)
        if slot in TEXTS:
            return Constant(self.attempt.quoted(mention))
        if slot in ("value", "event"):
            return Constant(mention.text if number is None else number)
        if slot == "chance":
            return outcomes.chance_limit(mention)
        if slot == "file":
            return Constant(file_named(mention.text, self.attempt.scene))
        if slot == "sheet":
            return self._sheet(mention, number)
        return node({"is": True, "false": False, "minibatch": "mini-batch"}.get(mention.relation, mention.relation))

    def _sheet(self, mention: Mention, number: float | None) -> Node:
        sheets = self.attempt.sheets
        if mention.text in sheets or (number is None and (mention.text != "last" or not sheets)):
            if not (name := closest(mention.text, sheets)):
                raise unknown("a sheet", mention.text, sheets)
            return Constant(name)
        return Constant(number or len(sheets))


def _names_a_habit(attempt: Attempt, mention: Mention) -> bool:
    """As "by smoking", which groups, where "by smokers" and "by Marketing" pick rows."""
    place, word = mention.places[0], mention.words[0]
    if attempt.linker.words[place - 1 : place] != ["by"] or not word.endswith("ing"):
        return False
    links = attempt.linker.matches([place], lambda target: target.value is not None)
    return bool(links) and not any(word in link.target.words for link in links)


def file_named(said: str, scene: Scene) -> str:
    """The thread's file that these words name, by its name or as "the other" or "the first"."""
    names = list(scene.files)
    others = [name for name in names if scene.files[name] != scene.schema]
    by_place = {"first": names[:1], "second": names[1:2]} | dict.fromkeys(("other", "previous"), others[-1:])
    by_place["new"] = names[1:][-1:]
    stems = {name.rpartition(".")[0] or name: name for name in names}
    if found := by_place.get(said.lower()):
        return found[0]
    if stem := closest(said.rpartition(".")[0] or said, stems):
        return said if said in names else stems[stem]
    if not names:
        raise UserError(f'I can\'t find a file called "{said}" in this thread. Attach it, then ask again.')
    raise unknown("a file", said, names)
