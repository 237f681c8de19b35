"""Finds an installed font for each letter that the theme's own lacks.

matplotlib lists the fonts once, when it is first used, and so misses any that were installed later. We look ourselves.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from engine.charts.theme import FONT


def families_for(letters: Iterable[str]) -> list[str]:
    """The theme's font, then those that the letters need besides."""
    return [FONT, *sorted({family for each in letters if (family := _family_with(each))} - {FONT}, key=_preference)]


def fit_fonts(figure: Figure) -> set[str]:
    """Gives the figure's text the fonts that it needs, and returns the letters that none has."""
    ticks = [label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) for label in axis.get_ticklabels()]
    texts = [*ticks, *figure.findobj(Text)]
    letters = {letter for text in texts if text.get_visible() for letter in text.get_text() if not letter.isascii()}
    if (families := families_for(letters)) != [FONT]:
        for text in texts:
            text.set_fontfamily(families)
    return {each for each in letters if not is_attached(each) and _family_with(each) is None}


def is_attached(letter: str) -> bool:
    """Whether it is a vowel sign, an accent or a joiner, which belongs with the letter before it."""
    return unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf")


@cache
def _family_with(letter: str) -> str | None:
    if ord(letter) in _letters(font_manager.findfont(FONT)):
        return FONT
    for family, paths in _installed().items():
        if ord(letter) in _letters(paths[0]):
            _register(family)
            return family
    return None


@cache
def _installed() -> dict[str, list[str]]:
    """Each family's files, with the plainest first."""
    found: dict[str, list[tuple[int, str]]] = {}
    for path in font_manager.findSystemFonts():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        # matplotlib cannot draw coloured emoji, and a font of last resort has a box for every letter.
        if font.scalable and not any(word in font.family_name.lower() for word in ("color", "resort")):
            found.setdefault(font.family_name, []).append((font.style_flags.value, path))
    return {family: [path for _, path in sorted(found[family])] for family in sorted(found, key=_preference)}


def _preference(family: str) -> tuple[bool, bool, str]:
    return not family.startswith("Noto Sans"), "Sans" not in family, family


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(FT2Font(path).get_charmap())


@cache
def _register(family: str) -> None:
    for path in _installed()[family]:
        font_manager.fontManager.addfont(path)
