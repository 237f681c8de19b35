"""The steps that look back over a series: its seasons, its changes, an intervention and its unusual days."""
