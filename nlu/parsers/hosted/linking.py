"""Links the values that the planner wrote, perhaps without having seen them, to those that the table holds."""

from dataclasses import replace

from engine.core.errors import closest
from engine.core.schema import ColumnFacts, Kind
from engine.daw.syntax import Call, Constant, Items, Name, Node, Sentence
from engine.daw.work import Scene
from nlu.parsers.hosted.masking import with_nodes
from nlu.translator.words import stem
from nlu.verify.mentions import name_words

YES, NO = ("yes", "true", "y", "1"), ("no", "false", "n", "0")


def linked(sentence: Sentence, scene: Scene, *, guessing: bool = False) -> Sentence:
    """Spelling and inflection are put right. With `guessing`, the nearest value is taken too: that is only to offer."""
    columns = {facts.name: facts for schema in (*scene.files.values(), scene.schema) for facts in schema.columns}

    def link(node: Node, facts: ColumnFacts | None = None) -> Node:
        match node:
            case Call("=" | "!=" | "in", (Name(name) as column, given)):
                return replace(node, operands=(column, link(given, columns.get(name))))
            case Call(_, operands):
                return replace(node, operands=tuple(map(link, operands)))
            case Items(items):
                return Items(tuple(link(each, facts) for each in items))
            case Constant(str() | bool() as value) if facts:
                return _held(str(value), facts, guessing) or node
        return node

    return with_nodes(sentence, link)


def _held(text: str, facts: ColumnFacts, guessing: bool) -> Constant | None:
    said = text.casefold()
    if any(isinstance(each, str) and each.casefold() == said for each in facts.values):
        return None
    if facts.kind is Kind.YES_NO and facts.yes is not None and said in (*YES, *NO):
        fitting = [each for each in facts.values if (each == facts.yes) == (said in YES)]
        return Constant(fitting[0]) if len(fitting) == 1 else None
    held = [each for each in facts.values if isinstance(each, str)] if facts.lists_all_values else []
    alike = [each for each in held if _stems(each) == _stems(text)]
    if not alike and guessing:
        initials = "".join(word[0] for word in name_words(text))
        alike = [each for each in held if each.casefold() == initials] or list(filter(None, [closest(text, held)]))
    return Constant(alike[0]) if len(alike) == 1 else None


def _stems(text: str) -> str:
    """Signs count, since "A+" is not "A"."""
    signs = "".join(sign for sign in text if sign in "+#<>") + "-" * text.endswith("-")
    return "".join(map(stem, name_words(text))) + signs
