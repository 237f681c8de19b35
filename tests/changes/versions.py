from engine.daw.work import NewVersion
from engine.files.kinds import table_of
from tests.samples import attempt, said


def changed(daw, frame=None, other=None):
    """The new version that a sentence makes, and what was said. `other` is the file "other.csv"."""
    work = attempt(daw, frame, None if other is None else {"other.csv": table_of(other)}).work
    return work.get(NewVersion).table, said(work.answer)


def cells(table, name):
    """A column as a list, with None for a gap."""
    column = table.frame[name]
    return column.astype(object).where(column.notna(), None).tolist()
