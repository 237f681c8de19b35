"""Finding the table in a person's file, and the kind of each column. Start at `reader.read_file`."""
