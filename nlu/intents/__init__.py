"""What a typed message is for: a dialogue intent, or the choice that it picks."""
