"""The guided path: from a few plain questions to a goal that the table allows."""
