"""Operations that weigh evidence: comparisons, forecasts and survival."""
