"""DSBot's translator: GPT-2, fine-tuned to write DAW. It needs the `deep` extra, and training."""
