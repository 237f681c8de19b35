"""Actions on the guided path."""

from actions.editing.offering import form_for_question
from actions.guidance.asking import begin, go_on, put, wording
from actions.guidance.columns import outcomes
from actions.guidance.path import GOALS, PATH, target_of
from actions.guidance.replies import advanced, declined
from actions.memory import Guide, Pending
from actions.turn import Turn, TurnAction, button
from engine.core.errors import UserError, unknown
from engine.core.wording import listing
from nlu.intents.slots import KEEP, UNCLEAR

MISNAMED, AMBIGUOUS = "misnamed", "ambiguous"
"""Choices that say what is wrong with the words, or the columns, in the `column` slot."""


def _guided(turn: Turn) -> tuple[Pending, Guide]:
    pending = turn.memory.pending
    assert pending and pending.guide, "the dialogue runs these actions only on the guided path"
    return pending, pending.guide


def _again(turn: Turn, why: str, **values: object) -> None:
    put(turn, _guided(turn)[0], wording(why)["text"].format_map(values))


def _answer(turn: Turn, choices: list[str], columns: list[str] | None = None, number: int | None = None) -> None:
    pending, guide = _guided(turn)
    after = advanced(guide, turn.scene(turn.file).schema, choices, columns or (), number)
    if after is None:
        _again(turn, "no_ticks" if guide.fork == "columns" else "pick")
        return
    try:
        go_on(turn, after, pending.request)
    except UserError as error:
        put(turn, pending, str(error))


def not_understood(turn: Turn) -> None:
    """Guides someone whose message had no reading, but never at the cost of a plan or a choice that is waiting."""
    pending = turn.memory.pending
    if pending is None or pending.state == "changing":
        begin(turn, "not_understood", outcome=None)
    elif pending.guide is None:
        guide = button(wording("begin")["metadata"]["title"], "guide")
        turn.say(response="utter_not_understood", buttons=[guide, *form_for_question(turn)])
    elif misnames_a_column(turn):
        _misnamed(turn)
    else:
        put(turn, pending, wording("unknown")["text"], outcome=None)


def misnames_a_column(turn: Turn) -> bool:
    """Whether the message, unless it is clearly a question, is a try at the name of a column that was asked for."""
    return turn.memory.choice == [MISNAMED]


def _misnamed(turn: Turn) -> None:
    problem = unknown("a column", (turn.memory.column or [""])[0], turn.scene(turn.file).schema.names())
    put(turn, _guided(turn)[0], str(problem))


class StartGuiding(TurnAction):
    def act(self, turn: Turn) -> None:
        begin(turn, "begin")


class TakeAnswer(TurnAction):
    def act(self, turn: Turn) -> None:
        pending, guide = _guided(turn)
        choices, columns = turn.memory.choice or [], turn.memory.column or []
        target = target_of(guide)
        if choices == [MISNAMED]:
            _misnamed(turn)
        elif guide.fork == "target" and len(columns) > 1:
            put(turn, pending, wording("several_outcomes")["text"], among=columns)
        elif choices == [AMBIGUOUS]:
            _again(turn, "ambiguous", columns=listing(columns, "or"))
        elif choices == [UNCLEAR]:
            _again(turn, "unclear")
        elif guide.fork == "target" and columns and columns[0] not in outcomes(turn.scene(turn.file).schema):
            _again(turn, "no_outcome", column=columns[0])
        elif guide.fork != "target" and target in columns and not (KEEP in choices and len(columns) > 1):
            _again(turn, "outcome_named", column=target)
        else:
            named = columns if guide.fork == "target" else [name for name in columns if name != target]
            _answer(turn, choices, named, turn.memory.number)


class TakeYes(TurnAction):
    def act(self, turn: Turn) -> None:
        fork = _guided(turn)[1].fork
        _answer(turn, [GOALS[fork]] if fork in GOALS else ["all"] if fork == "scope" else [])


class TakeNo(TurnAction):
    def act(self, turn: Turn) -> None:
        pending, guide = _guided(turn)
        if guide.fork in ("scope", "how", "columns"):
            _answer(turn, {"scope": ["some"], "columns": ["all"]}.get(guide.fork, []))
        else:
            go_on(turn, declined(guide), pending.request)


class Recommend(TurnAction):
    def act(self, turn: Turn) -> None:
        fork = _guided(turn)[1].fork
        if usual := "automatic" if fork == "columns" else PATH[fork].usual:
            _answer(turn, [usual])
        else:
            _tell(turn, "explanation")


def _tell(turn: Turn, what: str) -> None:
    pending, guide = _guided(turn)
    put(turn, pending, wording(guide.fork)["metadata"][what].format(label=guide.label, target=target_of(guide)))


class ExplainQuestion(TurnAction):
    def act(self, turn: Turn) -> None:
        _tell(turn, "explanation")


class IllustrateQuestion(TurnAction):
    def act(self, turn: Turn) -> None:
        _tell(turn, "example")
