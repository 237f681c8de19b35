"""What stands out in a table, for someone with no question yet."""
