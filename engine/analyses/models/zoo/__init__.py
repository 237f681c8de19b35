"""The models that can be asked for by name: building, tuning, comparing and updating them."""
