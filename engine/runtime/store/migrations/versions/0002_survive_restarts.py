"""Keep events until they are handled, and replies part by part; lease jobs; know what to delete and when."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INDEXED = [("conversations", "active_at"), ("datasets", "upload"), ("jobs", "status"), ("jobs", "started_at")]


def _columns() -> list[tuple[str, sa.Column]]:
    return [
        ("conversations", sa.Column("active_at", sa.DateTime(timezone=True))),
        ("conversations", sa.Column("unswept", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("events", sa.Column("unhandled", sa.JSON())),
        ("events", sa.Column("restarts", sa.Integer(), nullable=False, server_default="0")),
        ("messages", sa.Column("parts", sa.JSON(), nullable=False, server_default="[]")),
        ("messages", sa.Column("failures", sa.Integer(), nullable=False, server_default="0")),
        ("datasets", sa.Column("upload", sa.Text())),
        ("jobs", sa.Column("pool", sa.Text(), nullable=False, server_default="")),
        ("jobs", sa.Column("started_at", sa.DateTime(timezone=True))),
        ("jobs", sa.Column("beats", sa.Integer(), nullable=False, server_default="0")),
    ]


# No batch mode: on SQLite it would drop and remake each table, and dropping one deletes the rows that depend on it.
def upgrade() -> None:
    for table, column in _columns():
        op.add_column(table, column)
    for table, name in INDEXED:
        op.create_index(f"ix_{table}_{name}", table, [name])
    op.execute(
        "UPDATE conversations SET active_at = "
        "COALESCE((SELECT MAX(created_at) FROM events WHERE conversation_id = conversations.id), created_at)"
    )


def downgrade() -> None:
    for table, name in INDEXED:
        op.drop_index(f"ix_{table}_{name}", table)
    for table, column in _columns():
        op.drop_column(table, column.name)
