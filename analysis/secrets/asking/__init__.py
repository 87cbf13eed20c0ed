"""Positions, advice and odds in a game with secrets."""
