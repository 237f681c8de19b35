"""What each message is about, so that forgetting a file spares the others' messages; and each button's label."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("messages", sa.Column("about", sa.JSON(none_as_null=True)))
    op.add_column("buttons", sa.Column("label", sa.Text(), nullable=False, server_default=""))


def downgrade() -> None:
    op.drop_column("buttons", "label")
    op.drop_column("messages", "about")
