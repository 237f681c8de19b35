"""Model-written questions with their DAW, and the generator of the translator's training set."""
