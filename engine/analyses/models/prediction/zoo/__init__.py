"""The further models that can be asked for by name, and tuning, comparing and updating them."""
