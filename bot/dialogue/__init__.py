"""The conversation: what each event means in the thread's state, and what is said back."""
