"""The arithmetic of tests, intervals, forecasts and survival, apart from how the results are told."""
