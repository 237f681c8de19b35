"""Operations that make rows, and that judge them against real ones."""
