"""What people did, and in what order: funnels, retention, repeats and activity."""

from engine.daw.registry import family

family(
    "behaviour",
    parent="business",
    explanation="Follows each user or customer through their rows. It finds the columns for `user` and `date` by "
    'itself. An event is a value of the table, such as "purchase", or a condition.',
)
