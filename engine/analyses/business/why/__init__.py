"""Why a figure moved between two periods."""
