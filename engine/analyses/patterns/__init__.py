"""Operations that look for structure without an outcome: clusters, maps, correlations, rules and odd rows."""
