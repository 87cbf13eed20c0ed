"""Comparing a game with others like it: sweeps, tuning, and the findings of a report."""
