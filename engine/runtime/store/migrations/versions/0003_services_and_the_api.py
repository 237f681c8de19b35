"""Outside services with their stored replies, the API's tokens and pipelines, and reruns."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _table(name: str, key: type[sa.types.TypeEngine], *parts: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", key(), nullable=False),
        *parts,
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
    )


def _texts(*names: str) -> list[sa.Column]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("jobs", sa.Column("headless", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobs", sa.Column("rerun_of", sa.Text()))
    owners = [
        sa.ForeignKeyConstraint([f"{each}_id"], [f"{each}s.id"], f"fk_memos_{each}_id", ondelete="CASCADE")
        for each in ("conversation", "dataset")
    ]
    content = sa.Column("content", sa.LargeBinary(), nullable=False)
    _table("memos", sa.Integer, *_texts("conversation_id", "dataset_id", "key"), content, *owners)
    for name in ("conversation_id", "dataset_id", "key"):
        op.create_index(f"ix_memos_{name}", "memos", [name])
    _table(
        "services",
        sa.Text,
        *_texts("name"),
        sa.Column("described", sa.JSON(), nullable=False),
        sa.Column("secret", sa.Text()),
        sa.Column("retired", sa.Boolean(), nullable=False),
    )
    _table(
        "tokens", sa.Text, *_texts("name", "owner", "digest"), sa.UniqueConstraint("digest", name="uq_tokens_digest")
    )
    _table("templates", sa.Text, *_texts("owner", "kind", "name", "daw"))
    op.create_index("ix_templates_owner", "templates", ["owner"])


def downgrade() -> None:
    for name in ("templates", "tokens", "services", "memos"):
        op.drop_table(name)
    for name in ("rerun_of", "headless"):
        op.drop_column("jobs", name)
