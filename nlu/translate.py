"""The one way from a question to DAW: a parser, and then the verifier."""

from dataclasses import replace

from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.daw.syntax import Sentence
from nlu.parsers.built_in import BuiltIn
from nlu.parsers.gpt2 import Gpt2
from nlu.parsers.interface import Context, Parsed, Parser
from nlu.verify.verifier import doubts_about, require_runnable


def local_parser(settings: Settings) -> Parser:
    """The one that needs no service."""
    return Gpt2(settings.gpt2) if settings.gpt2 else BuiltIn()


def translate(parser: Parser, question: str, context: Context) -> Parsed:
    return verified(replace(parser.read(question, context), parser=parser.name), question, context)


def verified(found: Parsed, question: str, context: Context) -> Parsed:
    """Only the readings that can run. The first stays sure only if it accounts for the whole question."""
    if found.file:
        context = replace(context, scene=context.scene.having(context.scene.files[found.file]))
    runnable: list[Sentence] = []
    problems = []
    for reading in found.readings:
        try:
            require_runnable((reading, *found.further), context.scene)
            runnable.append(reading)
        except UserError as error:
            problems.append(str(error))
    if found.readings and not runnable:
        return Parsed(problem=problems[0], parser=found.parser)
    sure = found.sure and runnable[0] == found.readings[0]
    if sure and not doubts_about((runnable[0], *found.further), question, context, found.ordinary):
        return replace(found, readings=tuple(runnable))
    return replace(found, readings=(*runnable, *found.further), sure=False, further=())
