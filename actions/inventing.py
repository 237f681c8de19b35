"""Tables made from nothing, which a thread may ask for before it has a file."""

from actions.memory import Request
from actions.planning import propose
from actions.turn import Turn
from engine.analyses.synthesis.operations.inventing_freely import NO_MODEL
from engine.core.errors import UserError
from engine.daw.inventions import invents
from engine.daw.parser import parse
from engine.runtime.store.datasets import NO_FILE
from nlu.translator import remote
from nlu.translator.translate import translate


def proposed_invention(turn: Turn) -> bool:
    """Proposes the table that the message asks to have made up. False if it asks for something else."""
    if daw := turn.entities.get("daw"):
        sentence = parse(daw)
    elif turn.overheard:
        return False
    else:
        earlier = turn.memory.pending.request if turn.memory.pending else turn.memory.last
        scene, last = turn.scene(NO_FILE), parse(earlier.asked) if earlier else None
        found = remote.translate(turn.text, scene, None) or translate(turn.text, scene, last)
        if found.problem == NO_MODEL:
            raise UserError(NO_MODEL)
        if not (found.sure and found.readings):
            return False
        sentence = found.readings[0]
    if invents(sentence) or str(sentence) == "services":
        turn.memory.held_question = None
        propose(turn, Request(question=turn.text or str(sentence), file=NO_FILE, asked=str(sentence)))
        return True
    return False
