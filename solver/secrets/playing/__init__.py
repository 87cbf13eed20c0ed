"""Strategies in a game with secrets, and what comes of them."""
