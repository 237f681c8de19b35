"""Steps about the table itself: how it is read, what its columns mean, what it holds, and handing it over."""
