"""Enumerate a game, order its components, iterate values and prove them. Names no game."""
