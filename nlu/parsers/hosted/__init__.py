"""The planner: the language model that an operator has set up, as a parser."""
