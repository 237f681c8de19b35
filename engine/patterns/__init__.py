"""The arithmetic of clusters, odd rows and rules, apart from how the results are told."""
