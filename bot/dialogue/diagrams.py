"""Draws the state machine and the guided path as Mermaid text: `python -m bot.dialogue.diagrams`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from actions.guidance.asking import wording
from actions.guidance.path import NOTHING, PATH, PLAN
from bot.dialogue.machine import Dialogue

HUB = "acting"
PAGE = """\
# The dialogue's states

<!-- Written by `make docs` from bot/dialogue/machine.py and actions/guidance/path.py. Do not edit. -->

Each intent runs one action in `acting`. What the action leaves pending decides where the thread comes to rest.
[The dialogue](dialogue.md) describes the states and the intents.

```mermaid
{machine}
```

## What each intent runs

An empty cell means that the intent is ignored in that state.

{table}

## The guided path

These are the questions of `guiding`. A dotted way is taken without asking, because the table settles it.

```mermaid
{path}
```"""


@dataclass
class _Probe:
    """A model that only notes what the machine has it do."""

    state: str | None
    rests_in: str
    performed: list[str] = field(default_factory=list)

    def perform(self, name: str) -> None:
        self.performed.append(name)

    def resting_state(self) -> str:
        return self.rests_in


def _performed(state: str, intent: str) -> list[str]:
    probe = _Probe(state, state)
    Dialogue(probe).send(intent)
    return probe.performed


def _resting() -> list[str]:
    return [state.id for state in Dialogue.states if state.id != HUB]


def _intents() -> list[str]:
    return sorted(str(event) for event in Dialogue.events)  # type: ignore[attr-defined]


def _machine() -> Iterator[str]:
    yield "stateDiagram-v2"
    yield from (f"    [*] --> {state.id}" for state in Dialogue.states if state.initial)
    for state in _resting():
        ignored = [intent for intent in _intents() if not _performed(state, intent)]
        yield f"    {state} --> {HUB}: any intent" + (f" but {', '.join(ignored)}" if ignored else "")
    for transition in Dialogue.acting.transitions:
        if transition.target and transition.target.id != HUB:
            yield f"    {HUB} --> {transition.target.id}"


def _table() -> Iterator[str]:
    yield f"| Intent | {' | '.join(f'`{state}`' for state in _resting())} |"
    yield "|---" * (len(_resting()) + 1) + "|"
    for intent in _intents():
        cells = (" ".join(_performed(state, intent)).removeprefix("action_") for state in _resting())
        yield f"| `{intent}` | {' | '.join(cells)} |"


def _path() -> Iterator[str]:
    yield "flowchart TD"
    for name, fork in PATH.items():
        question = wording(name)["text"].format(label="the outcome", target="it").replace('"', "#quot;")
        yield f'    {name}("{question}")'
        yield from (f"    {name} -->|{answer}| {after}" for answer, after in fork.ways.items())
        yield from (f"    {name} -.->|{each.when}| {fork.ways[each.answer]}" for each in fork.shortcuts)
    yield f'    {PLAN}["The plan is proposed"]'
    yield f'    {NOTHING}["Other questions are suggested"]'


def page() -> str:
    return PAGE.format(machine="\n".join(_machine()), table="\n".join(_table()), path="\n".join(_path()))


if __name__ == "__main__":
    print(page())
