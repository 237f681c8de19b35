"""The parser that ships with dawbot."""

from nlu.parsers.interface import Context, Parsed
from nlu.translator import remote
from nlu.translator.translate import Translation, translate


def as_parsed(found: Translation) -> Parsed:
    return Parsed(found.readings, found.sure, found.problem, found.file)


class BuiltIn:
    name = "built-in"

    def read(self, question: str, context: Context) -> Parsed:
        scene, last = context.scene, context.last
        earlier = [each.sentence for each in context.earlier if each.sentence and each.file == context.file]
        return as_parsed(
            remote.translate(question, scene, last)
            or translate(question, scene, last, context.sheets, earlier=earlier, definitions=context.definitions)
        )
