"""Figures over time: their forecasts, seasons, change points, interventions and unusual days."""
