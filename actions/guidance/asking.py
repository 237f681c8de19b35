"""Puts the path's next question, or proposes the plan at its end."""

from collections.abc import Sequence
from typing import Any

from actions.editing.offering import form_for_question
from actions.guidance.columns import distinctive_first, families, inputs, outcomes
from actions.guidance.path import GOALS, NO, NOTHING, PATH, PLAN, sentence_of, settled, target_of, walked
from actions.guidance.replies import BACK
from actions.memory import Guide, Pending, Request
from actions.outcome import Outcome
from actions.planning import plan_of, propose
from actions.turn import Turn, button, suggestion_buttons
from engine.analyses.suggestions import suggest
from engine.core.schema import Schema
from engine.core.wording import counted, listing, sentence
from nlu.intents.slots import DROP, KEEP
from nlu.project import project_file

MOST_BUTTONS, MOST_TICKS = 8, 40
ASKS = Outcome(status="asks")


def wording(name: str) -> dict[str, Any]:
    return project_file("domain.yml")["responses"][f"utter_guide_{name}"][0]


def begin(turn: Turn, opening: str, *, label: str | None = None, outcome: Outcome | None = ASKS) -> None:
    """Starts the path. The plan or answer before it stays open to edits until a goal is taken."""
    memory = turn.memory
    earlier = memory.pending.request if memory.pending else memory.last
    guide = Guide(label=label or memory.target, editing=earlier is not None)
    request = earlier or Request(question=turn.text, file=turn.file, asked="describe")
    go_on(turn, guide, request, opening=wording(opening)["text"], outcome=outcome)


def go_on(turn: Turn, guide: Guide, request: Request, *, opening: str = "", outcome: Outcome | None = ASKS) -> None:
    scene = turn.scene(turn.file)
    fork, _ = walked(guide, scene.schema)
    if fork == NOTHING:
        turn.memory.pending = None
        ending = wording("nothing" if guide.answers else "too_small")["text"]
        text = ending if outcome else f"{wording('unknown')['text']} {ending}"
        form = [] if outcome else form_for_question(turn)
        turn.say(text=text, buttons=[*suggestion_buttons(suggest(scene), turn.file), *form])
        return
    if draft := sentence_of(guide, scene.schema):
        # From here on, "only for women" edits the goal that was taken. Planning it shows any problem straight away.
        request = Request(question=turn.text, file=turn.file, asked=str(draft))
        request = request.model_copy(update={"question": sentence(plan_of(turn, request).in_words)})
    if fork == PLAN:
        propose(turn, request)
        return
    pending = Pending(state="guiding", request=request, guide=guide.model_copy(update={"fork": fork}))
    put(turn, pending, opening, outcome=outcome)


def put(
    turn: Turn, pending: Pending, opening: str = "", *, among: Sequence[str] = (), outcome: Outcome | None = ASKS
) -> None:
    """Asks the pending question, after an opening. `among` narrows the columns on offer."""
    guide, schema = pending.guide, turn.scene(turn.file).schema
    assert guide is not None
    words, names = wording(guide.fork), {"label": guide.label, "target": target_of(guide)}
    message: dict[str, Any] = {}
    if guide.fork == "target":
        offered = list(among or outcomes(schema))
        options = {name: name for name in offered[:MOST_BUTTONS]}
        buttons = [button(name, "choose", column=[name]) for name in options]
        if len(offered) > len(options):
            message["notes"] = [words["metadata"]["more"].format(more=counted(len(offered) - len(options), "other"))]
    elif guide.fork == "columns":
        offered = [name for name in inputs(schema) if name != names["target"]]
        options = {name: name for name in _tickable(schema, offered)}
        buttons = [button(words["metadata"]["titles"][way], "choose", choice=[way]) for way in (DROP, KEEP)]
        message["options"] = list(options)
        if len(offered) > len(options):
            message["notes"] = [_unlisted(schema, len(offered) - len(options), words["metadata"])]
    else:
        options = {
            wording(fork)["metadata"]["titles"][way].format_map(names): way for fork, way in _ways(guide, schema)
        }
        usual = PATH[guide.fork].usual
        buttons = [button(title, "choose", primary=way == usual, choice=[way]) for title, way in options.items()]
    back = [button("Back", "choose", choice=[BACK])] if guide.before else []
    # Only a message that was not understood has no outcome.
    form = [] if outcome else form_for_question(turn)
    turn.memory.pending = pending.model_copy(update={"options": options})
    turn.say(
        text=f"{opening} {words['text'].format_map(names)}".strip(),
        buttons=[*buttons, *back, *form, button("Cancel", "cancel")],
        topic=pending.id,
        outcome=outcome,
        **message,
    )


def _ways(guide: Guide, schema: Schema) -> list[tuple[str, str]]:
    """A goal is offered together with those after it, so that nobody has to say no three times."""
    if guide.fork not in GOALS:
        return [(guide.fork, way) for way in PATH[guide.fork].ways]
    return [
        (fork, way) for fork, way in GOALS.items() if (settled(fork, schema, guide) or guide.answers.get(fork)) != NO
    ]


def _tickable(schema: Schema, names: list[str]) -> list[str]:
    return names if len(names) <= MOST_TICKS else distinctive_first(schema, names)[:MOST_TICKS]


def _unlisted(schema: Schema, count: int, words: dict[str, str]) -> str:
    runs = [f'"{names[0]} to {names[-1]}"' for names in families(schema).values()]
    ranges = words["ranges"].format(runs=listing(runs[:2], "or")) if runs else ""
    return f"{words['more'].format(more=counted(count, 'other'))} {ranges}".strip()
