"""What we tell and ask a person about how their file was read."""

from collections import defaultdict
from collections.abc import Sequence

from engine.files.options import Caveat, Doubt


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """The first few names, as a phrase."""
    shown = [*names[:3], f"{len(names) - 3:,} more"] if len(names) > 4 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line if len(line) <= 30 else line[:29] + "…"}"'


class Remarks:
    """Gathers notes and doubts, so that what holds for several columns is said once."""

    def __init__(self) -> None:
        self._notes: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._doubts: dict[tuple[str, ...], Doubt] = {}
        self.caveats: tuple[Caveat, ...] = ()

    def note(self, clause: str, column: str = "", ending: str = "") -> None:
        """Adds `clause`, followed by the columns that it is said of and by `ending`."""
        self._notes[clause, ending].extend([column] if column else [])

    def skipped(self, count: int, noun: str, where: str = "") -> None:
        if count:
            self.note(f"skipped {counted(count, noun)} {where}".strip())

    def doubt(self, doubt: Doubt) -> None:
        key = (doubt.option, *doubt.columns) if doubt.of_one_column else (doubt.option,)
        if first := self._doubts.get(key):
            harmless = first.harmless_with if first.harmless_with == doubt.harmless_with else None
            doubt = first.model_copy(update={"columns": first.columns + doubt.columns, "harmless_with": harmless})
        self._doubts[key] = doubt

    def caveat(self, text: str, *columns: str) -> None:
        self.caveats += (Caveat(columns=columns, text=text),)

    def assumed(self, option: str) -> bool | str | None:
        """The first choice of an open doubt: one answer will settle every column, so all must assume the same."""
        doubt = self._doubts.get((option,))
        return next(iter(doubt.choices.values())) if doubt else None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            " ".join(filter(None, [clause, listed(columns) if columns else "", ending]))
            for (clause, ending), columns in self._notes.items()
        )

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(self._doubts.values())
