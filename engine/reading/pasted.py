"""A table that was pasted into a chat message."""


def pasted_table(message: str) -> tuple[str, str] | None:
    """The rest of the message and the table's text, or None when the message holds no table."""
    lines = message.splitlines()
    rows = [line for line in lines if "\t" in line]
    if len(rows) < 3:
        return None
    return "\n".join(line for line in lines if "\t" not in line).strip(), "\n".join(rows)
