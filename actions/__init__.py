"""What the bot does on a turn, as Rasa actions that call the engine."""
