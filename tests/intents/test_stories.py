from dataclasses import dataclass, field

import pytest
import yaml

from bot.dialogue import diagrams
from bot.dialogue.machine import Dialogue
from nlu.intents.train import DATA

STORIES = yaml.safe_load((DATA / "stories.yml").read_bytes())["stories"]


@dataclass
class Replay:
    """Checks each action against the story's next step, and sets the slots that the story says it sets."""

    steps: list
    slots: dict = field(default_factory=dict)
    state: str | None = None

    def perform(self, name):
        assert self.steps.pop(0) == {"action": name}
        if self.steps and "slot_was_set" in self.steps[0]:
            for slot in self.steps.pop(0)["slot_was_set"]:
                self.slots |= slot

    def resting_state(self):
        if pending := self.slots.get("pending"):
            return pending["state"]
        return "ready" if self.slots.get("current_file") else "no_table"


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story["story"])
def test_the_machine_does_what_the_story_says(story):
    replay = Replay(list(story["steps"]))
    while replay.steps:
        step = replay.steps.pop(0)
        assert "intent" in step, f"the machine never ran {step}"
        Dialogue(replay).send(step["intent"])
        assert replay.state == replay.resting_state()


def test_the_diagrams_are_current():
    assert (DATA.parent.parent / "docs/states.md").read_text() == f"{diagrams.page()}\n", "run: make docs"
