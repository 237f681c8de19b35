"""Jobs: the work behind a question, and the processes that do it."""
