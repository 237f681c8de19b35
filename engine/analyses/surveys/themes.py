"""The themes in a column of comments, with counts and examples."""

from typing import Annotated

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.surveys.questions import quoted, short_names, the_one
from engine.analyses.surveys.respondents import planned, respondents_of
from engine.analyses.surveys.shares import bars, differences, shares_of, tabled
from engine.analyses.surveys.topics import themes_in
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.names import words_of
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import ColumnOf, Expression
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, Node
from engine.daw.work import Scene, Work

Comments = Annotated[str, ColumnOf("a column of text", (Kind.TEXT, Kind.CATEGORY, Kind.IDENTIFIER, Kind.SEVERAL))]
NAMES = {"comment", "comments", "feedback", "review", "reviews", "notes", "remarks", "suggestions", "verbatim"}
NO_COMMENT = r"\W*(?:n/?a|no|none|nope|nothing|no comments?|not really)?\W*"
FEWEST_COMMENTS, THEMES_TOLD = 10, 3


def _comments_column(comments: str | None, schema: Schema) -> str:
    texts = [name for name in schema.names(Kind.TEXT) if schema[name].distinct != 0]
    named = [name for name in texts or schema.names(Kind.CATEGORY, Kind.IDENTIFIER) if NAMES & set(words_of(name))]
    return comments or the_one(named or texts, "comments")


def _check(scene: Scene, comments: str | None, by: Node | None, **_: object) -> Scene:
    return planned(scene, "bar", [_comments_column(comments, scene.schema)], by)


@operation(
    parent="survey",
    goal=Goal.DESCRIBE,
    description="find the themes in the comments[ of {comments}][, for each {by}]",
    explanation="Finds the subjects that come up again and again in a column of free text, by the words that go "
    "together, and gives each one's count and examples. It does not judge whether a comment is praise or blame. `by` "
    "gives the shares for each group.",
    illustration="Of 400 comments, 80 are about price and 60 about slow pages.",
    example="themes(plan)",
    check=_check,
)
def themes(
    work: Work, comments: Comments | None = None, *, by: Expression | None = None, cluster: Cluster = None
) -> Work:
    comments = _comments_column(comments, work.table.schema)
    work, who = respondents_of(work, [comments], by, cluster)
    texts = who.units.table.frame[comments].dropna().astype(str)
    texts = texts[~texts.str.fullmatch(NO_COMMENT, case=False) | ~texts.str.isascii()]
    size = counted(len(texts), "comment") + work.scope
    if len(texts) < FEWEST_COMMENTS:
        raise UserError(f"I need {FEWEST_COMMENTS} comments to look for themes, and have {size}. Ask to see them all.")
    work = work.decide(comments=Name(comments)).remark(
        f"The comments are those under {quoted(short_names(work.table, [comments])[comments])}."
    )
    if silent := len(who.units.table) - len(texts):
        work = work.remark(f"Left out {counted(silent, 'row')} with no comment.")
    found = themes_in(texts)
    if not found:
        work = work.lead(f"I found no theme in the {size}: no words go together more often than chance would give.")
        return work.tell(value={})

    shares = shares_of({theme.name: pd.Series(theme.mentioned, texts.index, float) for theme in found}, who, work.seed)
    counts = {theme.name: int(theme.mentioned.sum()) for theme in found}
    first, *others = found
    finding = f"{quoted(first.name.capitalize())} comes up most"
    then = listing(f"{quoted(theme.name)} ({counts[theme.name]:,})" for theme in others[: THEMES_TOLD - 1])
    most = f"{counts[first.name]:,} of {size} ({percent(first.mentioned.mean())})"
    work = work.lead(f"{finding}, in {most}{then and ', then '}{then}.").note(*differences(shares, "theme"))
    work = work.note(
        *(
            f"On {theme.name}: {listing(map(quoted, theme.examples))}"
            for theme in found[: 1 if shares.compared else THEMES_TOLD]
        )
    )
    rest = int((~np.any([theme.mentioned for theme in found], axis=0)).sum())
    work = work.remark(
        "A comment counts under every theme whose words it has, whether it praises or complains.",
        f"No theme fits {counted(rest, 'comment')}." if rest else "",
    )
    rows = [
        (theme.name, counts[theme.name], theme.mentioned.mean(), ", ".join(theme.words), theme.examples[0])
        for theme in found
    ]
    table = pd.DataFrame(rows, columns=["theme", "comments", "share", "words", "example"])
    work = tabled(work, shares, "theme", "The themes in each group") if shares.compared else work.tell(value=counts)
    work = work.show(Listing("Themes", table, ("share",))).show(bars(shares, finding + work.scope, "Share of comments"))
    # An example is one person's own words.
    return brief(work.tell(fewest_people=1))
