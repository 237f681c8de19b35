"""From a sentence to its form, and from what was submitted to the new sentence."""

from actions.editing.analyses import analysis_parts
from actions.editing.draft import Draft, Part
from actions.editing.figures import figure_parts
from actions.editing.filters import filter_parts
from actions.editing.form import Field, Form, Values
from engine.core.errors import UserError
from engine.core.wording import listing
from engine.daw.checker import check
from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from engine.runtime.store.datasets import StoredFiles, profile_of
from engine.runtime.store.models import Dataset


class Editor:
    """Good for one submission."""

    def __init__(self, files: StoredFiles, file: str, daw: str) -> None:
        self.table = file
        """The table or the sheet that the sentence is now about."""
        self._draft = draft = Draft(parse(daw), files.scene(file))
        self._parts = [*analysis_parts(draft), *figure_parts(draft), *filter_parts(draft)]
        if len(tables := _tables(files, file)) > 1:
            field = Field(key="table", label="Sheet or file", kind="one", options=tables, chosen=(file,))
            self._parts.append(Part(field, self._turn_to))

    @property
    def form(self) -> Form:
        draft = self._draft
        try:
            steps = check(Sentence(draft.original), draft.scene).steps
        except UserError:
            steps = ()
        others = [each.description for place, each in enumerate(steps) if place not in draft.shown]
        kept = f"I will still {listing(filter(None, others), most=len(others))}." if any(others) else ""
        return Form(fields=tuple(each.field for each in self._parts), kept=kept)

    def edited(self, values: Values) -> Sentence:
        """Raises `UserError` for a value that its field does not take. The checker has yet to see the sentence."""
        for part in self._parts:
            if part.field.key in values and set(chosen := part.field.read(values[part.field.key])) != {
                *part.field.chosen
            }:
                part.change(chosen)
        if self._draft.unfinished:
            raise UserError(" ".join(self._draft.unfinished.values()))
        return self._draft.sentence

    def _turn_to(self, chosen: tuple[str, ...]) -> None:
        self.table = chosen[0]


def _tables(files: StoredFiles, file: str) -> tuple[str, ...]:
    """The thread's tables, and the sheets of this one's file that have not been read yet."""
    origins = {name: profile_of(files.store.get(Dataset, each)).origin for name, each in files.ids.items()}
    read = {origin.sheet for origin in origins.values()}
    return tuple(dict.fromkeys([*origins, *(sheet for sheet in origins[file].sheets if sheet not in read)]))
