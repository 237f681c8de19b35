"""Values that turn up together, as if-then rules."""
