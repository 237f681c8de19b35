"""DSBot's parser: a GPT-2 that `nlu.gpt2.train` has fine-tuned."""

from dataclasses import dataclass
from pathlib import Path

from nlu.gpt2 import writing
from nlu.parsers.built_in import as_parsed
from nlu.parsers.interface import Context, Parsed


@dataclass(frozen=True)
class Gpt2:
    folder: Path
    name = "GPT-2"

    def read(self, question: str, context: Context) -> Parsed:
        return as_parsed(writing.translate(self.folder, question, context.scene, context.last))
