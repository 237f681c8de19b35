"""The action that takes a submitted form."""

import re

from actions.editing.editor import Editor
from actions.editing.offering import edit_button
from actions.memory import Request
from actions.models import with_threads_model
from actions.outcome import Outcome
from actions.planning import plan_of, propose
from actions.sheets import table_called
from actions.turn import Turn, TurnAction
from engine.core.errors import UserError
from engine.query.wording.reading import restated

NAMES_A_STEP = re.compile(r"^I can't run .*?: (?=it (needs|takes) )")


class Edit(TurnAction):
    def act(self, turn: Turn) -> None:
        file, daw = turn.entities["file"], turn.entities["daw"]
        if file not in turn.memory.files:
            turn.say(response="utter_stale_button")
            return
        try:
            editor = Editor(turn.files, file, daw)
            daw = str(editor.edited(turn.entities["values"]))
            if editor.table != file:
                named = editor.table
                file = turn.memory.current_file = (
                    named if named in turn.memory.files else table_called(turn, file, named)
                )
            request = Request(question="", file=file, asked=daw)
            question = restated(plan_of(turn, with_threads_model(turn, request)))
            propose(turn, request.model_copy(update={"question": question}))
        except UserError as error:
            problem = NAMES_A_STEP.sub("I can't work that out: ", str(error))
            # The next form starts from as much of this one as made a sentence.
            turn.say(text=problem, buttons=[edit_button(file, daw)], outcome=Outcome(status="declined"))
