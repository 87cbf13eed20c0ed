"""Advice, odds, simulation and checking for a dice game."""
