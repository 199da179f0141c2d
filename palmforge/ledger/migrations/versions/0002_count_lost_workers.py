"""Count a task's lost workers apart from its own failures."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("losses", sa.Integer(), nullable=False, server_default="0"))
