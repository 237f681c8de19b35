"""Words a refusal so that it blames no word that was never meant as a column."""

import re
from difflib import get_close_matches

from engine.core.schema import Schema
from engine.core.wording import listing

NO_SUCH_COLUMN = re.compile(r'I can\'t find a column (?:called|or a value for) "(.*?)"\.(?: Did you mean "(.*)"\?)?')
MOST_QUOTED = 200


def without_blame(problem: str, question: str, schema: Schema) -> str:
    """The translator may have taken any word for a column's name, so only a near miss is singled out."""
    found = NO_SUCH_COLUMN.match(problem)
    if not found or (found[2] and get_close_matches(found[1].lower(), [found[2].lower()], cutoff=0.75)):
        return problem
    quoted = f"“{question}”" if len(question) <= MOST_QUOTED else "that"
    return f"I can't match all of {quoted} to this table. Its columns are {listing(schema.names(), most=12)}."
