"""One way of reading a question, and the search through the ways, likeliest first."""

import heapq
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from typing import TypeVar

from daw_corpus.tables import tables
from engine.core.errors import UserError, unknown
from engine.core.schema import Kind
from engine.daw.syntax import Sentence
from engine.daw.work import Scene
from nlu.translator.building.mentions import Mention
from nlu.translator.linking.links import CERTAIN, GENERIC, Link, Linker
from nlu.translator.linking.targets import Target
from nlu.translator.words import SLIGHT, spelt, stem

Option = TypeVar("Option")
MOST_ATTEMPTS = 40
NEGLIGIBLE = 0.01
"""An option this much less likely than the best is not tried."""
LINK_TEMPERATURE = 0.04


@cache
def _nouns() -> set[str]:
    """The corpus's words for a table's rows."""
    return {stem(word) for table in tables() for noun in table.nouns for form in noun for word in spelt(form)}


class Misfit(Exception):
    """The sketch and the mentions do not make a sentence. It is no fault of the question's."""


@dataclass(frozen=True)
class Thread:
    """What a question is asked about, and what came before it."""

    scene: Scene
    last: Sentence | None = None
    sheets: Sequence[str] = ()
    earlier: Sequence[Sentence] = ()


@dataclass
class Attempt:
    """Every open choice goes through `choose`, so an attempt is repeated exactly by its list of picks."""

    question: str
    scene: Scene
    linker: Linker
    last: Sentence | None
    sheets: Sequence[str]
    earlier: Sequence[Sentence]
    picks: Sequence[int] = ()
    chance: float = 1.0
    doubtful: bool = False
    used: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The role and the relation of each word that went into the sentence, by its place."""
    file: str | None = None
    """The words for another file that the question is about."""
    linked: set[str] = field(default_factory=set)
    forks: list[tuple[float, list[float]]] = field(default_factory=list)

    @property
    def before(self) -> list[Sentence]:
        """The thread's sentences, ending with the last."""
        return [*self.earlier, *([self.last] if self.last and self.last not in self.earlier[-1:] else [])]

    def choose(self, options: Sequence[tuple[Option, float]]) -> Option:
        ranked = sorted(options, key=lambda option: -option[1])
        if not ranked:
            raise Misfit
        depth = len(self.forks)
        self.forks.append((self.chance, [chance for _, chance in ranked]))
        option, chance = ranked[self.picks[depth] if depth < len(self.picks) else 0]
        self.chance *= chance
        return option

    def guess(self, options: Sequence[Option]) -> Option:
        """One of several that the question leaves open, the first being a little likelier."""
        self.doubtful |= len(options) > 1
        weights = [0.9**place for place, _ in enumerate(options[:4])]
        return self.choose([(option, weight / sum(weights)) for option, weight in zip(options, weights, strict=False)])

    def find(self, mentions: Sequence[Mention], fits: Callable[[Target], bool]) -> list[Link]:
        return self.linker.links([place for each in mentions for place in each.places], fits)

    def take(self, links: Sequence[Link]) -> Link:
        weights = [math.exp((link.score - links[0].score) / LINK_TEMPERATURE) for link in links]
        link = self.choose([*zip(links, weights, strict=True)])
        self.doubtful |= link.said < CERTAIN
        self.linked.add(link.target.facts.name)
        return link

    def link(self, mentions: Sequence[Mention], fits: Callable[[Target], bool]) -> Link:
        """What the words stand for. Raises `UserError` if the table has nothing like it."""
        links = self.find(mentions, fits)
        # A value stands for its column only where no column fits nearly as well.
        links = [each if each.target.value is None else replace(each, score=each.score - 0.25) for each in links]
        links.sort(key=lambda link: -link.score)
        if not links or links[0].said < 0.95:
            # A column named outright is the one meant, even where it cannot serve: the checker then says why not.
            named = self.find(mentions, lambda target: target.value is None)
            links = named[:1] if named and named[0].score > 0.95 else links
        if not links:
            raise unknown("a column", " ".join(each.text for each in mentions), self.scene.schema.names())
        if self._is_about_rows(mentions, links[0].target):
            self.chance *= NEGLIGIBLE
        # A word that only half fits any column may well not be about one.
        self.chance *= min(1, links[0].said / CERTAIN) ** 4
        return self.take(links)

    def means_rows(self, word: str) -> bool:
        names = [*self.scene.files, *self.scene.schema.names(Kind.IDENTIFIER), "rows records lines total data"]
        return stem(word) in _nouns() or any(stem(word) in map(stem, spelt(name.replace(".", " "))) for name in names)

    def _is_about_rows(self, mentions: Sequence[Mention], target: Target) -> bool:
        """As "number of patients", which is not the column number_patient_visits."""
        said = {stem(word) for each in mentions for word in each.words if word not in SLIGHT} - GENERIC
        head = [word for word in map(stem, target.words) if word not in GENERIC][-1:]
        within = said < set(map(stem, target.words)) and said.isdisjoint(head) and len(target.words) > 2
        return bool(said) and within and target.facts.kind is Kind.NUMBER and all(map(self.means_rows, said))

    def quoted(self, mention: Mention) -> str:
        """The mention's text, or all of the quotation that it is a part of."""
        quotations = re.findall(r"""["“](.+?)["”]|(?<!\w)['‘](.+?)['’](?!\w)""", self.question)
        text = mention.text.strip("\"'“”‘’")
        unbroken = re.findall(rf"\w*{re.escape(text)}\w*", self.question)
        return next((whole for pair in quotations if text in (whole := "".join(pair))), unbroken[-1])


Outcome = Sentence | UserError | None


def search(
    start: Callable[[Sequence[int]], Attempt], build: Callable[[Attempt], Sentence | None]
) -> Iterator[tuple[Attempt, Outcome]]:
    """Each attempt with its sentence, its problem, or None where it finds no question about the data."""
    order = count()
    waiting: list[tuple[float, int, tuple[int, ...]]] = [(-1.0, next(order), ())]
    best = 0.0
    for _ in range(MOST_ATTEMPTS):
        if not waiting or -waiting[0][0] < best * NEGLIGIBLE:
            return
        picks = heapq.heappop(waiting)[2]
        attempt = start(picks)
        try:
            outcome: Outcome = build(attempt)
        except UserError as error:
            yield attempt, error
        except Misfit:
            pass
        else:
            best = max(best, attempt.chance)
            yield attempt, outcome
        for depth in range(len(picks), len(attempt.forks)):
            before, chances = attempt.forks[depth]
            for pick in range(1, min(len(chances), 10)):
                if chances[pick] >= chances[0] * NEGLIGIBLE / 10:
                    path = (*picks, *[0] * (depth - len(picks)), pick)
                    heapq.heappush(waiting, (-before * chances[pick], next(order), path))
