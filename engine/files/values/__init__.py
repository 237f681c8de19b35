"""From the text of a column to its numbers, dates or words."""
