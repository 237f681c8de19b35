"""DSBot's translator: GPT-2, fine-tuned to write DAW. It needs the `deep` extra, and weights that the operator trains."""
