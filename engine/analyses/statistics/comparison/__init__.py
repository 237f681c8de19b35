"""Is a difference between groups, or a trend, more than chance?"""
