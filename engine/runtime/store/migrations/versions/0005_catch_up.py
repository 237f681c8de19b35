"""Know until when a workspace was heard, which messages went unanswered, and where in a direct message replies go."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _columns() -> list[tuple[str, sa.Column]]:
    return [
        ("conversations", sa.Column("under", sa.Text(), nullable=False, server_default="")),
        ("messages", sa.Column("under", sa.Text(), nullable=False, server_default="")),
        ("events", sa.Column("ignored", sa.Boolean(), nullable=False, server_default=sa.false())),
    ]


def upgrade() -> None:
    for table, column in _columns():
        op.add_column(table, column)
    op.create_table(
        "bookmarks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("heard_until", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_bookmarks"),
    )


def downgrade() -> None:
    op.drop_table("bookmarks")
    for table, column in _columns():
        op.drop_column(table, column.name)
