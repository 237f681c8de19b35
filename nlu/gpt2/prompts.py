"""What GPT-2 is shown before it writes a sentence."""

from engine.daw.syntax import Name, Sentence, node
from engine.daw.work import Scene
from nlu.translator.linking.targets import targets_of
from nlu.translator.words import SLIGHT, split

MOST_NAMES = 10


def prompt(question: str, scene: Scene, last: Sentence | None) -> str:
    """Only the columns and values that the question's words match are listed, so that any table fits."""
    targets = targets_of(scene.schema)
    words = [word.text for word in split(question) if word.text not in SLIGHT]
    names = [
        str(each.node) + ("" if each.value is None else f" = {node(each.value)}")
        for each in targets.touched(targets.asked(words))
    ]
    names = ([f"label({Name(scene.label)})"] if scene.label else []) + sorted(set(names), key=len)[:MOST_NAMES]
    return f"{', '.join(names)} | {last or ''} | {' '.join(question.split())} =>"
